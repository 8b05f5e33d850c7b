//go:build unix

package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/disk"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

const (
	smallRepo  = "git init -q -b main --template=; git config user.useConfigOnly true\necho a >a; mkdir d; echo b >d/b; commit first\n"
	conflicted = "git checkout -qb other; echo 1 >a; commit; git checkout -q main; echo 2 >a; commit; git merge other || true\n"
	submodule  = "git init -q sub; (cd sub; echo s >s; commit); commit\n"
)

// sh runs a script in dir. Only the script has an identity, so the code under test has none.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "commit() { git add -A; git commit -qm \"${1:-work}\"; }\n"+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), Command{}.AsUs().Env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func newRepo(t *testing.T, script string) Command {
	t.Helper()
	dir := filepath.Join(disk.RealPath(t.TempDir()), "my проект")
	must(t, os.Mkdir(dir, 0o700))
	sh(t, dir, smallRepo+script)
	return In(dir)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestOpen(t *testing.T) {
	top := newRepo(t, "git worktree add -q linked; ln -s d link").Dir
	for folder, want := range map[string][3]string{
		".":        {"", "", ".git"},
		"d":        {"", "d/", ".git"},
		"link":     {"", "d/", ".git"},
		"linked/d": {"linked", "d/", ".git/worktrees/linked"},
	} {
		r, err := Open(filepath.Join(top, folder))
		must(t, err)
		expect(t, [4]string{r.Dir, r.Prefix, r.GitDir, r.CommonDir},
			[4]string{filepath.Join(top, want[0]), want[1], filepath.Join(top, want[2]), filepath.Join(top, ".git")})
	}
	must(t, os.Mkdir(filepath.Join(top, "two\nlines"), 0o700))
	for _, folder := range []string{"two\nlines", "missing", ".git"} {
		if r, err := Open(filepath.Join(top, folder)); err == nil {
			t.Errorf("%q: got %+v", folder, r)
		}
	}
}

func describe(s Status) string {
	var lines []string
	for _, file := range s.Files {
		line := fmt.Sprintf("%c %s", file.Kind, file.Path)
		if file.Staged {
			line += fmt.Sprintf(" staged %.6s>%.6s", file.InHead, file.InIndex)
		}
		if file.Edited {
			line += " edited " + file.OnDisk
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "|")
}

func TestStatus(t *testing.T) {
	for _, c := range []struct{ name, script, from, want string }{
		{"clean", "", "", ""},
		{"edited and removed", "echo x >a; rm d/b", "", "1 a edited 100644|1 d/b edited 000000"},
		{"staged, then edited", "chmod +x a; git add a; echo x >a", "", "1 a staged 100644>100755 edited 100755"},
		{"renamed", "git mv a z", "", "1 a staged 100644>000000|1 z staged 000000>100644"},
		{"out of the index alone", "git rm -q --cached a", "", "1 a staged 100644>000000|? a"},
		{"odd untracked names", "touch ' x  y ' '# branch.oid 1' 'l\nb' 'é\"'", "", "?  x  y |? # branch.oid 1|? l\nb|? é\""},
		{"odd tracked names", "touch ' x  y '; commit; echo x >' x  y '", "", "1  x  y  edited 100644"},
		{"a conflict", conflicted, "", "u a edited 100644"},
		{"ignored", "echo out >.gitignore; commit; mkdir out; touch out/x", "", "! out/"},
		{"a repository of its own", "git init -q inner; mkdir new; touch new/x", "", "? inner/|? new/x"},
		{"a submodule", submodule + "echo x >sub/s", "", "1 sub edited 160000"},
		{"from a subfolder", "echo x >a; touch d/new", "d", "1 a edited 100644|? d/new"},
		{"the user's settings", "echo x >a; git stash -q; touch new; git config status.showUntrackedFiles no; git config status.showStash true", "", "? new"},
	} {
		t.Run(c.name, func(t *testing.T) {
			top := newRepo(t, c.script).Dir
			s, err := In(filepath.Join(top, c.from)).Status("--ignored=matching")
			must(t, err)
			expect(t, describe(s), c.want)
			expect(t, s.Head+" "+s.Branch, sh(t, top, "git rev-parse HEAD")+" main")
		})
	}
}

func TestStatusWithoutABranchOrACommit(t *testing.T) {
	s, err := newRepo(t, "git checkout -q --detach").Status()
	must(t, err)
	expect(t, s.Branch, "")
	s, err = newRepo(t, "git checkout -q --orphan new").Status()
	must(t, err)
	expect(t, s.Head+"|"+s.Branch, "|new")
}

func TestUncommittedLooksIntoASubmoduleThatIsSetToBeIgnored(t *testing.T) {
	kinds, err := newRepo(t, submodule+"git config diff.ignoreSubmodules all; touch sub/new").Uncommitted()
	must(t, err)
	expect(t, kinds["sub"], Modified)
}

func TestCommandsOnPathsTouchNoOthers(t *testing.T) {
	const other = "1 a staged 100644>100644"
	for name, c := range map[string]struct {
		act  func(Command, string, []string) error
		want string
	}{
		"reset":   {Command.ResetPaths, "1 * edited 100644|" + other},
		"restore": {Command.RestorePaths, other},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, "touch '*'; commit; echo x >'*'; echo x >a; git add -A").AsUs()
			must(t, c.act(repo, "HEAD", nil))
			must(t, c.act(repo, "HEAD", []string{"*"}))
			s, err := repo.Status()
			must(t, err)
			expect(t, describe(s), c.want)
		})
	}
}

