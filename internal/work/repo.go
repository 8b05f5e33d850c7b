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
	// user runs git as the user would.
	user git.Command
}

func (r *Repo) git(args ...string) (string, error) { return r.user.Run(args...) }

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
	r.user = git.In(r.top).ForManyCalls()
	if r.prefix != "" {
		if _, err := r.git("check-ignore", "-q", "./"+strings.TrimSuffix(r.prefix, "/")); err == nil {
			return nil, fmt.Errorf("%w (the repository at %s ignores this folder)", ErrNoRepo, r.top)
		}
	}
	r.store = storeOf(r.commonDir, r.worktree(), r.prefix)
	return r, nil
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

// onDisk returns where a root-relative path is.
func (r *Repo) onDisk(path string) string { return filepath.Join(r.top, r.prefix, path) }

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

func (r *Repo) differences(from, to string) ([]difference, error) {
	if from == to {
		return nil, nil
	}
	fields, err := r.withStore().List("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--end-of-options",
		from, to, "--")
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

func (r *Repo) emptyTree() (string, error) { return r.withStore().Run("mktree") }

// committedTree names the project's part of a commit, which is empty in a new repository.
func (r *Repo) committedTree(commit string) (string, error) {
	if commit == "" {
		return r.emptyTree()
	}
	return r.rootOf(commit)
}

// rootOf returns the project root's part of a whole work tree.
func (r *Repo) rootOf(tree string) (string, error) {
	if r.prefix == "" {
		return tree, nil
	}
	out, err := r.withStore().Run("ls-tree", "-d", "-z", tree, "--", ":(literal)"+strings.TrimSuffix(r.prefix, "/"))
	if fields := strings.Fields(out); len(fields) > 2 {
		return fields[2], nil
	} else if err != nil {
		return "", err
	}
	return r.emptyTree()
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

func inStateFolder(path string) bool { return strings.Contains("/"+path, "/"+stateFolder+"/") }

func prefixed(prefix string, items []string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = prefix + item
	}
	return out
}
