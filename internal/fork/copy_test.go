//go:build unix

package fork

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sh(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.Command("sh", "-exc", `put() { mkdir -p "$(dirname "$1")"; echo "${2:-x}" >"$1"; }`+"\n"+script)
	cmd.Dir = dir
	cmd.Env = append(append(os.Environ(), git.Command{}.AsUs().Env...), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func contents(dir string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(name)
		target, _ := os.Readlink(name)
		all[name] = target + string(content)
		return nil
	})
	return all
}

func TestCommandsWorkAsideAndLeaveTheProjectAlone(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("PYTHONPATH", "")
	old := File{"old\n", 0o755}
	const venv = `put .venv/pyvenv.cfg; put .venv/lib/python3/site-packages/pkg/a.py
		put .venv/lib/python3/site-packages/app.pth "$PWD/src"; put .venv/bin/tool "#!$PWD/.venv/bin/python"`
	for name, c := range map[string]struct {
		project, root, aside string
		files                map[string]File
		installs             bool
	}{
		"files are replaced, brought back and removed": {
			project: "put a; put new/b", files: map[string]File{"a": old, "gone/c": old, "new/b": {}},
			aside: "grep old a gone/c; test -x a; test ! -e new; echo more >>a",
		},
		"a link is not written through": {
			project: `put real/a; ln -s "$PWD/real" tests; ln -s "$PWD/real/a" b; ln -s "$PWD/real/a" c`,
			files:   map[string]File{"tests/a": old, "b": old}, aside: "grep x real/a; grep old tests/a; echo y >c",
		},
		"a link out of the project still leads there": {
			project: "put ../shared; ln -s ../shared a", aside: "grep x a",
		},
		"ignored files come along, but not builds that know their place": {
			project: `put .gitignore '*'; put .env "DB=$PWD/db"; put gen/a; put build/CMakeCache.txt
				put target/CACHEDIR.TAG; mkdir ../elsewhere; ln -s ../elsewhere dist`,
			aside: `grep -x "DB=$PWD/db" .env; echo y >gen/a; test ! -e build; test ! -e target; test ! -e dist`,
		},
		"node_modules takes caches and leads to the copy's workspaces": {
			project: `put .gitignore node_modules; put node_modules/@a/b/i.js; put node_modules/.vite/c; put lib/i.js
				ln -s ../lib node_modules/lib`,
			files: map[string]File{"lib/i.js": old},
			aside: "grep x node_modules/@a/b/i.js; grep old node_modules/lib/i.js; put node_modules/.vite/c y",
		},
		"what is written into a package stays in the copy, and is gone the next time": {
			project: `put .gitignore '*'; put node_modules/a/gen; put node_modules/a/.cache/tool
				head -c 300000 /dev/zero >node_modules/large; mkdir node_modules/.bin; ln -s ../a/gen node_modules/.bin
				put .venv/lib/python3/site-packages/pkg/__pycache__/a.pyc;` + venv,
			aside: `cd node_modules; grep x a/gen; grep x a/.cache/tool; test ! -e a/new; put a/new; put large
				put .bin/gen y; grep y a/gen; cd ../.venv/lib/*/site-packages/pkg; rm a.py __pycache__/a.pyc`,
		},
		"so it does when node_modules is a link": {
			project: "put ../store/a/gen; ln -s ../store node_modules", aside: "put node_modules/a/gen y",
		},
		"an installer gets packages of its own": {
			project: "put .gitignore '*'; put node_modules/a/i.js;" + venv, installs: true,
			aside: "put node_modules/a/i.js y; rm .venv/lib/python3/site-packages/pkg/a.py",
		},
		"an editable install leads to the copy": {
			project: venv,
			aside: `grep "$PWD/src" .venv/lib/*/site-packages/app.pth; grep "$PWD" .venv/bin/tool
				test "$PYTHONPATH $UV_NO_SYNC" = "$PWD/src 1"`,
		},
		"git has the history, sees no change, and writes to its own repository": {
			project: "put a; git add a; git commit -qm one; git tag v1; git remote add origin ../nowhere",
			files:   map[string]File{"a": old, "b": old},
			aside: `test -z "$(git status --porcelain)$(git remote)"; git describe --tags
				put c; git add c; git commit -qm two; git tag -d v1`,
		},
		"a project in a subfolder has its tracked neighbours": {
			project: "put app/a; put shared/b; git add .; put downloads/c", root: "app",
			files: map[string]File{"a": old},
			aside: `grep old a; grep x ../shared/b; test ! -e ../downloads
				test "$(git rev-parse --show-prefix)" = app/`,
		},
		"a nested repository is files": {
			project: "git init -q sub; put sub/a", aside: "grep x sub/a; test ! -e sub/.git",
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := filepath.Join(disk.RealPath(t.TempDir()), "my project")
			must(t, os.Mkdir(top, 0o755))
			sh(t, top, "git init -q --template=\n"+c.project)
			before, folder := contents(filepath.Dir(top)), t.TempDir()
			// The second time finds what the first left behind.
			for range 2 {
				aside, err := Open(t.Context(), filepath.Join(top, c.root), folder)
				must(t, err)
				must(t, aside.Lay(t.Context(), c.files))
				sh(t, aside.Dir, c.aside, aside.Env(c.installs)...)
				aside.Close()
			}
			must(t, RemoveCopy(folder))
			if !maps.Equal(before, contents(filepath.Dir(top))) || disk.Exists(folder) {
				t.Error("the project was changed, or the copy stays")
			}
		})
	}
}

