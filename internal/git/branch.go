package git

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// MakeBranch makes one at a commit.
func (c Command) MakeBranch(name, commit string) error {
	return c.Do("branch", "--no-track", name, commit)
}

// DropBranch deletes one that was made in vain. One that has moved from that commit is the user's, and stays.
func (c Command) DropBranch(name, commit string) {
	if commit != "" && c.Branch() != name {
		_ = c.Do("update-ref", "-d", "refs/heads/"+name, commit)
	}
}

// CheckedOutIn is the work tree that is on a branch, or empty.
func (c Command) CheckedOutIn(branch string) string {
	trees, _ := c.Lines("worktree", "list", "--porcelain")
	if i := slices.Index(trees, "branch refs/heads/"+branch); i >= 2 {
		return strings.TrimPrefix(trees[i-2], "worktree ")
	}
	return ""
}

// HasWorktree reports whether a folder is the top of one of the repository's.
func (c Command) HasWorktree(top string) bool {
	trees, _ := c.Lines("worktree", "list", "--porcelain")
	return slices.Contains(trees, "worktree "+filepath.ToSlash(top))
}

// Relink tells the work trees where their repository is, after a move.
func (c Command) Relink() error { return c.Do("worktree", "repair") }

// Detach leaves the branch, and stays at its commit.
func (c Command) Detach(commit string) error { return c.Do("update-ref", "--no-deref", "HEAD", commit) }

// Attach undoes a Detach at a commit, with what has been committed meanwhile in either place.
func (c Command) Attach(branch, leftAt string) (err error) {
	ref := "refs/heads/" + branch
	head, _ := c.Resolve("HEAD")
	switch tip, _ := c.Resolve(ref); {
	case tip == "" || head != leftAt && c.Contains(head, tip):
		err = c.Do("update-ref", ref, head, tip)
	case head != leftAt && !c.Contains(tip, head):
		err = errors.New("each has commits that the other lacks")
	case head != tip:
		err = c.Do("checkout", "-q", "--detach", tip)
	}
	if err != nil {
		return err
	}
	return c.Do("symbolic-ref", "HEAD", ref)
}

// HasFile reports whether a revision, or else HEAD, has a file, which is named from the command's folder.
func (c Command) HasFile(revision, name string) bool {
	_, err := c.Resolve(cmp.Or(revision, "HEAD") + ":./" + name)
	return err == nil
}

// Ignores reports whether git ignores a file, or would.
func (c Command) Ignores(name string) bool { return c.Do("check-ignore", "-q", "--", name) == nil }

// IsUncommitted reports whether a file has changes, or is untracked or ignored.
func (c Command) IsUncommitted(name string) (bool, error) {
	changed, err := c.Uncommitted("--ignored", "--", ":(literal)"+name)
	return len(changed) > 0, err
}

// ForkPoint is the latest commit that a branch has in common with another commit.
func (c Command) ForkPoint(branch, commit string) (string, error) {
	return c.Run("merge-base", "--end-of-options", "refs/heads/"+branch, commit)
}
