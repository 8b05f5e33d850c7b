package engine

import (
	"fmt"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Checkpoints opens a loop's checkpoints for reading, also when its worktree is gone.
func Checkpoints(store *state.Store) (*checkpoint.Repo, error) {
	w := store.Worktree()
	if w == nil || disk.Exists(w.Root) {
		return checkpoint.Open(store.Root)
	}
	repo, err := checkpoint.Open(w.Project)
	if err != nil {
		return nil, err
	}
	return repo.OfRemoved(w.Name()), nil
}

// Repository runs git where a loop's commits can be read, also when its worktree is gone.
func Repository(store *state.Store) git.Command {
	if w := store.Worktree(); w != nil && !disk.Exists(w.Root) {
		return git.In(w.Project)
	}
	return git.In(store.Root)
}

// RestoreWorktree makes a loop's worktree again from its branch, if it is gone. It reports whether it did.
func RestoreWorktree(store *state.Store) (bool, error) {
	w := store.Worktree()
	if w == nil || disk.Exists(w.Root) {
		return false, nil
	}
	// Git still lists a worktree whose folder was deleted.
	_ = git.In(w.Project).Do("worktree", "remove", "--force", "--force", w.Top())
	if err := git.In(w.Project).Do("worktree", "add", "-q", w.Top(), w.Branch); err != nil {
		return false, text.Hint(fmt.Errorf("cannot make a worktree for the branch %s: %w", w.Branch, err),
			"If it is checked out somewhere, switch to another branch there")
	}
	return true, nil
}
