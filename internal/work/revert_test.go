//go:build unix

package work

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

// lfs stands in for Git LFS, with a filter that loses nothing.
const lfs = `mkdir .git/lfs; git config filter.lfs.clean 'tr A-Z a-z'; git config filter.lfs.smudge 'tr a-z A-Z'
	echo '*.bin filter=lfs' >.gitattributes; echo OLD >d/old.bin; commit
`

func TestRestoreAndUndoAreExact(t *testing.T) {
	const strip = "git config filter.strip.clean 'sed /^OUTPUT/d'; echo '*.nb filter=strip' >.gitattributes\n"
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
		{"a clean filter", smallRepo + strip + "printf 'cell\\nOUTPUT\\n' | tee old.nb >new.nb; git add old.nb; git commit -qm x", "", "echo x >>old.nb; echo OUTPUT 2 >>new.nb", false},
		{"what only a filter drops", smallRepo + strip + "echo OUTPUT 1 >old.nb; commit", "", "echo OUTPUT 2 >old.nb; git add old.nb", false},
		{"autocrlf", smallRepo + `git config core.autocrlf true; echo s >s; printf 'w\r\n' >w; git add w; git commit -qm w`, "", "echo x | tee -a a s >>w", false},
		{"text=auto", smallRepo + `echo '* text=auto' >.gitattributes; printf 'a\r\nb\n' >mixed; commit; printf 'a\r\n' >new`, "", "rm mixed new", false},
		{"modes", smallRepo + "echo k >key; chmod 600 key a; chmod 751 b; chmod 700 d", "", "rm -r key a d; chmod 644 b; echo n >n; chmod 400 n", false},
		{"assume-unchanged", smallRepo + "echo mine >a; git update-index --assume-unchanged a b", "", "echo x >a; rm b", false},
		{"skip-worktree", smallRepo + "echo mine >a; git update-index --skip-worktree a", "", "echo x >a", false},
		{"a name that is not UTF-8", smallRepo, "", `f=$(printf 'caf\351'); echo x >$f 2>/dev/null && chmod 600 $f || echo x >a`, false},
		{"work that git has collected", ownWork + "git add -A; git write-tree; git reset -q", "", "echo x >a; rm untracked; git gc -q --prune=now", false},
		{"ident", emptyRepo + `echo '* ident' >.gitattributes; echo '$Id: mine $' >a; commit`, "", "echo x >a", false},
		{"another encoding", emptyRepo + `echo 'a working-tree-encoding=UTF-16LE' >.gitattributes; printf 'a\0' >a; commit`, "", `printf 'x\0' >a`, false},
		{"LFS", smallRepo + lfs + "chmod 600 d/old.bin; echo NEW >new.bin", "", "rm .gitattributes d/old.bin new.bin", false},
		{"a colon in the repository's path", emptyRepo + "mkdir a:b; cd a:b;" + smallRepo, "a:b", "rm a", false},
		{"line ends", emptyRepo + `echo '* text eol=crlf' >.gitattributes; printf 'a\r\n' >a; commit`, "", `printf 'x\r\n' >a`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := filepath.Join(newRepo(t, c.script), c.root)
			state := func() string { return onDisk(t, root) + sh(t, root, "git ls-files -s; git status --porcelain") }
			before := state()
			r, _ := save(t, root, "L", "0")
			sh(t, root, c.pass)
			after, head := state(), sh(t, root, "git rev-parse HEAD")

			done, err := restore(r, "0")
			must(t, err)
			equal(t, "restored", state(), before)
			equal(t, "made a revert commit", done.Revert != "", c.reverts)
			if c.reverts {
				equal(t, "history", sh(t, root, "git rev-parse HEAD HEAD^"), done.Revert+"\n"+head)
			}
			undone, err := restore(r, done.Undo)
			must(t, err)
			equal(t, "undone", state(), after)
			equal(t, "names", done.Undo+" "+undone.Undo, "undo-1 undo-2")
		})
	}
}

func TestAFileOutlastsTheCommitThatHadIt(t *testing.T) {
	root := newRepo(t, smallRepo+"echo mine >a; touch -t 200001010000 a; commit")
	save(t, root, "L", "0")
	sh(t, root, "git reset -q HEAD~")
	r, _ := save(t, root, "L", "1")
	sh(t, root, "echo x >a; rm .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now")
	_, err := restore(r, "1")
	must(t, err)
	equal(t, "the file", sh(t, root, "cat a"), "mine")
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
			r, _ := save(t, root, "L", "0")
			sh(t, root, "echo bad >a\n"+c.pass)
			_, err := restore(r, "0", "./progress.txt")
			must(t, err)
			equal(t, c.probe, sh(t, root, c.probe), c.want)
			equal(t, "the edited file", sh(t, root, "cat a"), "a")
		})
	}
}

func TestRestoreReportsChanges(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, _ := save(t, root, "L", "0")
	sh(t, root, "echo x >a; rm b; mkdir n; touch n/new")
	done, err := restore(r, "0")
	must(t, err)
	equal(t, "changes", done.Changes, "[{a modified} {b added} {n/new deleted}]")
	equal(t, "folders", sh(t, root, "echo */"), "d/")
}

