package hook

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/reply"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// duplicateWindow is how far apart two registrations may bring the same stop.
const duplicateWindow = 30 * time.Second

var errCancelTyped = errors.New("the user typed a cancel")

// stop ends a pass, and either sends the agent back to work or releases it.
func (h *handler) stop() (answer host.Answer, err error) {
	switch h.Role {
	case loop.Stranger:
		return answer, h.Err
	case loop.Onlooker:
		answer.Notice, err = h.Announce(h.Loop, true)
		if answer.Notice == "" && err == nil {
			answer.Notice = h.uncheckedPromise()
		}
		return answer, err
	case loop.Invited:
		return host.Answer{Notice: h.Offer(h.Loop, h.host.Traits().Name)}, nil
	case loop.Claimant:
		if claimed, err := h.Claim(); !claimed {
			return answer, err
		}
	}
	s := h.Loop
	if h.repeats(s) {
		return host.Answer{}, nil
	}
	answer, err = h.endPass(s, h.host.Inspect(h.event, s.Owner.Position))
	if judge.Overtaken(err) {
		s, err = h.Store.Peek()
		if err == nil && !s.Status.Active() {
			answer.Notice, err = h.Announce(s, true)
		}
	}
	return answer, err
}

// repeats reports whether another registration has brought this stop already.
func (h *handler) repeats(s loop.State) bool {
	if h.host.Traits().Stamps {
		return s.Owner.Event == h.owner().Event
	}
	return s.Owner.Repeats(h.owner()) && time.Since(s.Clock.Updated) < duplicateWindow
}

func (h *handler) endPass(s loop.State, ended host.Pass) (host.Answer, error) {
	switch {
	case holdsCancel(ended):
		return h.cancelTyped(s, ended)
	case ended.Halted != "":
		return h.end(s, loop.Interrupted, ended.Halted, nil)
	case h.event.Subagents > 0:
		return h.waitForSubagents(s)
	case len(s.Progress.Waits.Open(slices.Concat(h.event.Background, ended.News))) > 0:
		return h.holdOrJudge(s, ended)
	}
	return h.judge(s, ended, nil)
}

// judge runs the pass's checks and records it. outlasted is as in loop.Evidence.
func (h *handler) judge(s loop.State, ended host.Pass, outlasted []loop.Background) (host.Answer, error) {
	ctx := context.Background()
	if s.WatchesTree() {
		release, err := judge.Hold(h.Store, s)
		if err != nil {
			return host.Answer{}, err
		}
		defer release()
		var done func()
		ctx, done = h.interruptible(s)
		defer done()
	}
	traits := h.host.Traits()
	input := judge.Input{Routes: map[string]host.Route{traits.Name: ended.Route}, Evidence: loop.Evidence{
		Message: ended.Message, Reply: reply.Read(ended.Message, s.Terms), Host: traits.Name, Outlasted: outlasted,
	}}
	input.Dir = h.event.Cwd
	if traits.Withheld != "" {
		input.Withheld = traits.Title + " keeps " + traits.Withheld +
			" from its hooks. Under `ralph-loop run` they are there"
	}
	pass, err := judge.Run(ctx, h.Store, s, input)
	if s.WatchesTree() && err == nil && h.host.Traits().Holds {
		ended.Held = h.host.Inspect(h.event, s.Owner.Position).Held
		if holdsCancel(ended) {
			err = errCancelTyped
		}
	}
	switch {
	case errors.Is(err, errCancelTyped):
		return h.cancelTyped(s, ended)
	case judge.Overtaken(err):
		return host.Answer{}, err
	case err != nil:
		return h.end(s, loop.Interrupted, "it was interrupted while its checks ran", unheard)
	}

	var unmeasured error
	// prompted is the loop as the next prompt shows it. A tell may come while --on-pass runs.
	var prompted loop.State
	result, err := engine.Finish(ctx, pass, judge.RecordOptions{
		Room: h.host.Traits().Room,
		Before: func(next *loop.State) {
			h.recordStop(next, ended)
			unmeasured = engine.Measurable(next.Terms.Budget, new(h.host.Traits()))
			if unmeasured == nil {
				unmeasured = h.meter(next)
			}
		},
		Pause: func(next *loop.State) string {
			if unmeasured != nil {
				return loop.AsReason(unmeasured)
			}
			prompted = *next
			return h.cannotContinue(next, ended)
		},
	})
	if result.Prompt != "" {
		// Without this note the agent only gets one pass more.
		_ = engine.Delivered(h.Store, prompted)
	}
	answer := host.Answer{Continue: result.Prompt, Notice: result.Notice}
	if status := result.State.Status; status == loop.BudgetStop || status == loop.SafetyStop {
		answer.Final = true
		if traits.Goal != "" {
			answer.Notice += "\nIf " + traits.Title + "'s " + traits.Goal + " is on, it keeps the agent working, " +
				"with no budget and no --deny. No hook can end that, so turn it off."
		}
	}
	return answer, err
}

