package runner

import (
	"context"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/pass"
	"ralph-loop/internal/printable"
)

// failuresEndured is how many passes in a row the agent may crash or hang in.
const failuresEndured = 3

// Gather collects the evidence of a turn, with what went wrong in it as warnings.
func (r *Run) Gather(ctx context.Context, s loop.State, input pass.Input, turn Turn) (loop.Evidence, error) {
	if turn.Failure != nil {
		input.Warnings = append(input.Warnings, "the agent was stopped by "+turn.Failure.String())
	}
	if turn.Unguarded {
		input.Warnings = append(input.Warnings, r.Traits().Title+" did not accept every --deny rule; `ralph-loop install` adds a hook that enforces them")
	}
	if len(turn.Denied) > 0 {
		input.Warnings = append(input.Warnings, r.denial(turn))
	}
	if s.Terms.HasEvidence() {
		r.Display.doing("running the checks")
		defer r.Display.doing("")
	}
	evidence, err := pass.Gather(ctx, r.Store, s, input)
	if err == nil && turn.thwarted() && evidence.Rejected == "" && restsOnWord(s, evidence) {
		evidence.Rejected, evidence.Reply.Done = "tools were denied, no file changed, and no check confirms the claim", nil
	}
	return evidence, err
}

// restsOnWord reports whether a pass would finish the loop or an item with no check behind it.
func restsOnWord(s loop.State, evidence loop.Evidence) bool {
	evidence.Now = time.Now()
	outcome := loop.Advance(s, evidence)
	return outcome.State.Status == loop.Complete && !outcome.State.Verified || len(outcome.Settled) > 0 && len(evidence.Checks) == 0
}

func (r *Run) denial(turn Turn) string {
	return r.Traits().Title + " denied " + loop.List(turn.Denied) + "; to allow that, end the command with: -- " + turn.Grant
}

// Commit records a pass. It returns an error if the loop goes no further, and then the result too if the pass was counted.
func (r *Run) Commit(ctx context.Context, s loop.State, evidence loop.Evidence, turn Turn) (pass.Result, error) {
	if r.failures++; turn.Failure == nil || turn.Failure.Kind == agent.Overtime && !turn.Fruitless {
		r.failures = 0
	}
	var trouble *Halt
	switch {
	case turn.thwarted():
		trouble = &Halt{loop.Paused, r.denial(turn), ExitDenied}
	case r.failures >= failuresEndured:
		trouble = &Halt{loop.Paused, "the agent failed " + loop.Count(r.failures, "pass") + " in a row, the last with " + turn.Failure.String(), ExitFailure}
	}
	result, err := pass.Commit(ctx, r.Store, s, evidence, pass.Options{
		Before: func(s *loop.State) {
			for _, command := range turn.Refused {
				s.NoteDenied(printable.Command(command))
			}
		},
		Pause: func(*loop.State) string {
			if trouble == nil {
				return ""
			}
			return trouble.Reason
		},
	})
	if err != nil {
		return result, err
	}
	r.Display.judged(pass.View(r.Store, result.State), result, evidence.Rejected)
	if result.State.Status.Active() {
		return result, nil
	}
	r.ending, r.exit = result.Notice, exitFor(result.State.Status)
	if trouble != nil && result.State.Reason == trouble.Reason {
		r.exit = trouble.Exit
	}
	return result, errEnded
}
