package criteria

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	langGo     = "Go"
	langNode   = "JavaScript or TypeScript"
	langPython = "Python"
	langRust   = "Rust"
	langJVM    = "JVM"
	langC      = "C or C++"
)

// part is the code of one language in a folder: a module, a package, or files that belong to none.
type part struct{ folder, language string }

func (p part) String() string {
	if p.folder == "." {
		return "the root (" + p.language + ")"
	}
	return p.folder + " (" + p.language + ")"
}

// language says how to know a language's code. Each list has spaces between its words.
type language struct {
	name string
	// A manifest makes its folder a part. The tools are words by which a Makefile shows that it deals with the code.
	extensions, manifests, tools string
}

func languages() []language {
	return []language{
		{langGo, ".go", "go.mod", "go gotestsum golangci"},
		{langNode, ".js .jsx .mjs .cjs .ts .tsx .vue .svelte", "package.json", "npm npx pnpm yarn bun node deno"},
		{langPython, ".py", "pyproject.toml setup.py", "python python3 pytest tox nox uv poetry ruff flake8"},
		{langRust, ".rs", "Cargo.toml", "cargo"},
		{langJVM, ".java .kt .scala .clj", "pom.xml build.gradle build.gradle.kts",
			"mvn mvnw gradle gradlew javac sbt"},
		{langC, ".c .cc .cpp .cxx", "", "cc cxx gcc clang cflags cxxflags cmake"},
		{".NET", ".cs .fs", "", "dotnet"},
		{"Ruby", ".rb", "Gemfile", "ruby bundle rake rspec"},
		{"PHP", ".php", "composer.json", "php phpunit composer"},
		{"Swift", ".swift", "Package.swift", "swift xcodebuild"},
		{"Dart", ".dart", "pubspec.yaml", "dart flutter"},
		{"Elixir", ".ex .exs", "mix.exs", "mix"},
		{"Erlang", ".erl", "rebar.config", "rebar3"},
		{"Haskell", ".hs", "", "cabal stack"},
		{"OCaml", ".ml", "dune-project", "dune"},
		{"Zig", ".zig", "build.zig", "zig"},
		{"Lua", ".lua", "", "lua busted luacheck"},
		{"Perl", ".pm", "", "perl prove"},
		{"Terraform", ".tf", "", "terraform tofu"},
	}
}

func (p *project) findParts() []part {
	byExtension, byManifest := map[string]string{}, map[string]string{}
	for _, l := range languages() {
		for _, extension := range strings.Fields(l.extensions) {
			byExtension[extension] = l.name
		}
		for _, manifest := range strings.Fields(l.manifests) {
			byManifest[manifest] = l.name
		}
	}
	declared := map[part]bool{{".", langPython}: p.has(pythonManifests()...)}
	for _, file := range p.files() {
		if name := byManifest[path.Base(file)]; name != "" {
			declared[part{path.Dir(file), name}] = true
		}
	}
	parts := map[part]bool{}
	for _, file := range p.files() {
		if name := byExtension[path.Ext(file)]; name != "" {
			parts[partOf(file, name, declared)] = true
		}
	}
	return slices.SortedFunc(maps.Keys(parts), func(a, b part) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.language, b.language))
	})
}

// partOf returns the nearest declared part above a source file, or else its top folder.
func partOf(file, language string, declared map[part]bool) part {
	top := "."
	for folder := path.Dir(file); ; top, folder = folder, path.Dir(folder) {
		if declared[part{folder, language}] {
			return part{folder, language}
		}
		if folder == "." {
			return part{top, language}
		}
	}
}

// uncovered names the parts that the commands leave out. The kinds are those detected, in order.
func (p *project) uncovered(kinds []string, detected map[string]detection) []string {
	if len(kinds) == 0 {
		return nil
	}
	left := map[string][]part{}
	for _, part := range p.parts() {
		lacking := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
			return slices.Contains(detected[kind].covered, part)
		})
		heading := "No command covers"
		if len(lacking) < len(kinds) {
			// A kind with no command at all has a note of its own.
			lacking = slices.DeleteFunc(lacking, func(kind string) bool { return len(detected[kind].commands) == 0 })
			heading = "No " + strings.Join(lacking, " or ") + " command covers"
		}
		if len(lacking) > 0 {
			left[heading] = append(left[heading], part)
		}
	}
	var notes []string
	for _, heading := range slices.Sorted(maps.Keys(left)) {
		notes = append(notes, heading+" "+nameParts(left[heading])+".")
	}
	if len(notes) > 0 {
		notes[len(notes)-1] += " To check such a part, give its command with --verify, or write a criteria file."
	}
	return notes
}

// nameParts lists parts. Many of one language in one top folder are counted, under the folder that they share.
func nameParts(parts []part) string {
	const many = 4
	groups := map[part][]part{}
	topOf := func(p part) part { return part{strings.Split(p.folder, "/")[0], p.language} }
	for _, p := range parts {
		groups[topOf(p)] = append(groups[topOf(p)], p)
	}
	var names []string
	for _, p := range parts {
		switch group := groups[topOf(p)]; {
		case len(group) < many:
			names = append(names, p.String())
		case p == group[0]:
			for slices.ContainsFunc(group, func(other part) bool { return !isWithin(other.folder, p.folder) }) {
				p.folder = path.Dir(p.folder)
			}
			names = append(names, fmt.Sprintf("%d parts in %s", len(group), p))
		}
	}
	return strings.Join(names, ", ")
}

func isWithin(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
