package work

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// CheckedOutIn is the work tree that is on a branch, or empty.
func (r *Repo) CheckedOutIn(branch string) string {
	trees, _ := r.user.Lines("worktree", "list", "--porcelain")
	if i := slices.Index(trees, "branch refs/heads/"+branch); i >= 2 {
		return strings.TrimPrefix(trees[i-2], "worktree ")
	}
	return ""
}

// HasWorktree reports whether a folder is the top of one of the repository's.
func (r *Repo) HasWorktree(top string) bool {
	trees, _ := r.user.Lines("worktree", "list", "--porcelain")
	return slices.Contains(trees, "worktree "+filepath.ToSlash(top))
}

// Relink tells the work trees where their repository is, after a move.
func (r *Repo) Relink() error { return r.user.Do("worktree", "repair") }

// Detach leaves the branch, and stays at its commit.
func (r *Repo) Detach(commit string) error {
	return r.user.Do("update-ref", "--no-deref", "HEAD", commit)
}

// Attach undoes a Detach at a commit, with what has been committed meanwhile in either place.
func (r *Repo) Attach(branch, leftAt string) (err error) {
	ref := "refs/heads/" + branch
	head, _ := r.user.Resolve("HEAD")
	switch tip, _ := r.user.Resolve(ref); {
	case tip == "" || head != leftAt && r.user.Contains(head, tip):
		err = r.user.Do("update-ref", ref, head, tip)
	case head != leftAt && !r.user.Contains(tip, head):
		err = errors.New("each has commits that the other lacks")
	case head != tip:
		err = r.user.Do("checkout", "-q", "--detach", tip)
	}
	if err != nil {
		return err
	}
	return r.user.Do("symbolic-ref", "HEAD", ref)
}
