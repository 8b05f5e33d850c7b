//go:build unix

package checkpoint

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestRestoreAndUndoAreExact(t *testing.T) {
	const ownWork = smallRepo + "echo mine >>a; echo staged >>b; git add b; echo more >>b; echo u >untracked\n"
	for _, c := range []struct {
		name, script, root, pass string
		reverts                  bool
	}{
		{"edits", ownWork, "", "echo x >a; rm b untracked; mkdir -p n/m; touch n/m/new; chmod +x d/c", false},
		{"staging", ownWork, "", "echo x >new; git rm -q d/c; git add -A", false},
		{"a commit that takes the user's work along", ownWork, "", "echo x >new; commit; echo y >new; commit; echo z >a", true},
		{"a commit beside the user's work", ownWork, "", "echo x >d/c; git commit -qm x d/c", true},
		{"an amended commit", ownWork, "", "echo x >d/c; git commit -qam x --amend", true},
		{"the first commit", emptyRepo + "echo a >a", "", "echo x >new; commit", true},
		{"files and folders swapped", smallRepo, "", "rm -r a d; mkdir a; touch a/x d; commit", true},
		{"symlinks", smallRepo + "ln -s a link", "", "rm link; touch link; mv d e; ln -s e d", false},
		{"odd names", smallRepo, "", `touch -- -n '*' ':(x)' 'a b' "$(printf 'l\nf\tt')"; commit`, true},
		{"a subfolder", smallRepo + "echo mine >a", "d", "echo x >c; touch new; git add .; git commit -qm x", true},
		{"a linked worktree", smallRepo + "git worktree add -q w", "w", "echo x >a; commit", true},
		{"a detached HEAD", smallRepo + "git checkout -q --detach", "", "echo x >a; commit", true},
		{"a sparse checkout", smallRepo + "git sparse-checkout set e", "", "echo x >a; commit", true},
		{"a sparse index", smallRepo + "git sparse-checkout set --sparse-index e", "", "echo x >a; commit", true},
		{"a subfolder of a sparse index", smallRepo + "git sparse-checkout set --sparse-index d", "d", "echo x >c; commit", true},
		{"SHA-256", "export GIT_DEFAULT_HASH=sha256\n" + emptyRepo + "echo a >a", "", "echo x >new; commit", true},
		{"line ends", emptyRepo + `echo '* text eol=crlf' >.gitattributes; printf 'a\r\n' >a; commit`, "", `printf 'x\r\n' >a`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := filepath.Join(newRepo(t, c.script), c.root)
			state := func() string { return onDisk(t, root) + sh(t, root, "git ls-files -s; git status --porcelain") }
			before := state()
			r, start := save(t, root, "L", "0")
			sh(t, root, c.pass)
			after, head := state(), sh(t, root, "git rev-parse HEAD")

			done, err := r.Restore("L", start, nil)
			must(t, err)
			equal(t, "restored", state(), before)
			equal(t, "made a revert commit", done.Revert != "", c.reverts)
			if c.reverts {
				equal(t, "history", sh(t, root, "git rev-parse HEAD HEAD^"), done.Revert+"\n"+head)
			}
			undo, err := r.Find("L", done.Undo)
			must(t, err)
			undone, err := r.Restore("L", undo, nil)
			must(t, err)
			equal(t, "undone", state(), after)
			equal(t, "names", done.Undo+" "+undone.Undo, "undo-1 undo-2")
		})
	}
}