// untilSignalled ends when the host gives up on us, as it does on Esc or a timeout.
func untilSignalled() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// interruptible ends a pass's checks when the host signals us, or holds a cancel that the user typed.
func (h *handler) interruptible(s loop.State) (context.Context, func()) {
	signalled, stopSignals := untilSignalled()
	ctx, stopPolling := judge.Until(signalled, func() error {
		if h.host.Traits().Holds && holdsCancel(h.host.Inspect(h.event, s.Owner.Position)) {
			return errCancelTyped
		}
		return nil
	})
	return ctx, func() { stopPolling(); stopSignals() }
}

// recordStop notes where the conversation stands, and counts the continuation that may follow.
func (h *handler) recordStop(s *loop.State, ended host.Pass) {
	blocks := s.Owner.Blocks
	if !h.event.Continued || ended.BlockCap == 0 {
		blocks = 0
	} else if ended.UsedTool {
		blocks = ended.AfterTool
	}
	s.Owner = h.owner()
	s.Owner.Position, s.Owner.Blocks = ended.Position, blocks+1
}

// cannotContinue says why the host would not carry a continuation through, or is empty.
func (h *handler) cannotContinue(s *loop.State, ended host.Pass) string {
	title := h.host.Traits().Title
	switch {
	case h.event.OneShot:
		return loop.AsReason(cannotLoop(title, "--resume"))
	case holdsInput(ended):
		return "you typed something that " + title + " holds back while the loop runs"
	case ended.BlockCap == 0 || s.Owner.Blocks <= ended.BlockCap:
		return ""
	}
	capped := title + " has a block cap: it drops a continuation after " + strconv.Itoa(ended.BlockCap) + " in a row"
	if ended.FixedCap {
		return capped + ", whatever the agent does. `ralph-loop run --resume` has no such cap"
	}
	return capped + " with no tool call. `ralph-loop install --raise-block-cap` lifts the cap"
}

func cannotLoop(title, arguments string) error {
	return text.Error(title+" exits after one turn when it is run this way, so it cannot loop",
		"Use `ralph-loop run "+arguments+"`")
}

func holdsCancel(ended host.Pass) bool {
	return slices.ContainsFunc(ended.Held, func(typed string) bool {
		name, _ := host.TypedCommand(typed, "/")
		return name == host.CancelCommand
	})
}

// holdsInput reports whether the user is waiting to get through. A mere look at the loop is no reason to pause it.
func holdsInput(ended host.Pass) bool {
	return slices.ContainsFunc(ended.Held, func(typed string) bool {
		name, arguments := host.TypedCommand(typed, "/")
		return name != host.LoopCommand || arguments != "--status" && arguments != "--help"
	})
}

// cancelTyped ends the loop for a cancel that the host has queued. The pass is over, so it counts.
func (h *handler) cancelTyped(s loop.State, ended host.Pass) (host.Answer, error) {
	reason := "you typed " + h.host.Traits().Sigil + host.CancelCommand
	return h.end(s, loop.Requested, reason, func(change *state.Change) {
		change.Owner = h.owner()
		change.Record = change.CountUnjudged(reply.Read(ended.Message, change.Terms))
	})
}

// unheard is for an ending whose notice the host will not show, so that the next event says it again.
func unheard(change *state.Change) { change.Unannounced = true }

// end stops the loop without judging the pass under way. Only a request cancels it. adjust may be nil.
func (h *handler) end(s loop.State, cause loop.Cause, reason string, adjust func(*state.Change)) (host.Answer, error) {
	status := loop.Paused
	if cause == loop.Requested {
		status = loop.Cancelled
	}
	_, message, err := engine.End(h.Store, engine.Ending{
		Status: status, Cause: cause, Reason: reason, Prepare: judge.AtPass(s),
		Adjust: func(change *state.Change) {
			// A figure that cannot be had now must not keep the loop running.
			_ = h.meter(&change.State)
			change.Owner.Session = h.event.Session
			if adjust != nil {
				adjust(change)
			}
		},
	})
	return host.Answer{Notice: message}, err
}
