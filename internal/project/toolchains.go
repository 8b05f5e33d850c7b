package project

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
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
	// detect finds the command of one kind. Where it finds none, the first of the usual ones that applies is taken.
	detect func(p *Project, kind string) Detection
	usual  []usualCommand
	// members is a pattern for the folders, beside the root, that the usual commands reach.
	members string
}

// usualCommand applies where a file matches the pattern with, whose name stands for {} in the command:
// of several, the one that CI names. If it has a tool, a file that matches declaredIn must name it.
type usualCommand struct{ kind, command, with, tool, declaredIn string }

const (
	ciFiles   = "{.github/workflows/*,.gitlab-ci.yml,.circleci/config.yml}"
	solutions = "*.{sln,slnx,slnf}"
	gemFiles  = "{Gemfile,Gemfile.lock,*.gemspec}"
)

func toolchains() []toolchain {
	return []toolchain{
		{language: "Go", extensions: ".go", manifests: "go.mod", tools: "go gotestsum golangci",
			detect: (*Project).golang},
		{language: "JavaScript or TypeScript", extensions: ".js .jsx .mjs .cjs .ts .tsx .vue .svelte",
			manifests: "package.json", tools: "npm npx pnpm yarn bun node deno",
			dependencies: "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock", detect: (*Project).node},
		{language: "Python", extensions: ".py", manifests: "pyproject.toml setup.py manage.py requirements.txt",
			rootFiles: pythonFiles, tools: "python python3 pytest tox nox uv poetry ruff flake8",
			dependencies: "requirements.txt pyproject.toml uv.lock poetry.lock Pipfile", detect: (*Project).python,
			usual: []usualCommand{
				{"test", "tox -e py", "tox.ini", "[testenv]", "tox.ini"},
				{"test", "tox -e py", "pyproject.toml", "[tool.tox", "pyproject.toml"},
				{"test", "nox -s tests", "noxfile.py", "def tests(", "noxfile.py"},
				{"test", "hatch test", "pyproject.toml", "envs.hatch-test", "{pyproject,hatch}.toml"},
			}},
		{language: "Rust", extensions: ".rs", manifests: "Cargo.toml", tools: "cargo", detect: (*Project).rust},
		{language: "JVM", extensions: ".java .kt .scala .clj",
			manifests: "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts " +
				"build.sbt project.clj",
			tools: "mvn mvnw gradle gradlew javac sbt lein", detect: (*Project).jvm, usual: []usualCommand{
				{"test", "sbt -batch test", "build.sbt", "", ""},
				{"test", "lein test", "project.clj", "", ""},
			}},
		{language: "Ruby", extensions: ".rb", manifests: "Gemfile", tools: "ruby bundle rake rspec",
			dependencies: "Gemfile Gemfile.lock", usual: []usualCommand{
				{"test", "bundle exec rspec", "spec", "rspec", gemFiles},
				{"test", "bundle exec rails test", "test", "rails/", "bin/rails"},
				{"test", "bundle exec rake test", "{test,spec}", ":test", "Rakefile"},
				{"test", "bundle exec rake test", "{test,spec}", "TestTask", "Rakefile"},
				{"test", "bundle exec rake", "{test,spec}", "default", "Rakefile"},
				{"test", "bundle exec rspec", "spec/**/*_spec.rb", "", ""},
				{"lint", "bundle exec standardrb --no-fix", ".standard.yml", "standard", gemFiles},
				{"lint", "bundle exec rubocop", ".rubocop.yml", "rubocop", gemFiles},
				{"types", "bundle exec srb tc", "sorbet/config", "sorbet", gemFiles},
				{"types", "bundle exec steep check", "Steepfile", "steep", gemFiles},
			}},
		{language: "PHP", extensions: ".php", manifests: "composer.json", tools: "php phpunit composer",
			dependencies: "composer.json", detect: (*Project).composer, usual: []usualCommand{
				{"test", "php vendor/bin/pest", "tests", "pestphp/pest", "composer.json"},
				{"test", "php vendor/bin/phpunit", "phpunit*.xml*", "phpunit/phpunit", "composer.{json,lock}"},
				{"test", "php vendor/bin/simple-phpunit", "phpunit*.xml*", "phpunit-bridge", "composer.json"},
				{"lint", "php vendor/bin/phpcs", "{,.}phpcs.xml*", "php_codesniffer", "composer.{json,lock}"},
				{"types", "php vendor/bin/phpstan analyse", "phpstan*.neon*", "phpstan", "composer.{json,lock}"},
				{"types", "php vendor/bin/psalm", "psalm.xml*", "psalm", "composer.json"},
			}},
		{language: ".NET", extensions: ".cs .fs", manifests: "*.sln *.slnx", tools: "dotnet",
			members: "**", usual: []usualCommand{
				{"test", "dotnet test --solution {}", solutions, "Microsoft.Testing.Platform", "global.json"},
				{"test", "dotnet test {}", solutions, "", ""},
				{"build", "dotnet build {}", solutions, "", ""},
			}},
		{language: "Elixir", extensions: ".ex .exs", manifests: "mix.exs", tools: "mix", dependencies: "mix.exs",
			members: "apps/*", usual: []usualCommand{
				{"test", "mix test", "mix.exs", "", ""},
				{"build", "mix compile", "mix.exs", "", ""},
				{"lint", "mix credo", ".credo.exs", "credo", "mix.exs"},
				{"lint", "mix format --check-formatted", ".formatter.exs", "--check-formatted", ciFiles},
				{"types", "mix dialyzer", "mix.exs", "mix dialyzer", ciFiles},
			}},
		{language: "C or C++", extensions: ".c .cc .cpp .cxx", tools: "cc cxx gcc clang cflags cxxflags cmake"},
		{language: "Swift", extensions: ".swift", manifests: "Package.swift", tools: "swift xcodebuild"},
		{language: "Dart", extensions: ".dart", manifests: "pubspec.yaml", tools: "dart flutter"},
		{language: "Erlang", extensions: ".erl", manifests: "rebar.config", tools: "rebar3"},
		{language: "Haskell", extensions: ".hs", tools: "cabal stack"},
		{language: "OCaml", extensions: ".ml", manifests: "dune-project", tools: "dune"},
		{language: "Zig", extensions: ".zig", manifests: "build.zig", tools: "zig"},
		{language: "Lua", extensions: ".lua", tools: "lua busted luacheck"},
		{language: "Perl", extensions: ".pm", tools: "perl prove"},
		{language: "Terraform", extensions: ".tf", tools: "terraform tofu"},
	}
}

