//go:build unix

package work

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	bigFile  = "dd if=/dev/zero of=big bs=1 count=0 seek=11000000 2>/dev/null\n"
	conflict = smallRepo + "git checkout -qb side; echo side >a; commit; git checkout -q main; echo main >a; commit\n"
)

func TestSaveHolds(t *testing.T) {
	for _, c := range []struct{ name, script, root, want string }{
		{"uncommitted work", smallRepo + "echo n >new; rm b; echo s >staged; git add staged", "", "a d/c new staged"},
		{"no commit", emptyRepo + "echo a >a", "", "a"},
		{"nothing at all", emptyRepo, "", ""},
		{"no secrets or large files", smallRepo + bigFile + "echo o >.gitignore; touch o .env d/.env.local", "", ".gitignore a b d/c"},
		{"tracked files of those kinds", emptyRepo + bigFile + "touch .env o; commit; echo o >.gitignore; echo x >o", "", ".env .gitignore big o"},
		{"never our folder", emptyRepo + "mkdir -p .loophaus d/.loophaus; touch a .loophaus/s d/.loophaus/s; commit; touch .loophaus/t", "", "a"},
		{"a subfolder", smallRepo + "touch d/new outside", "d", "c new"},
		{"a subfolder with an odd name", smallRepo + "mkdir '[d]'; touch '[d]/x' d/y", "[d]", "x"},
		{"an empty subfolder", smallRepo + "mkdir e", "e", ""},
		{"a linked worktree", smallRepo + "git worktree add -q w; touch w/new", "w", "a b d/c new"},
		{"mid-rebase", conflict + "! git rebase side", "", "a b d/c"},
		{"a conflict outside the root", conflict + "! git merge side", "d", "c"},
		{"a nested repository", smallRepo + "git init -q n; touch n/x", "", "a b d/c"},
		{"a submodule", smallRepo + "git init -q s; cd s; touch x; commit; cd ..; commit; cd s; touch y; commit", "", "a b d/c s"},
		{"a split index", smallRepo + "git update-index --split-index; touch new", "", "a b d/c new"},
		{"a sparse checkout", smallRepo + "git sparse-checkout set --sparse-index e; touch new", "", "a b d/c new"},
		{"intent to add", smallRepo + "touch new; git add -N new", "", "a b d/c new"},
		{"a folder turned symlink", smallRepo + "mv d e; ln -s e d", "", "a b d e/c"},
		{"a file turned folder", smallRepo + "rm a; mkdir a; touch a/x", "", "a/x b d/c"},
		{"a file turned pipe", smallRepo + "rm a; mkfifo a", "", "b d/c"},
		{"the user's index locked", smallRepo + "touch new .git/index.lock", "", "a b d/c new"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			top := newRepo(t, c.script)
			const userState = "cksum .git/index .git/HEAD 2>&1 || true; git for-each-ref; git count-objects"
			before := sh(t, top, userState)
			r, first := save(t, filepath.Join(top, c.root), "L", "0")
			names, err := r.withStore().Lines("ls-tree", "-r", "--name-only", first.Tree)
			must(t, err)
			equal(t, "files", strings.Join(names, " "), c.want)
			_, second := save(t, filepath.Join(top, c.root), "L", "0")
			equal(t, "saved again", second, first)
			found, err := r.Find("L", "0")
			must(t, err)
			equal(t, "found", found.Checkpoint, first)
			equal(t, "the user's git state", sh(t, top, userState), before)
		})
	}
}

func TestSaveFollowsEachPass(t *testing.T) {
	root := newRepo(t, smallRepo)
	_, last := save(t, root, "L", "0")
	for i, pass := range [][2]string{
		{"echo 1 >a; echo 1 >new; echo 1 >big", "[{a modified} {big added} {new added}]"},
		{"echo 2 >new", "[{new modified}]"},
		{"echo a >a", "[{a modified}]"},
		{"touch -t 200001010000 a; git status; echo z >a", "[{a modified}]"},
		{bigFile, "[{big deleted}]"},
		{"echo new >.gitignore", "[{.gitignore added} {new deleted}]"},
		{"rm big; commit", "[]"},
		{"rm b", "[{b deleted}]"},
		{"echo b >b; touch x", "[{b added} {x added}]"},
		{"for f in .git/ralph-loop-checkpoints/*/*-index; do test -s $f; echo junk >$f; done; touch y", "[{y added}]"},
		{"git prune", "[]"},
	} {
		sh(t, root, pass[0])
		r, now := save(t, root, "L", strconv.Itoa(i+1))
		changes, err := r.Diff(last.Tree, now.Tree)
		must(t, err)
		equal(t, pass[0], changes, pass[1])
		last = now
	}
}

