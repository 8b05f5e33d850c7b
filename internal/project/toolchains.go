package project

import (
	"path"
	"slices"

	"ralph-loop/internal/shell"
)

// toolchain is all that we know of one language and its tools. Each list has spaces between its words.
type toolchain struct {
	language, extensions string
	// A manifest makes its folder a part. One of rootFiles does that for the root alone.
	manifests, rootFiles string
	// dependencies are the files that say what must be installed.
	dependencies string
	// tools are words by which a Makefile shows that it deals with the code.
	tools string
	// Beside one of overMake, a Makefile's `check` and `all` are not taken for the tests and the build.
	overMake string
	// detect finds the command of one kind. Without it, the code is only named as unchecked.
	detect func(p *Project, kind string) Detection
}

func toolchains() []toolchain {
	return []toolchain{
		{language: "Go", extensions: ".go", manifests: "go.mod", tools: "go gotestsum golangci",
			overMake: "go.mod go.work", detect: (*Project).golang},
		{language: "JavaScript or TypeScript", extensions: ".js .jsx .mjs .cjs .ts .tsx .vue .svelte",
			manifests: "package.json", tools: "npm npx pnpm yarn bun node deno",
			dependencies: "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock",
			overMake:     "package.json", detect: (*Project).node},
		{language: "Python", extensions: ".py", manifests: "pyproject.toml setup.py", rootFiles: pythonFiles,
			tools:        "python python3 pytest tox nox uv poetry ruff flake8",
			dependencies: "requirements.txt pyproject.toml uv.lock poetry.lock Pipfile",
			overMake:     "pyproject.toml", detect: (*Project).python},
		{language: "Rust", extensions: ".rs", manifests: "Cargo.toml", tools: "cargo",
			overMake: "Cargo.toml", detect: (*Project).rust},
		{language: "JVM", extensions: ".java .kt .scala .clj", manifests: "pom.xml build.gradle build.gradle.kts",
			tools:    "mvn mvnw gradle gradlew javac sbt",
			overMake: "pom.xml build.gradle build.gradle.kts", detect: (*Project).jvm},
		{language: "C or C++", extensions: ".c .cc .cpp .cxx", tools: "cc cxx gcc clang cflags cxxflags cmake"},
		{language: ".NET", extensions: ".cs .fs", tools: "dotnet"},
		{language: "Ruby", extensions: ".rb", manifests: "Gemfile", tools: "ruby bundle rake rspec",
			dependencies: "Gemfile Gemfile.lock"},
		{language: "PHP", extensions: ".php", manifests: "composer.json", tools: "php phpunit composer",
			dependencies: "composer.json"},
		{language: "Swift", extensions: ".swift", manifests: "Package.swift", tools: "swift xcodebuild"},
		{language: "Dart", extensions: ".dart", manifests: "pubspec.yaml", tools: "dart flutter"},
		{language: "Elixir", extensions: ".ex .exs", manifests: "mix.exs", tools: "mix", dependencies: "mix.exs"},
		{language: "Erlang", extensions: ".erl", manifests: "rebar.config", tools: "rebar3"},
		{language: "Haskell", extensions: ".hs", tools: "cabal stack"},
		{language: "OCaml", extensions: ".ml", manifests: "dune-project", tools: "dune"},
		{language: "Zig", extensions: ".zig", manifests: "build.zig", tools: "zig"},
		{language: "Lua", extensions: ".lua", tools: "lua busted luacheck"},
		{language: "Perl", extensions: ".pm", tools: "perl prove"},
		{language: "Terraform", extensions: ".tf", tools: "terraform tofu"},
	}
}

// ListsDependencies reports a file that says what a project needs installed.
func ListsDependencies(file string) bool {
	return slices.ContainsFunc(toolchains(), func(t toolchain) bool {
		return shell.Among(path.Base(file), t.dependencies)
	})
}
