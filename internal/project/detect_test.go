package project

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// files maps names to contents.
type files map[string]string

func (all files) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range all {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// scripts makes a package.json from names and scripts in turn.
func scripts(pairs ...string) string {
	var members []string
	for i := 0; i < len(pairs); i += 2 {
		members = append(members, fmt.Sprintf("%q: %q", pairs[i], pairs[i+1]))
	}
	return `{"scripts": {` + strings.Join(members, ", ") + "}}"
}

const (
	testCase  = "import unittest\nclass TestA(unittest.TestCase):\n  def test_a(self): pass\n"
	workspace = `{"workspaces": ["p/*", "!p/old"]}`
)

type detectCase struct {
	project files
	want    string
}

// expectCommands checks the command of one kind, with each project's files saved in three ways.
func expectCommands(t *testing.T, kind string, cases []detectCase) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are those for Unix")
	}
	expectOnThisSystem(t, kind, cases)
}

// onPath makes these the only programs that are installed.
func onPath(t *testing.T, programs string) {
	t.Helper()
	bin := files{}
	for program := range strings.FieldsSeq(programs) {
		bin[program], bin[program+".exe"] = "", ""
	}
	t.Setenv("PATH", bin.write(t))
}

func expectOnThisSystem(t *testing.T, kind string, cases []detectCase) {
	t.Helper()
	onPath(t, "make just task go npm npx cargo uv pytest")
	for _, c := range cases {
		windows, wide := files{}, files{}
		for name, text := range c.project {
			windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			wide[name] = "\xff\xfe" + strings.Join(strings.Split(text+"\n", ""), "\x00") + "\x00"
		}
		for _, project := range []files{c.project, windows, wide} {
			if got := Open(project.write(t)).Detect(kind); got.Command() != c.want {
				t.Errorf("%q: %s is %q, want %q\n%s", project, kind, got.Command(), c.want, got.Problems)
				break
			}
		}
	}
}