func TestRestoreToHeadPastARevert(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, good := save(t, root, "L", "0")
	for range 2 {
		sh(t, root, "echo bad >a; echo tried >>progress.txt; commit")
		target, err := r.FindGood(loop.State{ID: "L", Progress: loop.Progress{Good: good}})
		must(t, err)
		done, err := r.Revert(Checkpoint{Loop: "L"}, Span{Since: target, Keep: []string{"progress.txt"}})
		must(t, err)
		good.Head = done.Revert
	}
	equal(t, "files", sh(t, root, "cat a progress.txt; git status -s"), "a\ntried\ntried")
}

func TestRestoreRefusesAnotherBranch(t *testing.T) {
	for _, pass := range []string{"git checkout -q side", "git checkout -q --detach", "! git merge side", "! git rebase side"} {
		root := newRepo(t, conflict)
		r, _ := save(t, root, "L", "0")
		sh(t, root, pass)
		before := onDisk(t, root)
		_, err := restore(r, "0")
		equal(t, pass, errors.Is(err, ErrBranchChanged) || errors.Is(err, errUnderWay), true)
		equal(t, "files", onDisk(t, root), before)
	}
}

// churn goes back and forth between two checkpoints until it is killed.
func churn(root string) {
	r, err := Open(root)
	fmt.Println("ready")
	for i := 0; err == nil; i++ {
		_, err = restore(r, fmt.Sprint(i%2))
	}
	panic(err)
}

func TestKillsLeaveNothingToCleanUp(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, _ := save(t, root, "L", "0")
	before := onDisk(t, root)
	sh(t, root, "echo x >a; touch new; commit")
	save(t, root, "L", "1")
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), "CHECKPOINT_CHURN="+root), &syscall.SysProcAttr{Setpgid: true}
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
		_, err = restore(r, "0")
		must(t, err)
		equal(t, "files", onDisk(t, root), before)
		equal(t, "git status", sh(t, root, "git add -A; git status -s"), "")
	}
	equal(t, "scratch folders", sh(t, r.store.path("scratch"), "ls"), "")
}

func TestRestoreSaysWhatItCannot(t *testing.T) {
	const submodule = "git init -q s; cd s; touch x; commit; echo 2 >x; commit; cd ..; commit\n"
	for _, c := range [][3]string{
		{submodule, "cd s; git checkout -q HEAD~", "s (a submodule)"},
		{submodule, "echo 3 >s/x", "s (a submodule)"},
		{"echo o >.gitignore; touch o", "mv o moved", "o (it is gone, and ignored files are not saved)"},
		{"echo 1 >.env", "echo 2 >.env; touch -t 209901010000 .env", ".env (it has changed, and secrets, large files and other repositories are not saved)"},
		{"echo 1 >big", bigFile, "big (an ignored or unsaved file is in its place)"},
	} {
		root := newRepo(t, smallRepo+c[0])
		r, _ := save(t, root, "L", "0")
		sh(t, root, c[1])
		done, err := restore(r, "0")
		must(t, err)
		equal(t, c[1], done.NotRestored(), c[2])
	}
}

func TestRestoreRevertsOnlyThePassesOwnCommits(t *testing.T) {
	const mate = smallRepo + `git config user.name me; git config user.email me@example.com
		git clone -q . ../mate; git remote add origin ../mate; (cd ../mate; echo m >m; commit theirs); git fetch -q
		git checkout -qb earlier; echo e >e; commit theirs; git checkout -q main` + "\n"
	for pass, refused := range map[string]bool{
		"git pull -q --ff-only origin main":                                                            true,
		"echo x >a; commit; git pull -q --rebase origin main":                                          true,
		"echo x >a; commit; git pull -q --no-rebase --no-edit origin main":                             true,
		"git reset -q --hard origin/main; echo x >a; commit":                                           true,
		"git merge -q earlier":                                                                         true,
		"echo x >a; git commit -qam theirs --author 'Mate <m@example.com>'":                            true,
		"echo x >a; commit; git push -q origin main:pushed":                                            false,
		"git checkout -qb try; echo x >a; commit; git checkout -q main; git merge -q --no-ff -m m try": false,
		"echo x >a; commit; echo y >a; commit; git rebase -qf HEAD~2":                                  false,
	} {
		root := newRepo(t, mate)
		r, _ := save(t, root, "L", "0")
		sh(t, root, pass)
		before := onDisk(t, root)
		_, err := restore(r, "0")
		equal(t, pass, errors.Is(err, ErrOthersCommits) && strings.Contains(err.Error(), "theirs"), refused)
		equal(t, pass+" left the files", onDisk(t, root) == before, refused)
	}
}

func TestUndoLeavesLaterWork(t *testing.T) {
	root := newRepo(t, smallRepo)
	r, _ := save(t, root, "L", "0")
	sh(t, root, "echo x >a; echo chapter >book; commit")
	first, err := restore(r, "0")
	must(t, err)
	sh(t, root, "git checkout -qb later; echo later >b; commit; git reflog expire --expire=now --all; git gc -q --prune=now; git clean -qfdx")
	undo, err := r.Find("M", first.Undo)
	must(t, err)
	done, err := r.Revert(Checkpoint{Loop: "M"}, Span{Since: undo})
	must(t, err)
	equal(t, "files", sh(t, root, "cat a b book"), "x\nlater\nchapter")
	equal(t, "result", []any{done.Undo, done.Partial, done.Revert}, []any{"undo-2", true, ""})
}
