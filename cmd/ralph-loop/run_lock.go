package main

import (
	"context"
	"errors"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/runner"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// takeLock makes this process the project's one runner. With --replace it first ends the one before.
func (u *unattended) takeLock(ctx context.Context) (release func(), err error) {
	const patience = 30 * time.Second
	store := u.runner.Store
	release, err = store.HoldRunner()
	if errors.Is(err, state.ErrBusy) && u.request.Replace && !u.caller.Agent {
		if _, err := runner.Stop(u.caller, engine.Cancel); err != nil {
			return nil, err
		}
		deadline := time.Now().Add(patience)
		for errors.Is(err, state.ErrBusy) && ctx.Err() == nil && time.Now().Before(deadline) {
			release, err = store.HoldRunner()
		}
	}
	if errors.Is(err, state.ErrBusy) {
		return nil, text.Error("`ralph-loop run` is already running here",
			"See `ralph-loop status --watch`, end it with `ralph-loop cancel`, or add --replace")
	}
	return release, err
}
