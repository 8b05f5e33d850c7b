package runner

import (
	"context"
	"strings"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
)

// patience has a reviewer's rate limit or outage waited out as the agent's is. A review by the loop's own host
// goes to the next in the order, as a pass would.
func (r *Run) patience(s loop.State) judge.Patience {
	inOrder := reviewsItself(s.Terms) && len(r.order.all) > 1
	waits, waited := 0, time.Duration(0)
	retry := func(ctx context.Context, name string, failure host.Failure) (string, error) {
		cuttable, cut := context.WithCancelCause(ctx)
		defer cut(nil)
		job := agentJob{Pass: s.Pass + 1}
		active := r.addJob(job, cut)
		defer r.removeJob(active)
		if failed := r.order.named(name); inOrder && failed != nil {
			r.setHostAside(failed, job, failure, time.Now())
			next, err := r.nextAgent(cuttable, active, "the reviewer ", &waited)
			if err != nil {
				return "", err
			}
			return next.Host, nil
		}
		wait := nextWait(waits, time.Until(failure.Reset), r.MaxWait-waited)
		if !failure.Temporary() || wait == 0 {
			return "", r.giveUp(strings.TrimSpace("the reviewer "+name), failure)
		}
		waits, waited = waits+1, waited+wait
		r.wait(cuttable, active, failure, wait)
		return name, r.whyCut(cuttable)
	}
	if inOrder {
		return judge.Patience{MaxWait: r.order.ownRetry(r.MaxWait), Retry: retry}
	}
	return judge.Patience{MaxWait: r.MaxWait, Retry: retry}
}
