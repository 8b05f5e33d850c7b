package runner

import (
	"errors"
	"strings"

	"ralph-loop/internal/engine"
	"ralph-loop/state"
)

// Cancel is engine.Cancel, but first cleans up after a parallel run that was killed. A live one does that itself.
func Cancel(c engine.Caller) (message string, err error) {
	var said strings.Builder
	untidy := tidyKilledRun(c.Store(), &Display{kept: &said})
	message, err = Stop(c, engine.Cancel)
	return said.String() + message, errors.Join(err, untidy)
}

func tidyKilledRun(store *state.Store, display *Display) error {
	s, _ := store.Peek()
	if !s.Owner.Runner || s.Status.Active() {
		return nil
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
