package engine

import (
	"context"
	"time"

	"ralph-loop/internal/loop"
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
	// Notice tells the user what comes next, or how the loop ended.
	Notice string
	// PausedByCaller means that RecordOptions.Pause stopped the loop.
	PausedByCaller bool
	// setAside means that the work on an item was taken out of the files.
	setAside bool
}

// Record concludes the pass and records it, unless the loop has left that pass: then it returns
// ErrOvertaken, so a cancel always wins. A pass that cannot be recorded is an error.
func (p *Pass) Record(ctx context.Context, o RecordOptions) (Result, error) {
	store, s, e := p.store, p.began, &p.Evidence
	if p.input.Attempt == nil {
		if err := p.CommitToBranch(metering(ctx, &e.CheckTime)); err != nil {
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
		change.Protected = repinned(change.Protected, p.pins)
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

	judged := state.Messages{Pass: s.Pass + 1, Prompt: e.Prompt, Reply: e.Message}
	defer func() { store.KeepMessages(s.ID, judged, result.sent()) }()

	confirming := result.Broken != nil && result.State.Status.Active()
	if confirming {
		confirmRollback(ctx, store, &result, o.Room)
	}
	if problem := runUserCommand(store, result.State, "--on-pass", result.State.Terms.OnPass); problem != "" {
		result.Notify(loop.Problems(problem)...)
		// The journal's last entry for a pass counts. If this one cannot be written, the user is still told.
		_, _ = store.Update(func(change *state.Change) error {
			change.Record = &result.Record
			return AtPass(result.State)(change)
		})
	}
	result.State = p.handBack(result)
	if result.State.Status.Active() && (confirming || result.State.Terms.OnPass != "") {
		// A command may have taken a while, or stopped the loop itself.
		if now, err := store.Peek(); err == nil && !now.Status.Active() {
			result.State = now
		}
	}
	if result.State.Status.Active() {
		result.Notice = result.Progressing()
		return result, nil
	}
	result.Prompt = ""
	result.Notice = runEndActions(store, result.State, result.Record.Notices...)
	return result, nil
}

// sent is the next pass's prompt, as it is kept. A runner adds to it, and keeps that with the reply.
func (r *Result) sent() state.Messages {
	if r.State.Owner.Runner {
		return state.Messages{}
	}
	return state.Messages{Pass: r.State.Pass + 1, Prompt: r.Prompt}
}

// carryOut does what an outcome asks of the project's files, and writes the next prompt. It returns
// a reason to pause, or "". Each step is safe to repeat, so a kill before the commit loses nothing.
func (p *Pass) carryOut(before loop.State, result *Result, options RecordOptions) (pause string) {
	store, next := p.store, &result.State
	trouble := func(what string, err error) {
		text := what + ": " + loop.AsReason(err)
		if next.Status.Active() && pause == "" {
			pause = text
		} else {
			result.Notify(loop.Problems(text)...)
		}
	}
	// Marks come first, so that no kill leaves an item ticked with its work rolled back.
	if err := writeMarks(store, *next, result.Marks); err != nil {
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
	if result.Prompt, err = Prompt(store, *next, options.Room); err != nil {
		trouble("there is no next prompt", err)
	}
	return pause
}
