// Package work saves a project's files, compares and restores them. A checkpoint is a snapshot of the project
// root, which may lie below the top of the work tree, and a record of where git and the loop stood.
// Both are in a folder of our own, which no ref leads to, so no push can publish them.
package work

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// Errors that callers tell apart.
var (
	ErrNoRepo        = errors.New("not in a git repository")
	ErrNotFound      = errors.New("no such checkpoint")
	ErrBranchChanged = errors.New("the branch has changed since the checkpoint")
	ErrOthersCommits = errors.New("it would revert commits that came from someone else")
)

const stateFolder = ".loophaus"

// Repo is a project root inside a git work tree.
type Repo struct {
	top string
	// prefix leads from top to the project root. It is empty, or ends with a slash.
	prefix string
	// gitDir is this work tree's own, and commonDir the one that all work trees share.
	gitDir, commonDir string
	store             store
	// user runs git as the user would. It knows the hooks that were configured when it first had to keep one off.
	user git.Command
	// answers has what git has said of trees. A judgement asks the same several times, and a tree never changes.
	answers *sync.Map
}

// worktree is the name of a linked work tree, and empty for the main one.
func (r *Repo) worktree() string {
	if disk.Same(r.gitDir, r.commonDir) {
		return ""
	}
	return filepath.Base(r.gitDir)
}

// isLoopsOwn reports whether a work tree's name is one that `run --worktree` gives.
func isLoopsOwn(worktree string) bool { return strings.HasPrefix(worktree, "ralph-") }

// Open finds the repository of root. The error is ErrNoRepo if git is missing, or does not cover root.
func Open(root string) (*Repo, error) {
	found, err := git.Open(root)
	if err != nil {
		return nil, cmp.Or(git.Distrusted(err), fmt.Errorf("%w (%w)", ErrNoRepo, err))
	}
	r := &Repo{top: found.Dir, prefix: found.Prefix, gitDir: found.GitDir, commonDir: found.CommonDir}
	r = r.Anew()
	if r.prefix != "" {
		if _, err := r.user.Run("check-ignore", "-q", "./"+strings.TrimSuffix(r.prefix, "/")); err == nil {
			return nil, fmt.Errorf("%w (the repository at %s ignores this folder)", ErrNoRepo, r.top)
		}
	}
	r.store = storeOf(r.commonDir, r.worktree(), r.prefix)
	return r, nil
}

// Distrusted returns an error of Open's if it is for a repository that git will not work in, and otherwise nil.
func Distrusted(err error) error { return git.Distrusted(err) }

// Anew returns the repository as if it had just been opened: it remembers no answer of git's.
func (r Repo) Anew() *Repo {
	r.user, r.answers = git.In(r.top).ForManyCalls(), &sync.Map{}
	return &r
}

// OfRemoved returns the checkpoints of a linked work tree that is gone, for reading alone.
func (r Repo) OfRemoved(worktree string) *Repo { return r.Of(worktree, r.prefix) }

// Of returns the checkpoints of another project in the repository.
func (r Repo) Of(worktree, prefix string) *Repo {
	r.store = storeOf(r.commonDir, worktree, prefix)
	return &r
}

// Records is the folder that has each checkpoint's record, as LOOP/NAME.
func (r *Repo) Records() string { return r.store.path("loops") }

// entry is a file's mode and object id, as git prints them: "100644 e69de29...". An absent file has only zeros.
type entry string

func (e entry) absent() bool    { return strings.HasPrefix(string(e), "000000") }
func (e entry) submodule() bool { return strings.HasPrefix(string(e), "160000") }
func (e entry) id() string      { return string(e[len("100644 "):]) }

// difference is one path whose entry differs between two trees.
type difference struct {
	path     string
	from, to entry
}

func (d difference) change() loop.Change {
	switch {
	case d.from.absent():
		return loop.Change{Path: d.path, Kind: "added"}
	case d.to.absent():
		return loop.Change{Path: d.path, Kind: "deleted"}
	}
	return loop.Change{Path: d.path, Kind: "modified"}
}

// once gives the answer that a question has had, or else asks it. The question must name objects by their ids.
func once[T any](r *Repo, question string, ask func() (T, error)) (T, error) {
	key := [2]string{string(r.store), question}
	if known, asked := r.answers.Load(key); asked {
		return known.(T), nil
	}
	answer, err := ask()
	if err == nil {
		r.answers.Store(key, answer)
	}
	return answer, err
}

// differences compares two trees or commits, by their ids.
func (r *Repo) differences(from, to string) ([]difference, error) {
	if from == to {
		return nil, nil
	}
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--end-of-options", from, to, "--"}
	fields, err := once(r, from+" "+to, func() ([]string, error) { return r.withStore().List(args...) })
	var list []difference
	for ; len(fields) >= 2; fields = fields[2:] {
		if f := strings.Fields(strings.TrimPrefix(fields[0], ":")); len(f) >= 4 {
			list = append(list, difference{fields[1], entry(f[0] + " " + f[2]), entry(f[1] + " " + f[3])})
		}
	}
	return list, err
}

// Diff lists the files that differ between two checkpoints' trees.
func (r *Repo) Diff(fromTree, toTree string) ([]loop.Change, error) {
	list, err := r.differences(fromTree, toTree)
	var changes []loop.Change
	for _, d := range list {
		changes = append(changes, d.change())
	}
	return changes, err
}

// rootOf returns the project's part of a commit or of a whole work tree. The commit is empty in a new repository.
func (r *Repo) rootOf(tree string) (string, error) {
	if r.prefix == "" || tree == "" {
		return r.orNothing(tree), nil
	}
	out, err := r.withStore().Run("ls-tree", "-d", "-z", tree, "--", ":(literal)"+strings.TrimSuffix(r.prefix, "/"))
	if fields := strings.Fields(out); len(fields) > 2 {
		return fields[2], nil
	}
	return r.orNothing(""), err
}

// entries returns every file of a tree.
func (r *Repo) entries(tree string) (map[string]entry, error) {
	lines, err := r.withStore().List("ls-tree", "-r", "-z", "--full-tree", tree)
	entries := make(map[string]entry, len(lines))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		entries[name] = entry(about[:len("100644 ")] + about[strings.LastIndexByte(about, ' ')+1:])
	}
	return entries, err
}

func (r *Repo) changedPaths(from, to string) ([]string, error) {
	changes, err := r.Diff(from, to)
	return loop.Paths(changes), err
}