func TestRestoreLeavesAlone(t *testing.T) {
	for _, c := range []struct{ name, script, pass, probe, want string }{
		{"kept files", "echo 1 >progress.txt; commit", "echo 2 >progress.txt; commit", "cat progress.txt; git status -s", "2"},
		{"ignored files", "echo o >.gitignore; echo 1 >o", "echo 2 >o", "cat o", "2"},
		{"files no longer ignored", "echo o/ >.gitignore; mkdir o; echo 1 >o/x", "rm .gitignore; commit", "cat o/x; git ls-files o", "1"},
		{"a folder that ignored itself", "mkdir o; echo '*' >o/.gitignore; echo 1 >o/x", "rm o/.gitignore", "cat o/x", "1"},
		{"ignored files beside a tracked one", "echo d/ >.gitignore; echo 1 >d/o", "git rm -q d/c; commit", "cat d/c d/o", "c\n1"},
		{"files ignored since", "echo 1 >o", "echo o >.gitignore; echo 2 >o", "cat o", "2"},
		{"a secret that the pass committed", "echo 1 >.env", "commit", "cat .env; git ls-files .env", "1"},
		{"a new secret", "", "mkdir n; echo 1 >n/.env; touch n/x", "ls -A n", ".env"},
		{"a large file that shrank", bigFile, "echo 1 >big", "cat big", "1"},
		{"a file that grew large", "echo 1 >big", bigFile, "wc -c <big", "11000000"},
		{"a folder of ignored files in the way", "echo '*.o' >.gitignore", "rm b; mkdir b; echo 1 >b/x.o", "cat b/x.o", "1"},
		{"what an ignored symlink leads to", "", "rm -r d; mkdir ../out; ln -s ../out d; echo d >.gitignore", "ls ../out", ""},
		{"our own folder", "mkdir .loophaus; echo 1 >.loophaus/s; commit", "echo 2 >.loophaus/s; commit", "cat .loophaus/s", "2"},
		{"a nested repository", "", "git init -q n; echo 1 >n/x", "cat n/x", "1"},
		{"a private file's mode", "chmod 600 a", "", "ls -l a | cut -c-10", "-rw-------"},
		{"the stash", "echo s >a; git stash -q", "", "git show stash:a", "s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := newRepo(t, smallRepo+c.script)
			r, start := save(t, root, "L", "0")
			sh(t, root, "echo bad >a\n"+c.pass)
			_, err := r.Restore("L", start, []string{"./progress.txt"})
			must(t, err)
			equal(t, c.probe, sh(t, root, c.probe), c.want)
			equal(t, "the edited file", sh(t, root, "cat a"), "a")
		})
	}
}

func TestRestoreReportsChanges(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, start := save(t, root, "L", "0")
	sh(t, root, "echo x >a; rm b; mkdir n; touch n/new")
	done, err := r.Restore("L", start, nil)
	must(t, err)
	equal(t, "changes", done.Changes, "[{a modified} {b added} {n/new deleted}]")
	equal(t, "folders", sh(t, root, "echo */"), "d/")
}

func TestRestoreToHeadPastARevert(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, good := save(t, root, "L", "0")
	for range 2 {
		sh(t, root, "echo bad >a; echo tried >>progress.txt; commit")
		done, err := r.Restore("L", good, []string{"progress.txt"})
		must(t, err)
		good.Head = done.Revert
	}
	equal(t, "files", sh(t, root, "cat a progress.txt; git status -s"), "a\ntried\ntried")
}

func TestRestoreRefusesAnotherBranch(t *testing.T) {
	for _, pass := range []string{"git checkout -q side", "git checkout -q --detach", "! git merge side", "! git rebase side"} {
		root := newRepo(t, conflict)
		r, start := save(t, root, "L", "0")
		sh(t, root, pass)
		before := onDisk(t, root)
		_, err := r.Restore("L", start, nil)
		equal(t, pass, errors.Is(err, ErrBranchChanged), true)
		equal(t, "files", onDisk(t, root), before)
	}
}

// churn goes back and forth between two checkpoints until it is killed.
func churn(root string) {
	r, err := Open(root)
	fmt.Println("ready")
	for i := 0; err == nil; i++ {
		to, _ := r.Find("L", fmt.Sprint(i%2))
		_, err = r.Restore("L", to, nil)
	}
	panic(err)
}

func TestKillsLeaveNothingToCleanUp(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, start := save(t, root, "L", "0")
	before := onDisk(t, root)
	sh(t, root, "echo x >a; touch new; commit")
	save(t, root, "L", "1")
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), "CHECKPOINT_CHURN="+root), ownGroup()
		// The last git inherits this pipe too, so its end tells when that has finished.
		out, in, err := os.Pipe()
		must(t, err)
		cmd.Stdout, cmd.ExtraFiles = in, []*os.File{in}
		must(t, errors.Join(cmd.Start(), in.Close()))
		_, err = bufio.NewReader(out).ReadString('\n')
		must(t, err)
		time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond)
		must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
		equal(t, "its end", cmd.Wait(), "signal: killed")
		_, err = io.ReadAll(out)
		must(t, errors.Join(err, out.Close()))

		if text := sh(t, root, "cat a"); text != "a" && text != "x" {
			t.Fatalf("a is neither old nor new: %q", text)
		}
		_, err = r.Restore("L", start, nil)
		must(t, err)
		equal(t, "files", onDisk(t, root), before)
		equal(t, "git status", sh(t, root, "git add -A; git status -s"), "")
	}
	equal(t, "scratch folders", sh(t, root, "find .git/ralph-loop -mindepth 1 -type d"), "")
}
