package main

import (
	"context"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/runner"
)

// enterWorktree moves a run into its loop's own worktree, which it makes and sets up if need be. discard is for a
// start that fails.
func (u *unattended) enterWorktree(ctx context.Context) (discard func(), err error) {
	r, isFresh := &u.runner, false
	discard = func() {}
	switch {
	case u.request.Resume:
		s, _ := r.Store.Peek()
		r.Shell = s.Shell
		isFresh, err = engine.RestoreWorktree(r.Store)
	case u.request.Worktree:
		var undo func()
		if u.caller, u.request, undo, err = engine.NewWorktree(u.caller, u.request); err == nil {
			r.Store, discard, isFresh = u.caller.Store(), undo, true
		}
	}
	if err == nil && isFresh && r.Setup != "" {
		r.Display.Note("Setting up the worktree: " + r.Setup)
		if err = runner.SetUp(ctx, r, r.Store.Root, u.request.Terms.Timeout()); err != nil && u.request.Resume {
			engine.DropWorktree(r.Store)
		} else if err != nil {
			discard()
		}
	}
	return discard, err
}