func TestDetectTests(t *testing.T) {
	const unittest = "python3 -m unittest discover -s "
	expectCommands(t, "test", []detectCase{
		{nil, ""},
		{files{"Makefile": "test := x\nall check: a\n\techo test: x\n"}, "make check"},
		{files{"go.mod": "", "package.json": scripts("test", "x"), "Makefile": "check:"}, "go test ./... && npm test"},
		{files{"go.mod": "", "Makefile": "%:\n\techo\ndefine HELP\ntest: runs\nendef"}, "go test ./..."},
		{files{"go.mod": "", "Makefile": "include a.mk", "a.mk": "test:"}, "make test"},
		{files{"go.mod": "", "Makefile": "test:\n\tgo test", "test/a.go": ""}, "go test ./..."},
		{files{"go.mod": "", "Makefile": ".PHONY: test\ntest:\n\tgo test", "test/a.go": ""}, "make test"},
		{files{"go.mod": "", "Makefile": "test-unit:\n\tgo test\ntest-e2e:\n\tgo test"}, "make test-unit"},
		{files{"go.mod": "", "Makefile": "GO = go\ntest: fmt\n\tgo test\nfmt:\n\t$(GO) fmt ./..."}, "go test ./..."},
		{files{"go.mod": "", "Makefile": "test:\n\tCGO=1 gotestsum"}, "go test ./..."},
		{files{"Makefile": "test:\n\tbats t"}, "make test"},
		{files{"mix.exs": "", "Makefile": "test:\n\tdocker compose run app mix test"}, "make test"},
		{files{"go.mod": "", "justfile": "a := 'b'\n[group('x')]\n@test *args: a\n  go test {{ args }}"}, "just test"},
		{files{"go.mod": "", "justfile": "test name:\n  go test -run {{name}}"}, "go test ./..."},
		{files{"Cargo.toml": "", "justfile": "test: (w 'test')\n\nw +a='b':\n  cargo watch -x {{a}}"}, "cargo test"},
		{files{"go.mod": "", "Taskfile.yml": "tasks:\n  test:\n    cmds:\n      - go test {{.CLI_ARGS}}"}, "task test"},
		{files{"go.mod": "", "Taskfile.yml": "tasks:\n  test: {deps: [f]}\n  f: go fmt ."}, "go test ./..."},
		{files{"Gemfile": "", "script/test": "#!/bin/sh\nrake"}, "script/test"},

		{files{"Gemfile": "gem 'rspec-rails'", "spec/a_spec.rb": "", "bin/rails": "rails/commands"}, "bundle exec rspec"},
		{files{"Gemfile": "", "test/a_test.rb": "", "bin/rails": "rails/commands"}, "bundle exec rails test"},
		{files{"Gemfile": "", "spec/a_spec.rb": "", "Rakefile": "Rake::TestTask.new"}, "bundle exec rake test"},
		{files{"Gemfile": "gem 'jekyll'", "Rakefile": "task :default"}, ""},
		{files{"composer.json": `{"scripts": {"test": ["@php a", "phpunit"]}}`}, "composer test"},
		{files{"composer.json": "phpunit/phpunit", "phpunit.xml.dist": ""}, "php vendor/bin/phpunit"},
		{files{"composer.json": "{}", "phpunit.xml": ""}, ""},
		{files{"A.sln": "", "A.Samples.sln": ""}, "dotnet test A.sln"},
		{files{"src/A.slnx": "", "src/A/A.cs": ""}, "(cd ./src && dotnet test A.slnx)"},
		{files{"A.sln": "", "A.Web.slnf": "", ".github/workflows/a.yml": "dotnet test A.Web.slnf"}, "dotnet test A.Web.slnf"},
		{files{"mix.exs": ""}, "mix test"},
		{files{"mix.exs": "", "package.json": scripts("test", "jest .")}, "npm test && mix test"},
		{files{"A.sln": "", "package.json": scripts("test", "jest ./web")}, "npm test && dotnet test A.sln"},
		{files{"mix.exs": "", "package.json": scripts("test", "mix test && jest")}, "npm test"},
		{files{"setup.py": "", "tox.ini": "[testenv]\ndeps = nose"}, "tox -e py"},
		{files{"Cargo.toml": "[workspace]", "a/Cargo.toml": "", "a/page.js": ""}, "cargo test --workspace"},

		{files{"go.mod": "", "a.go": "", "web/package.json": scripts("test", "x"), "web/a.js": "", "web/yarn.lock": "",
			"docs/package.json": scripts("test", "x"), "docs/a.js": ""}, "go test ./... && (cd ./web && yarn test)"},
		{files{"Cargo.toml": "", "package.json": scripts("test", "cargo test && x")}, "npm test"},

		{files{"go.mod": "", "a/go.mod": ""}, "go test ./..."},
		{files{"go.work": "use (\n\t. // us\n\t\"./a b\"\n\tusers\n\t../out\n)\nuse ./c\n// use ./d\n", "go.mod": "",
			"a b/go.mod": "", "users/go.mod": "", "c/go.mod": "", "d/go.mod": ""},
			"go test ./... './a b/...' ./c/... ./users/..."},

		{files{"Cargo.toml": "[package]\n# [workspace]"}, "cargo test"},
		{files{"Cargo.toml": "[package]\n[workspace]"}, "cargo test --workspace"},
		{files{"Cargo.toml": `workspace.members = ["a"]`}, "cargo test --workspace"},

		{files{"pom.xml": ""}, "mvn -B test"},
		{files{"pom.xml": "maven-failsafe-plugin", "mvnw": "", "build.gradle": "", "gradlew": ""}, "./mvnw -B verify"},
		{files{"pom.xml": "", "build.gradle": "", "gradlew": ""}, "./gradlew --no-daemon test"},
		{files{"settings.gradle.kts": ""}, "gradle --no-daemon test"},

		{files{"go.mod": "", "requirements.txt": "mkdocs"}, "go test ./..."},
		{files{"requirements.txt": "flask # not pytest", "app.py": "", "testing.py": "def test_mode():"}, ""},
		{files{"requirements.txt": "pytest-cov", "app.py": ""}, "pytest"},
		{files{"setup.py": "", "tests/requirements.txt": "pytest", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"},
		{files{"pyproject.toml": "[dependency-groups]\ndev = ['pytest']", "uv.lock": "", "a.py": ""},
			"uv run python -m pytest"},
		{files{"setup.py": "", "tests/test_a.py": testCase, "tests/testutil.py": ""}, unittest + "tests"},
		{files{"setup.py": "", "a/__init__.py": "", "a/test_a.py": testCase, "t/u/test_b.py": testCase},
			unittest + ". && " + unittest + "t/u"},
		{files{"setup.py": "", "test_a.py": testCase, "t/u/test_b.py": "def test_b():"}, "pytest"},
		{files{"setup.py": "", "test_a.py": testCase + "class TestB:\n  def test_b(self): pass"}, "pytest"},
		{files{"setup.py": "", "a_test.py": testCase}, "pytest"},
		{files{"setup.py": "", "a_test.py": testCase, ".venv/bin/python": "", ".venv/bin/pytest": ""},
			".venv/bin/python -m pytest"},
		{files{"pyproject.toml": "[project.optional-dependencies]\nt = ['pytest']", "uv.lock": "", "a.py": ""},
			"uv run --extra t python -m pytest"},
		{files{"manage.py": "import django", "a/tests.py": testCase}, "python3 manage.py test"},

		{files{"package.json": scripts("test", "x"), "bun.lock": ""}, "bun run test"},
		{files{"package.json": scripts("test", "echo no test specified")}, ""},
		{files{"package.json": scripts("test", "jest --watchAll"), "yarn.lock": ""}, "yarn test --watchAll=false"},
		{files{"package.json": scripts("test", "npm run a", "a", "jest --watchAll"), "yarn.lock": ""}, ""},
		{files{"package.json": scripts("test", "karma start"), "karma.conf.js": "singleRun: true"}, "npm test"},
		{files{"package.json": workspace, "p/a/package.json": scripts("test", "x")},
			"npm run test --workspaces --if-present"},
		{files{"package.json": workspace, "p/old/package.json": scripts("test", "x")}, ""},
		{files{"pnpm-workspace.yaml": "packages:\n  - 'p/**'", "p/a/b/package.json": scripts("test", "x")},
			"pnpm -r run test"},
		{files{"package.json": workspace, "p/a/package.json": scripts("test", "x"),
			"p/b/package.json": scripts("test", "echo no test specified && exit 1")}, "(cd ./p/a && npm test)"},
		{files{"package.json": scripts("test", "pnpm -r test"), "pnpm-workspace.yaml": "packages: [a]",
			"a/package.json": scripts("test", "react-scripts test")}, "CI=true pnpm test"},
		{files{"pnpm-workspace.yaml": "packages: [a]", "a/package.json": scripts("test", "jest --watchAll")},
			"(cd ./a && pnpm run test --watchAll=false)"},
		{files{"package.json": scripts("test", "echo none && exit 0", "test:unit", "x")}, "npm run test:unit"},
		{files{"package.json": `{"devDependencies": {"jest": "*"}}`, "a.test.js": ""}, "npx --no-install jest"},
	})
}

func TestWatchModes(t *testing.T) {
	var cases []detectCase
	for script, want := range map[string]string{
		"jest -w 2":                          "npm test",
		"jest --watchAll=false":              "npm test",
		"jest --watchAll":                    "npm test -- --watchAll=false",
		"tsc && cross-env A=1 jest --watch":  "npm test -- --watch=false",
		"node_modules/.bin/mocha -w 'a/*'":   "npm test -- --watch=false",
		"ng test":                            "npm test -- --watch=false",
		"ng test --no-watch":                 "npm test",
		"karma start":                        "npm test -- --single-run",
		"tsc -w":                             "npm test -- --watch false",
		"vitest run":                         "npm test",
		"vitest watch":                       "npm test -- --run",
		"vitest && tsc":                      "CI=true npm test",
		"react-scripts test":                 "CI=true npm test",
		"npm run unit":                       "npm test",
		"npm run unit -- --watch":            "npm test -- --watch=false",
		"npm run unit:w":                     "npm test -- -- --watchAll=false",
		"npm run unit:w -- --watchAll=false": "npm test",
		"npm run --silent unit:w":            "npm test -- -- --watchAll=false",
		"node --run unit:w":                  "npm test -- -- --watchAll=false",
		"npm --prefix other run unit:w":      "npm test",
		"jest -t 'a b' --watchAll >log":      "npm test -- --watchAll=false",
		"jest # --watchAll":                  "npm test",
		"jest \"${A:-b c}\"":                 "npm test",
		"sh -c 'tsc && jest --watch'":        "",
		"yarn run-s unit:w":                  "",
		"npm test":                           "npm test",
		"run-s unit":                         "npm test",
		"run-p unit:*":                       "",
		"concurrently 'npm:unit:w' tsc":      "",
		"jest --watchAll && tsc":             "",
		"nodemon --exec mocha":               "",
		"node --test --watch":                "",
	} {
		manifest := scripts("test", script, "unit", "jest", "unit:w", "jest --watchAll")
		cases = append(cases, detectCase{files{"package.json": manifest}, want})
	}
	expectCommands(t, "test", append(cases,
		detectCase{files{"package.json": scripts("test", "nodemon", "test:ci", "jest")}, "npm run test:ci"},
		detectCase{files{"package.json": scripts("test", "jest", "test:ci", "jest --ci")}, "npm test"},
		detectCase{files{"package.json": scripts("test", "jest --watch"), "Makefile": "test:\n\t@npm test"},
			"npm test -- --watch=false"},
		detectCase{files{"Makefile": "test:\n\tnpx vitest\nwatch:\n\tnodemon"}, "CI=true make test"},
		detectCase{files{"package.json": scripts("test", "jest", "pretest", "tsc -w")}, ""}))
}

func TestDetectBuild(t *testing.T) {
	const build = `"scripts": {"build": "x"}`
	expectCommands(t, "build", []detectCase{
		{files{"Makefile": "all check: a"}, "make all"},
		{files{"Cargo.toml": "[workspace]"}, "cargo build --workspace"},
		{files{"pom.xml": ""}, "mvn -B -DskipTests package"},
		{files{"build.gradle": ""}, "gradle --no-daemon assemble"},
		{files{"requirements.txt": "", "a.py": ""}, `python3 -m compileall -q -x "[/\\\\]([.]|venv|node_modules)" .`},
		{files{"package.json": scripts("build", "webpack --watch")}, ""},
		{files{"package.json": `{"packageManager": "yarn@4", "workspaces": {"packages": ["*"]}}`,
			"a/package.json": `{"dependencies": {"lib": "*"}, ` + build + "}",
			"b/package.json": `{"name": "lib", ` + build + "}"},
			"(cd ./b && yarn run build) && (cd ./a && yarn run build)"},
	})
}

func TestDetectLint(t *testing.T) {
	expectCommands(t, "lint", []detectCase{
		{files{"Makefile": "lint := x\n.PHONY: lint"}, ""},
		{files{"go.mod": "", "Makefile": "lint:"}, "make lint"},
		{files{"go.mod": ""}, "go vet ./..."},
		{files{"Cargo.toml": "[workspace]"}, ""},
		{files{"Cargo.toml": "[lints.clippy]"}, "cargo clippy"},
		{files{"Cargo.toml": "[workspace]", ".github/workflows/ci.yml": "run: cargo clippy -- -D warnings"},
			"cargo clippy --workspace -- -D warnings"},
		{files{"package.json": scripts("lint", "eslint . --fix")}, "npm run lint -- --no-fix"},
		{files{"package.json": scripts("lint", "eslint . --fix && tsc")}, ""},
		{files{"package.json": scripts("lint", "biome lint --write", "lint:check", "biome lint")}, "npm run lint:check"},
		{files{"package.json": scripts("lint", "pnpm -r lint"), "pnpm-workspace.yaml": "packages: [a]",
			"a/package.json": scripts("lint", "prettier --write .")}, ""},
		{files{"Makefile": "lint:\n\tuv run black --check ."}, "make lint"},
		{files{"Makefile": "lint:\n\t$(MAKE) style\nstyle:\n\tuv run black ."}, ""},
		{files{"Makefile": "lint:\n\tuv run ruff check", "ruff.toml": "fix = true"}, ""},
		{files{"Gemfile": "", ".rubocop.yml": ""}, ""},
		{files{"Gemfile": "gem 'rubocop'", ".rubocop.yml": ""}, "bundle exec rubocop"},
		{files{"package.json": scripts("lint", "x"), "pnpm-lock.yaml": ""}, "pnpm run lint"},
		{files{"pyproject.toml": "[tool.ruff]", "poetry.lock": "", "a.py": ""}, ""},
		{files{"requirements.txt": "ruff", "a.py": ""}, "ruff check --no-fix ."},
		{files{"requirements.txt": "scruffy", "a.py": ""}, ""},
		{files{"pom.xml": "spotless-maven-plugin <!-- maven-checkstyle-plugin -->"}, "mvn -B spotless:check"},
		{files{"build.gradle": "id 'checkstyle'"}, "gradle --no-daemon check -x test"},
		{files{"build.gradle": "id 'java'"}, ""},
	})
}

func TestDetectTypes(t *testing.T) {
	const typescript = `{"devDependencies": {"typescript": "5"}}`
	expectCommands(t, "types", []detectCase{
		{files{"package.json": scripts("type-check", "tsc")}, "npm run type-check"},
		{files{"package.json": scripts("check", "svelte-check")}, "npm run check"},
		{files{"package.json": typescript, "tsconfig.json": "{}", "pnpm-lock.yaml": ""}, "pnpm tsc --noEmit"},
		{files{"package.json": typescript, "tsconfig.json": `{"references": []}`}, ""},
		{files{"package.json": "{}", "tsconfig.json": "{}"}, ""},
		{files{"package.json": `{"dependencies": {"typescript": "5", "next": "15"}}`, "tsconfig.json": "{}"}, ""},
		{files{"requirements.txt": "mypy", "mypy.ini": "[mypy]", "a/__init__.py": "", "tests/__init__.py": ""}, "mypy a"},
		{files{"requirements.txt": "mypy", "mypy.ini": "[mypy]\nstrict = 1\nfiles = a", "a/__init__.py": ""}, "mypy"},
		{files{"composer.json": "phpstan/phpstan", "phpstan.neon": ""}, "php vendor/bin/phpstan analyse"},
	})
}

func TestNoCheckIsSavedTwice(t *testing.T) {
	onPath(t, "make go npm")
	for _, c := range []detectCase{
		{files{"go.mod": ""}, "go vet ./...; go test ./..."},
		{files{"go.mod": "", "Makefile": "test: build\n\tgo vet\nbuild:\n\tgo build"}, "make test"},
		{files{"package.json": scripts("build", "b", "lint", "l", "test", "npm run lint && t")}, "npm run build; npm test"},
		{files{"package.json": scripts("typecheck", "tsc", "lint", "l && tsc", "test", "t")}, "npm run lint; npm test"},
		{files{"package.json": `{"scripts": {"build": "tsc -b"}, "dependencies": {"typescript": "5"}}`,
			"tsconfig.json": "{}"}, "npm run build"},
	} {
		if got, _ := Checks(c.project.write(t), "."); strings.Join(got, "; ") != c.want {
			t.Errorf("%q: got %q, want %q", c.project, got, c.want)
		}
	}
}

func TestUntestedPartsAreNamed(t *testing.T) {
	const node = " (JavaScript or TypeScript)"
	onPath(t, "make go x")
	for _, c := range []detectCase{
		{files{"go.mod": "", "a/a.go": "", "testdata/a.py": "", "node_modules/a/a.js": "", ".ci/a.rb": ""}, ""},
		{files{"go.mod": "", "a.go": "", "x/y/go.mod": "", "x/y/z/a.go": "", "web/package.json": "", "web/a.ts": ""},
			"No test command covers web" + node + ", x/y (Go)."},
		{files{"go.work": "use ./a", "a/go.mod": "", "a/a.go": ""}, ""},
		{files{"Gemfile": "", "lib/a.rb": "", "ext/a/a.c": ""}, "No test command covers the root (Ruby), ext (C or C++)."},
		{files{"go.mod": "", "a.go": "", "requirements.txt": "", "a.py": ""},
			"No test command covers the root (Python)."},
		{files{"Cargo.toml": "[workspace]\nmembers = ['c/*']\nexclude = ['c/b']\n[dependencies]\nd = {path = 'd'}",
			"c/a/Cargo.toml": "", "c/a/a.rs": "", "c/b/Cargo.toml": "", "c/b/a.rs": "",
			"d/Cargo.toml": "", "d/a.rs": ""},
			"No test command covers c/b (Rust)."},
		{files{"pom.xml": "<module>a</module><profiles><module>c</module></profiles>",
			"a/pom.xml":   "<module>b</module>",
			"a/b/pom.xml": "", "a/b/A.java": "", "c/pom.xml": "", "c/A.java": ""}, "No test command covers c (JVM)."},
		{files{"settings.gradle": "include ':a:b'\nincludeBuild 'c'", "a/b/build.gradle": "", "a/b/A.kt": "",
			"c/build.gradle": "", "c/settings.gradle": "", "c/A.kt": ""}, "No test command covers c (JVM)."},
		{files{"package.json": workspace, "p/a/package.json": scripts("test", "x"), "p/a/a.js": "",
			"p/b/package.json": "{}", "p/b/a.js": ""}, "No test command covers p/b" + node + "."},
		{files{"package.json": scripts("test", "jest"), "pnpm-workspace.yaml": "packages: [a, b]",
			"a/package.json": "{}", "a/a.js": "", "c/package.json": scripts("test", "x"), "c/a.js": ""},
			"No test command covers c" + node + "."},
		{files{"mix.exs": "", "apps/a/mix.exs": "", "apps/a/a.ex": "", "priv/a.js": "", "examples/go.mod": "",
			"examples/a.go": ""}, ""},
		{files{"x/y/a/Gemfile": "", "x/y/a/a.rb": "", "x/y/b/Gemfile": "", "x/y/b/a.rb": "", "x/y/c/Gemfile": "",
			"x/y/c/a.rb": "", "x/y/d/Gemfile": "", "x/y/d/a.rb": "", "z/a.rb": ""},
			"No test command covers x/y/a (Ruby), x/y/b (Ruby), x/y/c (Ruby), and 2 more."},
		{files{"Makefile": "test:\n\t./run", "src/a.c": ""}, ""},
		{files{"Makefile": "test build lint:\n\tgo vet && cd web && x", "go.mod": "", "a.go": "", "web/a.js": "",
			"Cargo.toml": "", "a.rs": ""}, "No test command covers the root (Rust)."},
	} {
		notes := Open(c.project.write(t)).Untested()
		got, _, _ := strings.Cut(strings.Join(notes, "\n"), " Add its")
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.project, got, c.want)
		}
	}
}

func TestFilesThatGitIgnoresAreNoPart(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := files{".gitignore": "out", "out/a.rb": "", "lib/a.rb": ""}.write(t)
	if err := exec.Command("git", "init", root).Run(); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(Open(root).parts()); got != "[lib (Ruby)]" {
		t.Error(got)
	}
}
