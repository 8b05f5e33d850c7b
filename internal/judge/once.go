package judge

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Verification is the judgement of work that no loop did, as the only pass of a loop that is never stored.
type Verification struct {
	loop.Outcome
	work.Since
}

// Once judges the work since a commit, by the terms of a loop that is never stored.
func Once(
	ctx context.Context, store *state.Store, repo *work.Repo, s loop.State, since work.Since,
) (v Verification, err error) {
	v.Since = since
	evidence := loop.Evidence{Reply: loop.Reply{Promised: true}, NoAgent: true, NoWork: len(v.Changes) == 0}
	here := Checker{Store: store, Retry: always}
	evidence.Checks = here.Run(Metering(ctx, &evidence.CheckTime), s, s.Checks().Due(evidence))
	evidence.Now = time.Now()
	j := loop.Assess(s, evidence)
	ctx = Metering(ctx, &j.Evidence.CheckTime)

	claim, err := Checker{Store: store}.inCopy(s, repo, evidence.Checks)
	if err != nil {
		return v, err
	}
	claim.Changes, claim.Old = v.Changes, v.Old
	defer func() {
		_ = fork.RemoveCopy(claim.Folder)
		// It stays if a loop has something in it.
		_ = os.Remove(filepath.Dir(claim.Folder))
	}()
	if j.Claim().Stands() {
		j.Object(suite.Recheck(ctx, claim))
		j.Object(answer(ctx, claim, j.Questions(), false))
	}
	if claimed := j.Claim(); claimed.Stands() && s.Terms.Review != nil && ctx.Err() == nil {
		j.Object(v.review(ctx, store, s, claimed, evidence.Checks))
	}
	v.Outcome = j.Conclude(s)
	return v, context.Cause(ctx)
}

// review takes the commits' messages for the task.
func (v Verification) review(
	ctx context.Context, store *state.Store, s loop.State, claimed loop.Claim, checks []loop.Check,
) loop.Review {
	m := review.Material{Checks: checks, Shell: s.Shell}
	if claimed.Recheck.Failed != nil {
		m.ChangedChecks = claimed.Recheck.Files
	}
	messages, err := v.Messages()
	m.Task = "Make a change that is whole and works. Its commits, if it has any, describe it so:\n\n" + messages
	diff, diffErr := v.Patch(func(name string) bool { return secret.IsEnvFile(path.Base(name)) })
	if err = cmp.Or(err, diffErr); err != nil {
		return loop.Review{Result: loop.Unavailable, Cause: loop.AsReason(err)}
	}
	if m.Diff = diff; len(diff) > review.MostDiff {
		m.Diff = "It is too large to show. These files have changed: " + strings.Join(loop.Paths(v.Changes), ", ")
	}
	result, _ := review.Run(ctx, review.Reviewer(s), store.Root, m, s.Terms.Timeout(), 0)
	return result
}
