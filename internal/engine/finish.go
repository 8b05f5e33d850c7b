package engine

import (
	"context"

	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/state"
)

// Finish records a judged pass, and does what follows: --on-pass, and the ending if the loop has stopped.
func Finish(ctx context.Context, p *judge.Pass, o judge.RecordOptions) (judge.Result, error) {
	result, err := p.Record(ctx, o)
	if err != nil {
		return result, err
	}
	store := p.Store
	if problem := runUserCommand(store, result.State, "--on-pass", result.State.Terms.OnPass); problem != "" {
		result.Notify(loop.Problems(problem)...)
		// The journal's last entry for a pass counts. If this one cannot be written, the user is still told.
		_, _ = store.Update(func(change *state.Change) error {
			change.Record = &result.Record
			return judge.AtPass(result.State)(change)
		})
	}
	result.State = p.HandBack(result)
	if result.State.Status.Active() && (result.Broken != nil || result.State.Terms.OnPass != "") {
		// A command may have taken a while, or stopped the loop itself.
		if now, err := store.Peek(); err == nil && !now.Status.Active() {
			result.State = now
		}
	}
	s, sent := result.State, state.Messages{}
	if !s.Status.Active() {
		result.Prompt = ""
	}
	if !s.Owner.Runner {
		// A runner adds to the prompt, and keeps that with the reply.
		sent = state.Messages{Pass: s.Pass + 1, Prompt: result.Prompt}
	}
	judged := state.Messages{Pass: result.Record.Pass, Prompt: p.Evidence.Prompt, Reply: p.Evidence.Message}
	store.KeepMessages(s.ID, judged, sent)
	if result.Notice = report.Progressing(result.Outcome); !s.Status.Active() {
		result.Notice = runEndActions(store, s, result.Record.Notices...)
	}
	return result, nil
}
