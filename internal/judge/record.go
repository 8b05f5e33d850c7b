package judge

import (
	"context"
	"time"

	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// RecordOptions let a caller add what it knows to a pass's record. Both functions run under the lock, and may be nil.
type RecordOptions struct {
	// Room is the size in bytes of the longest prompt that the host delivers, or 0 for any.
	Room int
	// Before may add to the state, ahead of the conclusion.
	Before func(*loop.State)
	// Pause returns a reason to pause a loop that would go on, or "".
	Pause func(*loop.State) string
}

// Result is a pass that has been recorded.
type Result struct {
	loop.Outcome
	// Prompt is the next pass's, and empty if the loop has stopped.
	Prompt string
	// Notice tells the user what comes next, or how the loop ended. The engine words it.
	Notice string
	// PausedByCaller means that RecordOptions.Pause stopped the loop.
	PausedByCaller bool
	// setAside means that the work on an item was taken out of the files.
	setAside bool
}

// Record concludes the pass and records it, unless the loop has left that pass: then it returns
// ErrOvertaken, so a cancel always wins. A pass that cannot be recorded is an error.
func (p *Pass) Record(ctx context.Context, o RecordOptions) (Result, error) {
	store, s, e := p.Store, p.began, &p.Evidence
	if p.input.Attempt == nil {
		if err := p.CommitToBranch(Metering(ctx, &e.CheckTime)); err != nil {
			return Result{}, err
		}
	}
	var result Result
	_, err := store.Update(func(change *state.Change) error {
		if !samePass(change.State, s) {
			return ErrOvertaken
		}
		if o.Before != nil {
			o.Before(&change.State)
		}
		change.Protected = timeline.Repinned(change.Protected, p.pins)
		pinProvenShell(&change.State, e.Checks)
		e.Now = time.Now()
		result = Result{Outcome: p.Conclude(change.State)}
		if reason := p.carryOut(change.State, &result, o); reason != "" {
			result.State.Stop(loop.Paused, loop.Obstructed, reason, e.Now)
		}
		change.State, change.Record = result.State, &result.Record
		return nil
	})
	if err != nil {
		return Result{}, err
	}

	if result.Broken != nil && result.State.Status.Active() {
		confirmRollback(ctx, store, &result, o.Room)
	}
	return result, nil
}

// carryOut does what an outcome asks of the project's files, and writes the next prompt. It returns
// a reason to pause, or "". Each step is safe to repeat, so a kill before the commit loses nothing.
func (p *Pass) carryOut(before loop.State, result *Result, options RecordOptions) (pause string) {
	store, next := p.Store, &result.State
	trouble := func(what string, err error) {
		text := what + ": " + loop.AsReason(err)
		if next.Status.Active() && pause == "" {
			pause = text
		} else {
			result.Notify(loop.Problems(text)...)
		}
	}
	// Marks come first, so that no kill leaves an item ticked with its work rolled back.
	if err := assignment.Mark(store, *next, result.Marks); err != nil {
		trouble("the queue cannot be updated", err)
	}
	if result.Restore {
		if err := p.rollBack(before, result); err != nil {
			trouble("the pass made things worse, and cannot be rolled back", err)
		}
		if !result.Record.RolledBack {
			result.NotRolledBack()
		}
	}
	if next.Terms.Branch != "" && p.input.Attempt == nil && result.GivenUp != "" && len(result.Settled) == 0 {
		if err := p.setAside(before, result); err != nil {
			trouble("the work on "+result.GivenUp+" cannot be set aside", err)
		}
	}
	if result.Unapproved {
		result.Notify(loop.Notice{Kind: loop.Unapproved})
	}
	if !next.Status.Active() || pause != "" {
		return pause
	}
	if review := result.Record.Review; review != nil && review.Result != loop.Unavailable {
		if reason := next.Terms.Budget.Unpriced(review.Used); reason != "" {
			return "for the reviewer, " + reason
		}
	}
	if options.Pause != nil {
		if reason := options.Pause(next); reason != "" {
			result.PausedByCaller = true
			return reason
		}
	}
	var err error
	if result.Prompt, err = assignment.Prompt(store, *next, options.Room); err != nil {
		trouble("there is no next prompt", err)
	}
	return pause
}

// pinProvenShell gives a shell to a loop that has none, because it is hand-written or has lost its pins.
// Only a check that passed shows which one its commands were written for.
func pinProvenShell(s *loop.State, results []loop.Check) {
	passed := func(c loop.Check) bool { return c.Result == loop.Passed && c.Role != loop.RoleCommit }
	if s.Shell == "" && slices.ContainsFunc(results, passed) {
		s.Shell = proc.PickShell()
	}
}
