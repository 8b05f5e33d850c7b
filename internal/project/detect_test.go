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

func expectOnThisSystem(t *testing.T, kind string, cases []detectCase) {
	t.Helper()
	t.Setenv("PATH", "")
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
		{files{"go.mod": "", "Makefile": "include a.mk\n%:\n\techo\ndefine HELP\ntest: runs\nendef", "a.mk": "test:"}, "go test ./..."},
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
		{files{"pyproject.toml": "pytest", "uv.lock": "", "a.py": ""}, "uv run python -m pytest"},
		{files{"setup.py": "", "tests/test_a.py": testCase, "tests/testutil.py": ""}, unittest + "tests"},
		{files{"setup.py": "", "a/__init__.py": "", "a/test_a.py": testCase, "t/u/test_b.py": testCase},
			unittest + ". && " + unittest + "t/u"},
		{files{"setup.py": "", "test_a.py": testCase, "t/u/test_b.py": "def test_b():"}, "pytest"},
		{files{"setup.py": "", "test_a.py": testCase + "class TestB:\n  def test_b(self): pass"}, "pytest"},
		{files{"setup.py": "", "a_test.py": testCase}, "pytest"},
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
			"a/package.json": scripts("test", "jest --watchAll")}, "(cd ./a && pnpm run test --watchAll=false)"},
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
		{files{"Cargo.toml": "[workspace]"}, "cargo clippy --workspace -- -D warnings"},
		{files{"package.json": scripts("lint", "x"), "pnpm-lock.yaml": ""}, "pnpm run lint"},
		{files{"pyproject.toml": "[tool.ruff]", "a.py": ""}, "ruff check ."},
		{files{"requirements.txt": "scruffy", "a.py": ""}, ""},
		{files{"pom.xml": "spotless-maven-plugin <!-- maven-checkstyle-plugin -->"}, "mvn -B spotless:check"},
		{files{"build.gradle": "id 'checkstyle'"}, "gradle --no-daemon check -x test"},
		{files{"build.gradle": "id 'java'"}, ""},
	})
}

func TestUncoveredPartsAreNamed(t *testing.T) {
	const node = " (JavaScript or TypeScript)"
	for _, c := range []detectCase{
		{files{"go.mod": "", "a/a.go": "", "testdata/a.py": "", "node_modules/a/a.js": "", ".ci/a.rb": ""}, ""},
		{files{"go.mod": "", "a.go": "", "x/y/go.mod": "", "x/y/z/a.go": "", "web/package.json": "", "web/a.ts": ""},
			"No command covers web" + node + ", x/y (Go)."},
		{files{"go.work": "use ./a", "a/go.mod": "", "a/a.go": ""}, ""},
		{files{"Gemfile": "", "lib/a.rb": "", "ext/a/a.c": ""}, "No command covers the root (Ruby), ext (C or C++)."},
		{files{"go.mod": "", "a.go": "", "requirements.txt": "", "a.py": ""},
			"No test or lint command covers the root (Python)."},
		{files{"Cargo.toml": "[workspace]\nmembers = ['c/*']\nexclude = ['c/b']\n[dependencies]\nd = {path = 'd'}",
			"c/a/Cargo.toml": "", "c/a/a.rs": "", "c/b/Cargo.toml": "", "c/b/a.rs": "",
			"d/Cargo.toml": "", "d/a.rs": ""},
			"No command covers c/b (Rust)."},
		{files{"pom.xml": "<module>a</module><profiles><module>c</module></profiles>",
			"a/pom.xml":   "<module>b</module>",
			"a/b/pom.xml": "", "a/b/A.java": "", "c/pom.xml": "", "c/A.java": ""}, "No command covers c (JVM)."},
		{files{"settings.gradle": "include ':a:b'\nincludeBuild 'c'", "a/b/build.gradle": "", "a/b/A.kt": "",
			"c/build.gradle": "", "c/A.kt": ""}, "No command covers c (JVM)."},
		{files{"package.json": workspace, "p/a/package.json": scripts("test", "x"), "p/a/a.js": "",
			"p/b/package.json": "{}", "p/b/a.js": ""}, "No command covers p/b" + node + "."},
		{files{"package.json": scripts("test", "jest"), "pnpm-workspace.yaml": "packages: [a, b]",
			"a/package.json": "{}", "a/a.js": "", "b/package.json": scripts("test", "x"), "b/a.js": ""},
			"No command covers b" + node + "."},
		{files{"package.json": scripts("test", "pnpm -r --filter='./a' test"), "a/a.js": "", "b/a.js": "",
			"pnpm-workspace.yaml": "packages: [a, b]",
			"a/package.json":      scripts("test", "x"), "b/package.json": scripts("test", "x")},
			"No command covers b" + node + "."},
		{files{"x/y/a/Gemfile": "", "x/y/a/a.rb": "", "x/y/b/Gemfile": "", "x/y/b/a.rb": "", "x/y/c/Gemfile": "",
			"x/y/c/a.rb": "", "x/y/d/Gemfile": "", "x/y/d/a.rb": ""}, "No command covers 4 parts in x/y (Ruby)."},
		{files{"Makefile": "test:\n\t./run", "src/a.c": ""}, ""},
		{files{"Makefile": "test build lint:\n\tgo vet && cd web && x", "go.mod": "", "a.go": "", "web/a.js": "",
			"Cargo.toml": "", "a.rs": ""}, "No command covers the root (Rust)."},
	} {
		p := Open(c.project.write(t))
		notes := p.Uncovered([]Detection{p.Detect("test"), p.Detect("build"), p.Detect("lint")})
		got, _, _ := strings.Cut(strings.Join(notes, "\n"), " To check")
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
