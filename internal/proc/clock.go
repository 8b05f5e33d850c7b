package proc

import (
	"context"
	"errors"
	"time"
)

// Suspended is how long this process and its commands have been stopped by Suspend, in all.
func Suspended() time.Duration {
	running.Lock()
	defer running.Unlock()
	return running.suspended
}

// Now reads a clock that stands still while the commands are suspended. Only its differences mean anything.
func Now() time.Time {
	running.Lock()
	defer running.Unlock()
	return time.Now().Add(-running.suspended)
}

// WithTimeout is context.WithTimeout by that clock.
func WithTimeout(parent context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	deadline := Now().Add(timeout)
	go func() {
		for left := timeout; left > 0; left = deadline.Sub(Now()) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return timed{ctx}, func() { cancel(nil) }
}

// timed tells a timeout from a cancel, as a context with a deadline does.
type timed struct{ context.Context }

func (t timed) Err() error {
	err := t.Context.Err()
	if err != nil && errors.Is(context.Cause(t.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
