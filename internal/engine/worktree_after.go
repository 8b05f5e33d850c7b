package engine

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// ResumeWorktree readies a loop's worktree, if it has one, for more passes.
func ResumeWorktree(ctx context.Context, store *state.Store, setUp SetUp) error {
	w := store.Worktree()
	if w == nil {
		return nil
	}
	fill := func() error { return fillWorktree(ctx, w, setUp) }
	if remade, err := remakeWorktree(store, fill); remade || err != nil {
		return err
	}
	return fill()
}

// RestoreWorktree makes a loop's worktree again from its branch, if it is gone. It reports whether it did.
// Filling it is left to a resume.
func RestoreWorktree(store *state.Store) (bool, error) {
	return remakeWorktree(store, func() error { return nil })
}

func remakeWorktree(store *state.Store, fill func() error) (bool, error) {
	w := store.Worktree()
	if w == nil || disk.Exists(w.Root) {
		return false, nil
	}
	// Git still lists a worktree whose folder was deleted.
	dropWorktree(w)
	s, err := store.Peek()
	if err == nil && !git.In(w.Project).HasBranch(w.Branch) {
		err = text.Error("the loop's worktree and its branch "+w.Branch+" are both gone",
			"Bring the branch back with `git branch "+text.ShellWord(w.Branch)+" "+s.Progress.Last.Head+"`")
	}
	if err == nil {
		err = addWorktree(w)
	}
	if err == nil {
		err = copyIn(w, filesOf(s.Terms), false)
	}
	if err == nil {
		err = fill()
	}
	if err != nil {
		dropWorktree(w)
		return false, err
	}
	project, err := checkpoint.Open(w.Root)
	if err != nil {
		return true, err
	}
	now, err := project.Save(s, "remade-"+strconv.Itoa(s.Pass))
	if err != nil {
		return true, err
	}
	_, err = store.Update(func(change *state.Change) error {
		if len(change.Branch.Changed) > 0 {
			change.Warn("the worktree was removed with uncommitted work in it (" + loop.List(change.Branch.Changed) +
				"); " + s.UndoCommand(strconv.Itoa(s.Pass)) + " brings back what the last pass left")
		}
		// The new worktree has a reflog of its own, and nothing uncommitted.
		change.Progress.StartFrom(now)
		change.Branch.Changed, change.Branch.Users, change.Branch.Making = nil, nil, nil
		return nil
	})
	return true, err
}

// editedInCheckout warns a resume of the plan or task that the user has changed where the loop does not read it.
func editedInCheckout(store *state.Store, s loop.State) (notes []string) {
	w := store.Worktree()
	if w == nil {
		return nil
	}
	for _, name := range filesOf(s.Terms) {
		info, err := os.Stat(filepath.Join(w.Project, name))
		if err == nil && info.Mode().IsRegular() && info.ModTime().After(s.Clock.Started) && !isCopied(w, name) {
			notes = append(notes, name+" has changed in your checkout, but the loop reads the one in its worktree; "+
				"edit that, or use "+s.Command(`tell "text"`))
		}
	}
	return notes
}

// LeaveWorktree removes the worktree of a loop that is complete, unless it has something that the branch lacks.
// It returns what the user should know.
func LeaveWorktree(store *state.Store) string {
	w := store.Worktree()
	s, err := store.Peek()
	if w == nil || err != nil || !disk.Exists(w.Root) || s.Status.Active() {
		return ""
	}
	remove := removeCommand(w) + " removes it, and frees its branch."
	if s.Status != loop.Complete {
		return "The worktree is kept for a resume. " + remove
	}
	var only []string
	project, err := checkpoint.Open(w.Root)
	if err == nil {
		only, err = project.OnlyHere(s)
	}
	if err == nil {
		var beyond []string
		beyond, err = project.BeyondCheckpoints(s.Branch.Base)
		only = append(only, beyond...)
	}
	if plan := s.Terms.Queue; plan != nil && filepath.IsLocal(plan.File) &&
		git.In(w.Root).Do("check-ignore", "-q", "--", plan.File) == nil {
		only = append(only, plan.File)
	}
	if len(only) > 0 {
		return "The worktree is kept, since only it has " + loop.List(only) + ". " + remove
	}
	if err == nil {
		dropWorktree(w)
	}
	if err != nil {
		return "The worktree is kept (" + loop.AsReason(err) + "). " + remove
	}
	return ""
}