func TestSaveCopiesOnlyWhatNoCommitHas(t *testing.T) {
	root := newRepo(t, smallRepo+lfs+"echo new >n")
	r, _ := save(t, root, "L", "0")
	for name, want := range map[string]bool{"a": false, "d/old.bin": false, "n": true} {
		equal(t, name, r.store.has(sh(t, root, "git hash-object --no-filters "+name)), want)
	}
}

func TestIsAt(t *testing.T) {
	for pass, want := range map[string]bool{
		"": true, "touch o": true, "echo x >a": false, "echo 2 >new": false, "rm b": false, "touch other": false,
		"touch other; commit":                              false,
		"git update-index --assume-unchanged a; echo x >a": false,
	} {
		root := newRepo(t, smallRepo+"echo o >.gitignore; echo 1 | tee new >o")
		r, _ := save(t, root, "L", "0")
		sh(t, root, pass)
		equal(t, pass, r.IsAt("L", "0"), want)
	}
}

func TestSaveRunsNoHook(t *testing.T) {
	root := newRepo(t, smallRepo+`mkdir .git/hooks; for h in reference-transaction post-index-change; do printf '#!/bin/sh\ntouch ran\n' >.git/hooks/$h; chmod +x .git/hooks/$h; done; touch new`)
	save(t, root, "L", "0")
	equal(t, "files", sh(t, root, "echo *"), "a b d new")
}

func TestOpenWithoutRepository(t *testing.T) {
	ignored := newRepo(t, emptyRepo+"mkdir p; echo p/ >.gitignore") + "/p"
	for _, root := range []string{t.TempDir(), ignored} {
		_, err := Open(root)
		equal(t, root, errors.Is(err, ErrNoRepo), true)
	}
	root := newRepo(t, emptyRepo)
	t.Setenv("PATH", "")
	_, err := Open(root)
	equal(t, "no git", errors.Is(err, ErrNoRepo), true)
}

func TestReading(t *testing.T) {
	top := newRepo(t, smallRepo+"echo new >d/c; mkdir d/.loophaus; touch d/n outside d/.loophaus/s")
	r, c := save(t, top+"/d", "L", "0")
	text, err := r.withStore().Run("cat-file", "blob", c.Tree+":c")
	must(t, err)
	equal(t, "content", text, "new")
	dirty, err := r.Dirty()
	must(t, err)
	equal(t, "dirty", dirty, "[c n]")
	for _, name := range []string{"1", "0^", "../../heads/main", ""} {
		_, err = r.Find("L", name)
		equal(t, "find "+name, errors.Is(err, ErrNotFound), true)
	}
}

func TestFingerprint(t *testing.T) {
	root := newRepo(t, "mkdir .loophaus d; echo a >a")
	last, err := Fingerprint(root, []string{"progress.txt"})
	must(t, err)
	for _, step := range []struct {
		script  string
		changes bool
	}{{"touch .loophaus/s progress.txt", false}, {"echo more >a", true}, {"touch d/n", true}, {"mv a b", true}, {"touch -t 200001010000 b", true}} {
		sh(t, root, step.script)
		now, err := Fingerprint(root, []string{"progress.txt"})
		must(t, err)
		equal(t, step.script, now != last, step.changes)
		last = now
	}
}

// BenchmarkPass times a pass that edits one file, and reports `git status` in the same repository beside it.
func BenchmarkPass(b *testing.B) {
	for _, files := range []int{1000, 50_000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			root := newRepo(b, emptyRepo)
			for i := range files {
				dir := fmt.Sprintf("%s/%d/%d", root, i/1000, i/25)
				must(b, os.MkdirAll(dir, 0o700))
				must(b, os.WriteFile(fmt.Sprintf("%s/%d.go", dir, i), []byte(strconv.Itoa(i%100)), 0o600))
			}
			sh(b, root, "sleep 1; commit")
			_, last := save(b, root, "L", "0")
			var inStatus time.Duration
			for pass := 1; b.Loop(); pass++ {
				b.StopTimer()
				must(b, os.WriteFile(root+"/0/0/0.go", fmt.Appendf(nil, "pass %d", pass), 0o600))
				began := time.Now()
				must(b, exec.Command("git", "-C", root, "status").Run())
				inStatus += time.Since(began)
				b.StartTimer()
				r, now := save(b, root, "L", strconv.Itoa(pass))
				_, err := r.Diff(last.Tree, now.Tree)
				must(b, err)
				last = now
			}
			b.ReportMetric(float64(inStatus.Nanoseconds())/float64(b.N), "git-status-ns/op")
		})
	}
}
