// Package worktree looks after a loop's own worktree, from its making to its removal.
package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// SetUp is --setup, for a worktree's folder. It is nil if there is none.
type SetUp func(dir string) error

// LackedChanges names what the checkout has, and a new worktree has not.
func LackedChanges(w *state.Worktree) (notes []string) {
	f := fork.Of(w.Root)
	if note := f.Lacking(); note != "" {
		notes = append(notes, note)
	}
	checkout, err := work.Open(w.Project)
	if err != nil {
		return notes
	}
	dirty, _ := checkout.Dirty()
	brought := f.Brought()
	// Settings are read from the checkout.
	isThere := func(name string) bool { return name == config.SettingsName || brought(name) || isCopied(w, name) }
	if left := slices.DeleteFunc(dirty, isThere); len(left) > 0 {
		notes = append(notes, "the worktree starts from a commit, so it lacks your changes to "+loop.List(left))
	}
	return notes
}

// NewBranch makes a worktree's branch at the checkout's commit.
func NewBranch(repo *work.Repo, w *state.Worktree) error {
	head := repo.Head()
	if head == "" {
		return text.Error("a worktree starts from a commit, and this repository has none",
			"Make a first commit, or give --branch auto without --worktree")
	}
	if err := repo.MakeBranch(w.Branch, head); err != nil {
		return text.Hint(fmt.Errorf("the branch %s cannot be made: %w", w.Branch, err), "Give another --branch")
	}
	w.MadeAt = head
	return w.Save()
}

// Discard takes back all that was made for a loop that did not start.
func Discard(w *state.Worktree) {
	dropWorktree(w)
	if checkout, err := work.Open(w.Project); err == nil {
		checkout.DropBranch(w.Branch, w.MadeAt)
	}
	_ = os.RemoveAll(w.Home)
}

// HeldByLoop is the error for a branch that another loop's worktree is kept for, or nil.
func HeldByLoop(project, branch string) error {
	for _, store := range state.At(project).Worktrees() {
		w := store.Worktree()
		s, err := store.Peek()
		if err != nil || w == nil || w.Branch != branch || s.Status == loop.None || !disk.Exists(w.Root) {
			continue
		}
		hint := "Give another --branch, or remove that, with what is uncommitted in it, by " + removeCommand(w)
		if s.Status.Active() {
			hint = "Give another --branch, or end that loop with " + s.Words().Command("cancel")
		} else if s.Status != loop.Complete {
			hint = "Carry that on with `" + hosts.ResumeCommand(s) + "`. " + hint
		}
		return text.Error("the branch "+branch+" is in the worktree of the "+string(s.Status)+" loop "+s.ID, hint)
	}
	return nil
}

// branchIsFree is the error for a loop's branch that is checked out elsewhere, or nil.
func branchIsFree(w *state.Worktree) error {
	checkout, err := work.Open(w.Project)
	if err != nil {
		return err
	}
	if tree := checkout.CheckedOutIn(w.Branch); tree != "" {
		return text.Error("the branch "+w.Branch+" is checked out in "+tree,
			"Switch to another branch there, since a branch can be in one place only")
	}
	return nil
}

func removeCommand(w *state.Worktree) string {
	return "`git worktree remove --force " + text.ShellWord(w.Top()) + "`"
}

// Add checks a loop's branch out in its worktree.
func Add(w *state.Worktree) error {
	f, err := fork.At(w.Project, w.Top())
	if err != nil {
		return err
	}
	if err := f.Add(w.Branch); err != nil {
		err = fmt.Errorf("cannot make a worktree for the branch %s: %w", w.Branch, err)
		return cmp.Or(branchIsFree(w), text.Hint(err, "Work in your checkout, with --branch in place of --worktree"))
	}
	return os.MkdirAll(w.Root, 0o755)
}

// Fill gives a worktree what the checkout has, and sets it up, unless that has been done.
func Fill(ctx context.Context, w *state.Worktree, setUp SetUp) error {
	f, err := fork.At(w.Project, w.Top())
	if err != nil {
		return err
	}
	if !f.Unready {
		return f.Save()
	}
	if err = f.Fill(ctx, setUp != nil, ""); err == nil && setUp != nil {
		err = setUp(w.Root)
	}
	if err != nil {
		return err
	}
	return f.Seal()
}

// dropWorktree removes a loop's worktree, whatever it holds.
func dropWorktree(w *state.Worktree) {
	if f, err := fork.At(w.Project, w.Top()); err == nil {
		_ = f.Remove()
	}
}
