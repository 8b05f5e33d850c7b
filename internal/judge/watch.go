package judge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// WatchInterval keeps a cancel's effect well within a second.
const WatchInterval = 100 * time.Millisecond

// ErrOvertaken means that the loop was stopped, replaced or advanced by someone else meanwhile.
var ErrOvertaken = errors.New("the loop has moved on")

// Hold makes the caller the only one who judges the pass under way, so that its checks never run
// twice at once. If someone else judges it meanwhile, it returns ErrOvertaken.
func Hold(store *state.Store, s loop.State) (release func(), err error) {
	for deadline := time.Now().Add(s.Terms.Timeout()); ; time.Sleep(WatchInterval) {
		release, err := store.HoldPass()
		if now, readErr := store.Peek(); readErr == nil && !samePass(now, s) {
			if err == nil {
				release()
			}
			return nil, ErrOvertaken
		}
		if !errors.Is(err, state.ErrBusy) || time.Now().After(deadline) {
			return release, err
		}
	}
}

// watchPass returns a context that ends, with the cause ErrOvertaken, when the loop is no longer at this pass.
func watchPass(parent context.Context, store *state.Store, s loop.State) (context.Context, func()) {
	if _, inFork := store.Worker(); inFork {
		// Other passes end meanwhile, and the runner watches for a cancel.
		return parent, func() {}
	}
	watcher := state.At(store.Root)
	return Until(parent, func() error {
		_, err := StillAt(watcher, s)
		return err
	})
}

// StillAt returns the loop as it is now, or ErrOvertaken if it has left the pass that s shows.
func StillAt(store *state.Store, s loop.State) (loop.State, error) {
	now, err := store.Peek()
	if err != nil {
		// A file that is half written is no cancel. If it stays unreadable, the commit says so.
		return s, nil
	}
	if !samePass(now, s) {
		return now, ErrOvertaken
	}
	return now, nil
}

// Until returns a context that ends with the first error that poll returns.
func Until(parent context.Context, poll func() error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		// A panic out here would exit with 2, which a host reads as "go on".
		defer func() {
			if cause := recover(); cause != nil {
				cancel(fmt.Errorf("internal error: %v", cause))
			}
		}()
		ticker := time.NewTicker(WatchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				if err := poll(); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func samePass(now, then loop.State) bool {
	return now.Status.Active() && now.ID == then.ID && now.Pass == then.Pass && now.Owner.Session == then.Owner.Session
}

// AtPass is an Ending's Prepare for a caller who saw the loop as s. It gives ErrOvertaken once that pass is over.
func AtPass(s loop.State) func(*state.Change) error {
	return func(change *state.Change) error {
		if !samePass(change.State, s) {
			return ErrOvertaken
		}
		return nil
	}
}

// Overtaken reports whether err only means that someone else got to the loop first.
func Overtaken(err error) bool { return errors.Is(err, ErrOvertaken) }
