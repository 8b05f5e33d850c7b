package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/reply"
	"ralph-loop/state"
)

// watchInterval keeps a cancel's effect well within a second.
const watchInterval = 100 * time.Millisecond

// ErrOvertaken means that the loop was stopped, replaced or advanced by someone else meanwhile.
var ErrOvertaken = errors.New("the loop has moved on")

// Input is what only the caller knows about a pass.
type Input struct {
	Message string
	// Reply, if set, is the message already read.
	Reply *loop.Reply
	Used  loop.Usage
	// Item, Rejected and Warnings are as in loop.Evidence. No check runs for a rejected pass.
	Item, Rejected string
	Warnings       []string
}

// Gather collects the evidence of the pass that has just ended. It holds no lock, and can take as
// long as the checks do. It gives up with ErrOvertaken, or with the cause of ctx's end.
func Gather(ctx context.Context, store *state.Store, s loop.State, input Input) (loop.Evidence, error) {
	evidence := loop.Evidence{
		Reply: reply.Read(input.Message, s.Terms), Used: input.Used,
		Item: input.Item, Rejected: input.Rejected, Warnings: input.Warnings,
	}
	if input.Reply != nil {
		evidence.Reply = *input.Reply
	}
	if !s.WatchesTree() {
		return evidence, nil
	}
	ctx, stop := Watch(ctx, store, s)
	defer stop()

	if readTree(store, s, &evidence); evidence.Displaced != "" {
		return evidence, context.Cause(ctx)
	}
	evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	var err error
	if evidence.Queue, err = LoadQueue(store, s); err != nil {
		evidence.QueueError = err.Error()
	}
	if evidence.Queue != nil {
		evidence.PerItem = perItemCommands(store.Root, s)
	}
	if evidence.Rejected == "" {
		retry := func(failed loop.Check) bool { return s.CostsWork(failed, evidence) }
		evidence.Checks = runChecks(ctx, store, s, s.ChecksDue(evidence), strconv.Itoa(s.Pass+1), retry)
	}
	if len(evidence.Tampered) == 0 && len(evidence.Checks) > 0 {
		// A check can rewrite what it compares with, as `jest -u` does.
		evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	}
	return evidence, context.Cause(ctx)
}

// Hold makes the caller the only one who judges the pass under way, so that its checks never run
// twice at once. If someone else judges it meanwhile, it returns ErrOvertaken.
func Hold(store *state.Store, s loop.State) (release func(), err error) {
	for deadline := time.Now().Add(s.Terms.Timeout()); ; time.Sleep(watchInterval) {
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

// Watch returns a context that ends, with the cause ErrOvertaken, when the loop is no longer at this pass.
func Watch(parent context.Context, store *state.Store, s loop.State) (context.Context, func()) {
	watcher := state.At(store.Root)
	return Until(parent, func() error {
		// A file that is half written is no cancel. If it stays unreadable, the commit says so.
		if now, err := watcher.Peek(); err == nil && !samePass(now, s) {
			return ErrOvertaken
		}
		return nil
	})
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
		ticker := time.NewTicker(watchInterval)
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

// LoadQueue reads a loop's queue, or returns nil if it has none.
func LoadQueue(store *state.Store, s loop.State) (*loop.Queue, error) {
	if s.Terms.Queue == nil {
		return nil, nil
	}
	loaded, err := queue.Load(store.Root, *s.Terms.Queue)
	if err != nil {
		return nil, err
	}
	return &loaded, nil
}

// WriteMarks writes marks to the source of a loop's queue.
func WriteMarks(store *state.Store, s loop.State, marks []loop.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	return queue.Write(store.Root, *s.Terms.Queue, marks)
}
