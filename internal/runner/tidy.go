package runner

import (
	"errors"
	"strings"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Cancel is engine.Cancel, but first cleans up after a parallel run that was killed. A live one does that itself.
func Cancel(c engine.Caller) (message string, err error) {
	store := c.Store()
	s, _ := store.Peek()
	if s.Status == loop.None || s.Owner.Runner && s.Status.Active() {
		return Stop(c, engine.Cancel)
	}
	var said strings.Builder
	untidy := tidyKilledRun(store, s, &Display{kept: &said})
	message, err = Stop(c, engine.Cancel)
	if err == nil && s.Status == loop.Paused && store.Worktree() != nil {
		message = strings.TrimSpace(message + "\n" + worktree.Leave(store))
	}
	return said.String() + message, errors.Join(err, untidy)
}

func tidyKilledRun(store *state.Store, s loop.State, display *Display) error {
	if !s.Owner.Runner {
		// A host may have taken the loop over since the kill, or started another.
		if left, _ := readWorkLog(store); left == nil || !left.halfDone() {
			return nil
		}
	}
	release, err := store.HoldRunner()
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	return AbandonParallel(&Run{Store: store, Display: display}, s.ID)
}
