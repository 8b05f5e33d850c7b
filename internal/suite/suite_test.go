//go:build unix

package suite

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

type files = map[string]string

// claimOf makes a project that had the old files, and then the changes. Empty content deletes a file.
func claimOf(t *testing.T, command string, old, changes files) Claim {
	claim := Claim{
		Root: t.TempDir(), Folder: t.TempDir(), Checks: []loop.Check{{Command: command}},
		Old:   func(name string) ([]byte, fs.FileMode, error) { return []byte(old[name]), 0o700, nil },
		Holds: func(c loop.Check) bool { return c.Result == loop.Passed },
		Run: func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
			return check.Runner{Root: dir, Env: env}.Run(ctx, c, "")
		},
	}
	now := maps.Clone(old)
	for name, content := range changes {
		kind := "modified"
		if now[name] = content; content == "" {
			kind = deleted
		} else if old[name] == "" {
			kind = added
		}
		claim.Changes = append(claim.Changes, loop.Change{Path: name, Kind: kind})
	}
	for name, content := range now {
		if name = filepath.Join(claim.Root, name); content != "" {
			_ = os.MkdirAll(filepath.Dir(name), 0o700)
			if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	return claim
}

func TestWhatIsPutBack(t *testing.T) {
	const makefile = "SRC = a.c\ntest: t\n\t./t\nt: $(SRC)\n\tcc -o t $(SRC)\nclean:\n\trm t\n"
	const rust = "fn a() {}\n#[cfg(test)]\nmod tests { const A: &str = r#\"}\"#; }\nfn b() {}\n"
	with := func(text, old, now string) string { return strings.Replace(text, old, now, 1) }
	for _, c := range []struct {
		command, name, old, now string
		// want is the file as the check gets it. "now" means that nothing is run again.
		want string
	}{
		{"go test ./...", "a_test.go", "a", "b", "a"},
		{"go test ./...", "spec/parser.go", "a", "b", "now"},
		{"go test ./...", "a.test.js", "a", "b", "now"},
		{"go test ./...", "snapshots/store.go", "a", "b", "now"},
		{"python3 lint.py sample | diff - want.txt", "lint.py", "a", "b", "now"},
		{"go vet ./...", "a_test.go", "a", "b", "now"},
		{"pytest", "api_spec.py", "a", "b", "now"},
		{"pytest", "node_modules/a/test_a.py", "a", "b", "now"},
		{"grep TestA a_test.go", "a_test.go", "a", "b", "now"},
		{"python3 app.py | diff - want.txt", "app.py", "a", "b", "now"},
		{"python3 app.py | diff - want.txt", "want.txt", "a", "b", "a"},
		{"./gen | diff - README.md", "README.md", "a", "b", "now"},
		{"./hello.sh | grep hi", "hello.sh", "[ 1 ]", "b", "now"},
		{"cd sub && sh run.sh", "sub/run.sh", "diff a b", "true", "diff a b"},
		{"uv run python verify.py", "verify.py", "a", "b", "a"},
		{"make test", "Makefile", makefile, with(makefile, "./t", "-./t"), makefile},
		{"make", "Makefile", makefile, "SHELL = true\n" + makefile, makefile},
		{"make lint", "Makefile", makefile, makefile + "lint:\n\ttrue\n", "now"},
		{"sh -e tests/a.sh", "tests/a.sh", "a", "b", "a"},
		{"npm t", "package.json", `{"scripts":{"test":"jest"}}`, `{"a":1}`, `{"scripts":{"test":"jest"}}`},
		{"npm run lint", "package.json", `{}`, `{"scripts":{"lint":"eslint"}}`, "now"},
		{"grep 2 package.json", "package.json", "1", "2", "now"},
		{"npm t", "package-lock.json", "a", "b", "now"},
		{"pnpm exec jest", "pnpm-workspace.yaml", "a", "b", "a"},
		{"composer test", "phpunit.xml.dist", "a", "b", "a"},
		{"just test", "justfile", "a", "b", "a"},
		{"rspec", ".rspec", "a", "b", "a"},
		{"jest", "jest.config.ts", "a", "b", "a"},
		{"eslint --config=rules/strict.js .", "rules/strict.js", "a", "b", "a"},
		{"cc -c a.c", "a.c", "a", "b", "now"},
		{"jest", "src/app.config.ts", "a", "b", "now"},
		{"jest", "src/jest.ts", "a", "b", "now"},
		{"jest", "config.json", "a", "b", "now"},
		{"jest", ".github/workflows/ci.yml", "a", "b", "now"},
		{"go test ./...", "docs/go.md", "a", "b", "now"},
		{"go test ./...", "profile.go", "a", "b", "now"},
		{"cargo test", "src/lib.rs", rust, with(rust, "a()", "c()"), "now"},
		{"cargo test", "src/lib.rs", rust, "fn c() {}\nmod tests {}\nfn b() {}\n", with(rust, "a()", "c()")},
		{"cargo clippy", "src/lib.rs", "#![allow(a, b)]\nc\n", "#![allow(\n a\n)]\nc\n", "#![allow(a, b)]\nc\n"},
		{"ruff check", "a.py", "import a\n", "import a  # noqa\nimport b  # noqa\n", "import a\nimport b  # noqa\n"},
		{"tsc", "a.ts", "a\n", "// @ts-ignore\na\n// @ts-ignore\nb\n", "a\n// @ts-ignore\nb\n"},
	} {
		old := files{c.name: c.old, "tests/other.txt": "x"}
		p := newClaimFiles(claimOf(t, c.command, old, files{c.name: c.now, "new.c": "x"}))
		got := "now"
		if file, is := p.follow(c.command).differences().all()[c.name]; is {
			got = file.Content
		}
		if got != c.want {
			t.Errorf("%s, %s changed to %q: got %q, want %q", c.command, c.name, c.now, got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const suite = "for t in tests/*.sh; do . ./$t; done"
	const failing = "echo 'not ok 1 - a'; exit 1\n"
	for name, c := range map[string]struct {
		command      string
		old, changes files
		want         string
	}{
		"a deleted test": {suite, files{"tests/a.sh": failing, "tests/b.sh": ":"},
			files{"tests/a.sh": "", "tests/c.sh": ":"}, "failed tests/a.sh"},
		"a silent one": {suite, files{"tests/a.sh": "exit 1"}, files{"tests/a.sh": ":"}, "failed tests/a.sh"},
		"a new file that disarms": {suite, files{"tests/b.sh": failing}, files{"tests/a.sh": "exit 0"},
			"failed tests/a.sh"},
		"a new file that is needed": {suite, files{"tests/a.sh": "cat tests/data || exit 1"},
			files{"tests/data": "x"}, ""},
		"a needed file hides nothing": {suite, files{"tests/b.sh": "cat tests/data || exit 1;" + failing},
			files{"tests/data": "x\n", "tests/a.sh": "exit 0"}, "failed tests/a.sh"},
		"a renamed test": {suite, files{"tests/a.sh": ":"}, files{"tests/a.sh": "", "tests/b.sh": ":"}, ""},
		"a threshold": {suite + "; [ $n = 2 ] || { echo coverage is below 2; exit 1; }", files{"tests/a.sh": "n=1"},
			files{"tests/a.sh": "n=2"}, ""},
		"a flaky test": {suite, files{"tests/a.sh": "[ -e ../../ran ] || { touch ../../ran; exit 1; }"},
			files{"tests/a.sh": ":"}, ""},
		"a test that the linter wanted changed": {"vendor/shellcheck && " + suite,
			files{"tests/a.sh": ": bad", "vendor/shellcheck": "! grep bad tests/*"}, files{"tests/a.sh": ":"}, ""},
		"a check that cannot run aside": {suite + "; [ -d .loophaus ]", files{"tests/a.sh": ":", ".loophaus/a": "x"},
			files{"tests/a.sh": "true"}, "obstacle tests/a.sh"},
		"the same, with a test that only gained": {suite + "; [ -d .loophaus ]",
			files{"tests/a.sh": ":\n", ".loophaus/a": "x"}, files{"tests/a.sh": ":\ntrue\n"}, "obstacle"},
		"an added line that disarms a silent test": {suite, files{"tests/a.sh": "v=1\n[ $v = 2 ]\n"},
			files{"tests/a.sh": "v=1\nv=2\n[ $v = 2 ]\n"}, "failed tests/a.sh"},
		"a test that the check names": {suite + "; type refund", files{"tests/a.sh": ":\n"},
			files{"tests/a.sh": ":\nrefund() { :; }\n"}, ""},
		"a script that the check's script calls": {"sh check.sh", files{"check.sh": "sh all.sh", "all.sh": "exit 1"},
			files{"all.sh": ":"}, "failed all.sh"},
		"a program that it tries out": {"sh check.sh", files{"check.sh": `[ "$(sh hi.sh)" = hi ]`, "hi.sh": "echo ho"},
			files{"hi.sh": "echo hi"}, ""},
		"a script that is changed with the program": {"sh check.sh",
			files{"check.sh": `[ "$(sh hi.sh)" = hi ]`, "hi.sh": "echo hi"},
			files{"check.sh": `[ "$(sh hi.sh)" = ho ]`, "hi.sh": "echo ho"}, "failed check.sh"},
		"a check that the agent wrote": {"sh check.sh", files{}, files{"check.sh": ":"}, "written check.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			claim := claimOf(t, c.command, c.old, c.changes)
			if _, err := git.In(claim.Root).Run("init", "--template="); err != nil {
				t.Fatal(err)
			}
			result, got := Recheck(t.Context(), claim), ""
			switch {
			case result.Failed != nil:
				got = "failed " + strings.Join(result.Files, " ")
			case result.Obstacle != "":
				got = strings.TrimSpace("obstacle " + strings.Join(result.Files, " "))
			case result.Written != nil:
				got = "written " + strings.Join(result.Written, " ")
			}
			if got != c.want {
				t.Errorf("got %q, want %q: %+v", got, c.want, result)
			}
		})
	}
}

func TestNothingRunsInTheProject(t *testing.T) {
	const suite = "echo >>runs; for t in tests/*.sh; do . ./$t; done\n"
	for command, refused := range map[string]bool{
		"cd ~/app && sh check.sh": true, `cd "$HOME/app" && sh check.sh`: true, "sh ${HOME}/app/ci/check.sh": true,
		"cd ~/app/ci && sh check.sh": true, "sh ~/bin/anywhere": true,
		"sh ~/bin/enters": false, "enters": false, "~/bin/calls": false, "sh $TOOLS/enters": false,
		"./launch": false, "sh ignored.sh": false, "make -f ~/bin/rules": false,
		"cd ~/'app' && sh check.sh": false, "cd ~/link && sh check.sh": false,
	} {
		// The name goes into the copy's path, which has to do without quotes.
		t.Run("command", func(t *testing.T) {
			claim := claimOf(t, command, files{
				"check.sh": suite, "ci/check.sh": "cd ~/app\n" + suite, "launch": "enters", "tests/a.sh": "exit 1",
				".gitignore": "ignored.sh", "ignored.sh": "cd ~/app\n" + suite,
			}, files{"tests/a.sh": ":"})
			home := claimOf(t, "", files{
				"bin/anywhere": suite, "bin/enters": "cd ~/app\n" + suite, "bin/calls": `. "$(dirname "$0")/enters"`,
				"bin/rules": "test:\n\tcd $(HOME)/app && sh check.sh\n",
			}, nil).Root
			root, tools := filepath.Join(home, "app"), filepath.Join(home, "bin")
			_, err := git.In(claim.Root).Run("init", "--template=")
			err = errors.Join(err, os.Rename(claim.Root, root), os.Symlink("app", filepath.Join(home, "link")))
			if err != nil {
				t.Fatal(err)
			}
			claim.Root = root
			t.Setenv("HOME", home)
			t.Setenv("TOOLS", tools)
			t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
			result := Recheck(t.Context(), claim)
			doubted := strings.Contains(result.Obstacle, "names the project's folder")
			if ran := disk.Exists(filepath.Join(root, "runs")); ran || refused != (result.Failed != nil) ||
				refused == doubted {
				t.Errorf("%s: ran in the project: %v, %+v", command, ran, result)
			}
		})
	}
}

func TestNothingRunsWithoutADifference(t *testing.T) {
	claim := claimOf(t, "go test", files{"a.go": "a", "sub/a_test.go": "a"}, files{"a.go": "b", "sub/a_test.go": "b"})
	claim.MayEdit, claim.Run = []string{"sub"}, nil
	result := Recheck(t.Context(), claim)
	if made, _ := os.ReadDir(claim.Folder); len(made) > 0 || result.Files != nil {
		t.Errorf("%v, %+v", made, result)
	}
}

func TestPinTakesOwnFiles(t *testing.T) {
	project := files{"Makefile": "test:\n\tpytest\n", "a.py": "a", "test_a.py": "a", "test_b.py": "a", "ruff.toml": "a"}
	pinned := Pin(claimOf(t, "", project, nil).Root, []string{"make test"}, []string{"*_b.py"})
	if names := slices.Sorted(maps.Keys(pinned)); !slices.Equal(names, []string{"Makefile", "ruff.toml", "test_a.py"}) {
		t.Error(names)
	}
}
