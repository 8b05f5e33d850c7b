package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// maxFailuresInARow is how many passes in a row the agent may crash or hang in.
const maxFailuresInARow = 3

// judge has a turn judged, with what went wrong in it as notices.
func (r *Run) judge(ctx context.Context, store *state.Store, s loop.State, input judge.Input, turn agentTurn) (
	*judge.Pass, error,
) {
	if turn.Failure != nil {
		input.Notices = append(input.Notices, loop.Notice{Kind: loop.AgentStopped, Detail: turn.Failure.String()})
	}
	input.Notices = append(input.Notices, loop.Problems(turn.Warnings...)...)
	if hindrance := turn.hindrance(); hindrance != "" {
		input.Notices = append(input.Notices, loop.Problems(hindrance)...)
	}
	if worker, _ := store.Worker(); worker == 0 && s.Terms.HasEvidence() {
		r.Display.doing("running the checks")
		defer r.Display.doing("")
	}
	input.Host, input.Reviewer, input.Patience = turn.by.Host, r.reviewer, r.patience(s)
	input.Routes = r.routes(turn)
	input.DeniedWithNoChanges = turn.deniedWithNoChanges()
	input.Prompt, input.Message = turn.prompt, turn.Message
	if r.Parallel > 0 {
		input.Own = &loop.Spend{Seconds: turn.took.Seconds(), Usage: turn.Usage}
	}
	return judge.Run(ctx, store, s, input)
}

// echo counts the passes in a row that left nothing but the same reply.
type echo struct {
	words []string
	times int
}

// steadyWords leaves out the ids, times and waits that differ from one error to the next. A small number that
// is no wait stays, since the agent may be counting.
func steadyWords(message string) (steady []string) {
	words := strings.Fields(message)
	for i, word := range words {
		isSmallNumber := len(word) <= 4 && strings.Trim(word, "0123456789.,:()") == ""
		isWait := i+1 < len(words) && host.ContainsAny(words[i+1], "sec", "min", "hour")
		if !strings.ContainsAny(word, "0123456789") || isSmallNumber && !isWait {
			steady = append(steady, word)
		}
	}
	return steady
}

func (e *echo) note(turn agentTurn) {
	switch words := steadyWords(turn.Message); {
	case !turn.onlyTalked() || !turn.NoChanges:
		*e = echo{}
	case slices.Equal(words, e.words):
		e.times++
	default:
		*e = echo{words, 1}
	}
}

// pauseAfter counts a turn among the failures in a row, and returns the runner's own reason to pause, or nil.
func (r *Run) pauseAfter(turn agentTurn, finishedItem bool) *haltError {
	// Workers that one mishap ends side by side have not failed one after another.
	if r.failures == 0 || !turn.began.Before(r.failedAt) {
		r.failures, r.failedAt = r.failures+1, turn.began.Add(turn.took)
	}
	// An agent that was still changing files when its time ran out has not hung.
	if turn.Failure == nil || finishedItem || turn.Failure.Kind == host.Overtime && !turn.NoChanges {
		r.failures = 0
	}
	switch r.echo.note(turn); {
	case r.echo.times >= maxFailuresInARow:
		cause := turn.by.Traits().Title + " did nothing in " + loop.Count(r.echo.times, "pass") +
			` in a row but reply "` + text.OneLine(turn.Message, 200) + `", which may be an error`
		return &haltError{loop.Paused, loop.Obstructed, cause, exitFailure}
	case r.failures >= maxFailuresInARow:
		failed := "the agent failed " + loop.Count(r.failures, "pass") + " in a row, the last with "
		return &haltError{loop.Paused, loop.Obstructed, failed + turn.Failure.String(), exitFailure}
	}
	return nil
}

// unpriced pauses a run whose cost cannot be counted. A turn that was cut short may not have reported it yet.
func unpriced(budget loop.Budget, turn agentTurn) *haltError {
	if reason := budget.Unpriced(turn.Usage); reason != "" && turn.Failure == nil && turn.Message != "" {
		return &haltError{loop.Paused, loop.Obstructed, reason, exitPaused}
	}
	return nil
}

// recordPass records a pass. It returns an error if the loop goes no further, with the result if the pass was counted.
func (r *Run) recordPass(ctx context.Context, s loop.State, p *judge.Pass, turn agentTurn) (judge.Result, error) {
	r.discountSuspension()
	finishedItem := turn.Failure != nil && len(p.Claim().Items) > 0
	pause := cmp.Or(r.pauseAfter(turn, finishedItem), unpriced(s.Terms.Budget, turn), &haltError{})
	if r.stopsForDenial(turn) {
		pause = r.denial(s, turn)
		for _, tool := range turn.Denied {
			r.Withheld = host.Including(r.Withheld, tool)
		}
		// At worst a resume stops for the same again.
		_ = r.remember()
	}
	result, err := engine.Finish(ctx, p, judge.RecordOptions{
		Pause: func(*loop.State) string { return pause.Reason },
	})
	if err != nil {
		return result, err
	}
	// The ending tries again, and reports a failure.
	_ = worktree.SavePlan(r.Store)
	r.Display.judged(history.View(r.Store, result.State), result, r.Parallel > 0)
	if result.State.Status.Active() {
		return result, nil
	}
	r.ending, r.exit = result.Notice, exitFor(result.State.Status)
	if result.PausedByCaller {
		r.exit = pause.Exit
	}
	return result, errEnded
}
