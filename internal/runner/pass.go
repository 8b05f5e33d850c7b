package runner

import (
	"context"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// maxFailuresInARow is how many passes in a row the agent may crash or hang in.
const maxFailuresInARow = 3

// Gather collects the evidence of a turn, with what went wrong in it as warnings.
func (r *Run) Gather(ctx context.Context, s loop.State, input engine.Input, turn Turn) (loop.Evidence, error) {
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
	evidence, err := engine.Gather(ctx, r.Store, s, input)
	evidence.DeniedWithNoChanges = turn.deniedWithNoChanges()
	return evidence, err
}

func (r *Run) denial(turn Turn) string {
	return r.Traits().Title + " denied " + loop.List(turn.Denied) + "; to allow that, end the command with: -- " + turn.Grant
}

// Commit records a pass. It returns an error if the loop goes no further, and then the result too if the pass was counted.
func (r *Run) Commit(ctx context.Context, s loop.State, evidence loop.Evidence, turn Turn) (engine.Result, error) {
	if r.failures++; turn.Failure == nil || turn.Failure.Kind == agent.Overtime && !turn.NoChanges {
		r.failures = 0
	}
	var trouble *Halt
	switch {
	case turn.deniedWithNoChanges():
		trouble = &Halt{loop.Paused, r.denial(turn), ExitDenied}
	case r.failures >= maxFailuresInARow:
		trouble = &Halt{loop.Paused, "the agent failed " + loop.Count(r.failures, "pass") + " in a row, the last with " + turn.Failure.String(), ExitFailure}
	}
	result, err := engine.Commit(ctx, r.Store, s, evidence, engine.CommitOptions{
		Before: func(s *loop.State) {
			for _, command := range turn.Refused {
				s.NoteDenied(text.Visible(command))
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
	r.Display.judged(engine.View(r.Store, result.State), result, result.Rejected)
	if result.State.Status.Active() {
		return result, nil
	}
	r.ending, r.exit = result.Notice, exitFor(result.State.Status)
	if trouble != nil && result.State.Reason == trouble.Reason {
		r.exit = trouble.Exit
	}
	return result, errEnded
}
