package main

import (
	"context"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/runner"
	"ralph-loop/internal/worktree"
)

// enterWorktree moves a run into its loop's own worktree, which it makes and sets up if need be. discard is for a
// start that fails.
func (u *unattended) enterWorktree(ctx context.Context) (discard func(), err error) {
	r := &u.runner
	var setUp worktree.SetUp
	if r.Setup != "" {
		setUp = func(dir string) error {
			r.Display.Note("Setting up the worktree: " + r.Setup)
			return runner.SetUp(ctx, r, dir, u.request.Terms.Timeout())
		}
	}
	if !u.request.Resume {
		for _, note := range worktree.Tidy(u.caller.StoreToStart()) {
			r.Display.Note(note)
		}
	}
	discard = func() {}
	switch {
	case u.request.Resume:
		s, _ := r.Store.Peek()
		r.Shell = s.Shell
		discard = func() { worktree.Leave(r.Store) }
		if err = worktree.Resume(ctx, r.Store, setUp); err != nil {
			discard()
		}
	case u.request.Worktree:
		u.caller, u.request, discard, err = engine.NewWorktree(ctx, u.caller, u.request, setUp)
		r.Store = u.caller.Store()
	}
	u.caller.Forks = r.Parallel > 0 || r.Store.Worktree() != nil
	return discard, err
}