func TestAFileThatComesBackIsNewerThanWhatWasBuilt(t *testing.T) {
	root := t.TempDir()
	sh(t, root, "git init -q; put a new; touch -t 200001010000 a")
	aside, err := Open(t.Context(), root, t.TempDir())
	must(t, err)
	defer aside.Close()
	must(t, aside.Lay(t.Context(), map[string]File{"a": {"old\n", 0o644}}))
	sh(t, aside.Dir, "put target/CACHEDIR.TAG; put stray; mkdir locked; put locked/a; chmod 500 locked")
	must(t, aside.Lay(t.Context(), nil))
	sh(t, aside.Dir, `grep new a; test -z "$(find target/CACHEDIR.TAG -newer a)"; test ! -e stray; test ! -e locked`)
}

func TestPackagesThatOutgrowTheBoundsEndTheCopy(t *testing.T) {
	root := t.TempDir()
	sh(t, root, "git init -q; put .gitignore node_modules; put node_modules/a/data")
	aside, err := Open(t.Context(), root, t.TempDir())
	must(t, err)
	defer aside.Close()
	for _, size := range []int64{1, maxBytes + 1, maxBytes + 1, 1} {
		must(t, os.Truncate(filepath.Join(root, "node_modules/a/data"), size))
		err := aside.Lay(t.Context(), nil)
		if fits := size == 1; errors.Is(err, errPackagesTooLarge) == fits || disk.Exists(aside.Top) != fits {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestRelocateTakesWholePaths(t *testing.T) {
	c := Fork{Top: "/app/.cache/app"}
	c.addAliases("/app")
	const text = "cd /app && cc -I/app/h '/app' /apple /srv/app /app.old /app/.cache/app"
	want := strings.ReplaceAll("cd @ && cc -I@/h '@' /apple /srv/app /app.old @", "@", c.Top)
	if got := c.Relocate(text); got != want {
		t.Error(got)
	}
}

func TestRelocateTakesPathsFromHome(t *testing.T) {
	t.Setenv("HOME", "/home/a b")
	const text = `~/app "$HOME/app/x" ${HOME}/app "$HOME"/app $(HOME)/app $$HOME/app ~/apple ~/bin`
	for _, c := range []struct{ top, prefix, to, want string }{
		{"/home/a b/app", "", "/home/a b/c",
			`~/c "$HOME/c/x" ${HOME}/c "$HOME"/c $(HOME)/c $$HOME/c ~/apple ~/bin`},
		{"/home/a b/app", "", "/c", `/c "/c/x" /c /c /c /c ~/apple ~/bin`},
		{"/home/a b", "app/", "/c", `/c/app "/c/app/x" /c/app /c/app /c/app /c/app ~/apple ~/bin`},
		{"/home/a b/app", "", "/c d", text},
		{"/app", "", "/c", text},
	} {
		aside := Fork{Top: c.to, Dir: filepath.Join(c.to, c.prefix), prefix: c.prefix}
		aside.addAliases(c.top)
		if got := aside.Relocate(text); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestAPackageThatKeepsItsSizeAndTimeIsNotTakenForTheSame(t *testing.T) {
	const install = "sleep 0.02; put node_modules/a/version $V; touch -t 198510260815 node_modules/a/version"
	root, folder := t.TempDir(), t.TempDir()
	sh(t, root, "git init -q; put .gitignore node_modules; git add .; git commit -qm one")
	var aside *Copy
	worktree, err := At(root, filepath.Join(folder, "worktree"))
	must(t, err)
	use := func(want string) {
		t.Helper()
		aside, err = Open(t.Context(), root, folder)
		must(t, err)
		defer aside.Close()
		spares := filepath.Join(folder, "spares")
		worktree.Spare(spares)
		must(t, errors.Join(aside.Lay(t.Context(), nil), worktree.Remove(), worktree.Add("--detach"),
			worktree.Fill(t.Context(), false, spares), worktree.Seal()))
		sh(t, aside.Dir, "grep "+want+" node_modules/a/version")
		sh(t, worktree.Dir, "grep "+want+" node_modules/a/version")
	}
	for _, version := range []string{"1", "2"} {
		sh(t, root, install, "V="+version)
		use(version)
	}
	sh(t, aside.Dir, install, "V=3")
	sh(t, worktree.Dir, install, "V=3")
	use("2")
}