func toolchainOf(p part) toolchain {
	all := toolchains()
	return all[slices.IndexFunc(all, func(t toolchain) bool { return t.language == p.language })]
}

// isAt reports whether a project's own folder has the toolchain's manifest.
func (t toolchain) isAt(p *Project) bool {
	return slices.ContainsFunc(strings.Fields(t.manifests), func(name string) bool { return p.matching(name) != nil })
}

// toolIn finds the words by which a script shows that it does the same as a usual command.
var toolIn = text.Pattern(`^(?:bundle exec |php vendor/bin/)?(\S+(?: [a-z]+)?)`)

// commands finds those of one kind. A toolchain with no way to find any is only named as untested.
func (t toolchain) commands(p *Project, kind string) (d Detection) {
	if t.detect != nil {
		d = t.detect(p, kind)
	}
	for _, u := range t.usual {
		if len(d.checks) > 0 || u.kind != kind || !t.isAt(p) {
			continue
		}
		with := p.matching(u.with)
		if with != nil && (u.tool == "" || strings.Contains(p.text(p.matching(u.declaredIn)...), u.tool)) {
			ci := p.text(p.matching(ciFiles)...)
			file := with[max(0, slices.IndexFunc(with, func(name string) bool { return strings.Contains(ci, name) }))]
			command := strings.Replace(u.command, "{}", shellPath(file), 1)
			d = found(command, toolIn().FindStringSubmatch(u.command)[1], ".")
			for _, member := range p.parts() {
				if matchesFolder(path.Join(p.folder, t.members), member.folder) {
					d.covered = append(d.covered, part{member.folder, t.language})
				}
			}
		}
	}
	return d
}

func (p *Project) composer(kind string) Detection {
	return p.entryPoint(p.composerScripts(), entryNames(kind))
}

// ListsDependencies reports a file that says what a project needs installed.
func ListsDependencies(file string) bool {
	return slices.ContainsFunc(toolchains(), func(t toolchain) bool {
		return shell.Among(path.Base(file), t.dependencies)
	})
}