func TestWhoseNameIsOnACommit(t *testing.T) {
	for script, want := range map[string]string{
		"": OwnEmail,
		"git config committer.name U; git config committer.email u@example.com": OwnEmail,
		"git config user.name U; git config user.email u@example.com":           "u@example.com",
	} {
		repo := newRepo(t, script)
		commit, err := repo.CommitTree("HEAD^{tree}", "-subject\n\nbody", "HEAD")
		must(t, err)
		expect(t, sh(t, repo.Dir, "git show -s --format='%ae %ce %s %b' "+commit), want+" "+want+" -subject body")
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, beforeBase, onTip, onHead, want string }{
		{"no change", "", "git commit -q --allow-empty -m empty", "", "first: a d/b"},
		{"a fast-forward", "", "touch t; commit tip", "", "tip: a d/b t"},
		{"both sides", "", "touch t; commit tip", "touch h; commit", "Merge item: a d/b h t"},
		{"without the work before base", "touch other; commit", "touch t; commit tip", "touch h; commit", "tip: a d/b h t"},
		{"a conflict", "", "echo 1 >a; echo 1 >'x y'; commit", "echo 2 >a; echo 2 >'x y'; commit", "conflict: a|x y"},
		{"an edit and a removal", "", "echo 1 >a; commit", "rm a; commit", "conflict: a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			repo := newRepo(t, strings.Join([]string{"git checkout -qb tip", c.beforeBase, "git tag base", c.onTip, "git checkout -q main", c.onHead}, "\n"))
			ids := strings.Fields(sh(t, repo.Dir, "git rev-parse main base tip"))
			commit, err := repo.AsUs().Merge(ids[0], ids[1], ids[2], "item")
			if conflict, ok := errors.AsType[Conflict](err); ok {
				expect(t, "conflict: "+strings.Join(conflict, "|"), c.want)
			} else {
				must(t, err)
				expect(t, sh(t, repo.Dir, "echo $(git show -s --format=%s: "+commit+"; git ls-tree -r --name-only "+commit+")"), c.want)
				expect(t, repo.Contains(commit, ids[0]), true)
			}
			expect(t, sh(t, repo.Dir, "git status --porcelain; git rev-parse HEAD"), ids[0])
		})
	}
}

func TestTheEnvironmentCannotRedirectGit(t *testing.T) {
	other := newRepo(t, "touch elsewhere; commit").Dir
	before := sh(t, other, "find . -type f -exec cksum {} +")
	for name, value := range map[string]string{
		"GIT_DIR": other + "/.git", "GIT_WORK_TREE": other, "GIT_INDEX_FILE": other + "/.git/index", "GIT_COMMON_DIR": other + "/.git",
		"GIT_OBJECT_DIRECTORY": other + "/.git/objects", "GIT_LITERAL_PATHSPECS": "1",
	} {
		t.Run(name, func(t *testing.T) {
			top := newRepo(t, "echo new >new").Dir
			t.Setenv(name, value)
			repo, err := Open(top)
			must(t, err)
			expect(t, repo.CommonDir, filepath.Join(top, ".git"))
			must(t, repo.OnPaths([]string{"new"}, "add"))
			files, err := repo.Files()
			must(t, err)
			slices.Sort(files)
			expect(t, strings.Join(files, " "), "a d/b new")
		})
	}
	expect(t, sh(t, other, "find . -type f -exec cksum {} +"), before)
}

func TestNoHookRuns(t *testing.T) {
	repo := newRepo(t, "mkdir .git/hooks; printf '#!/bin/sh\\nexit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/*; echo x >a")
	must(t, repo.AsUs().Do("commit", "-qam", "work"))
}

func TestNoIsToldFromAFailure(t *testing.T) {
	repo := newRepo(t, "git config alias.slow '!sleep 3'")
	_, err := repo.Resolve("HEAD:missing")
	expect(t, SaidNo(err), true)
	expect(t, SaidNo(nil), false)

	hurried := repo
	hurried.Timeout = 50 * time.Millisecond
	for name, err := range map[string]error{
		"an error":  repo.Do("cat-file", "-p", "missing"),
		"no start":  In(filepath.Join(repo.Dir, "missing")).Do("status"),
		"a timeout": hurried.Do("slow"),
	} {
		if err == nil || SaidNo(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyTheNamedLocksAreCleared(t *testing.T) {
	defer func(was time.Duration) { lockPatience = was }(lockPatience)
	lockPatience = 50 * time.Millisecond
	repo := newRepo(t, "git worktree add -q linked; cd .git; touch index.lock worktrees/linked/index.lock refs/heads/main.lock refs/heads/linked.lock")
	In(filepath.Join(repo.Dir, "linked")).ClearTreeLocks()
	expect(t, sh(t, repo.Dir, "find .git -name '*.lock' | sort"), ".git/index.lock\n.git/refs/heads/main.lock")
	repo.ClearLocks("refs/heads/main")
	expect(t, sh(t, repo.Dir, "find .git -name '*.lock'"), ".git/index.lock")
}
