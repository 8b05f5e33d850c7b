package judge

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// HoldToStart notes what the checks are made of, so that claims can be held to that.
func HoldToStart(store *state.Store, s *loop.State) {
	s.Progress.HoldTo(s.Progress.Good)
	if s.Progress.Good.Name == "" && s.Checks().HeldToOriginal() {
		s.Progress.OwnFiles = suite.Pin(store.Root, s.Commands(), s.Terms.MayEdit)
	}
}

// recheck runs the checks that accepted a claim again, aside, with their own files as they were.
func (p *Pass) recheck(ctx context.Context, claim loop.Claim) (loop.Proof, error) {
	store, s, evidence := p.Store, p.began, p.Evidence
	if s.Progress.Original.Name == "" {
		if changed := loop.Paths(check.ChangedFiles(store.Root, s.Progress.OwnFiles)); len(changed) > 0 {
			tests := slices.DeleteFunc(changed, func(name string) bool { return !project.IsTest(name) })
			return loop.Recheck{Files: tests, Obstacle: "there is no checkpoint of them, which needs git"}, nil
		}
		return loop.Recheck{}, nil
	}
	if evidence.Checkpoint.Name == "" {
		return cannotCompare(errors.New("the pass's files could not be checkpointed")), nil
	}
	r := rechecker{Pass: p, claim: claim}
	for _, c := range evidence.Checks {
		if s.Checks().Guards(c) {
			r.checks = append(r.checks, c)
		}
	}
	found := r.againstEveryBase(ctx)
	for _, doubt := range s.Doubts {
		if r.putsRight(ctx, doubt) {
			found.PutRight = append(found.PutRight, doubt)
		}
	}
	return found, nil
}

func cannotCompare(err error) loop.Recheck {
	return loop.Recheck{Files: []string{loop.UnknownFiles}, Obstacle: loop.AsReason(err)}
}

// rechecker has a claim, and the checks that bear it out. runs counts the bases that those were held to.
type rechecker struct {
	*Pass
	claim  loop.Claim
	checks []loop.Check
	runs   int
}

func (r *rechecker) againstEveryBase(ctx context.Context) (found loop.Recheck) {
	var written []string
	for _, base := range r.began.Progress.Bases() {
		answered := r.began.Answered(base)
		result := r.against(ctx, base, answered)
		written = append(written, result.Written...)
		if result.Failed != nil && result.Failed.Fault != "" && len(answered) > 0 && !result.Failed.PerItem {
			// The start's tests need not build beside those that were changed with consent.
			continue
		}
		if result.Failed != nil || result.Obstacle != "" && found.Obstacle == "" {
			found, found.Base = result, base.Checkpoint
		}
		if found.Failed != nil {
			found.Inherited = r.unchanged(found.Files, r.began.Progress.Accepted)
			break
		}
	}
	found.Written = slices.Compact(slices.Sorted(slices.Values(written)))
	return found
}

// putsRight reports whether a doubt's check now passes as it was then. To have its files back is not enough,
// since another edit may keep them from running.
func (r *rechecker) putsRight(ctx context.Context, doubt loop.Doubt) bool {
	ran := slices.ContainsFunc(r.checks, func(c loop.Check) bool { return c.Command == doubt.Command })
	restored := doubt.Base.Name != "" && r.unchanged(doubt.Files, doubt.Base)
	worthRun := restored && doubt.Command == "" ||
		ran && (restored || !r.unchanged(doubt.Files, r.began.Progress.Accepted))
	if doubt.Base.Name == "" || !worthRun {
		return false
	}
	others := loop.Without(r.began.Doubts.Files(), doubt.Files)
	result := r.against(ctx, loop.Base{Checkpoint: doubt.Base}, others)
	return result.Failed == nil && result.Obstacle == ""
}

// unchanged reports whether some files are known to be as they are in a checkpoint.
func (r *rechecker) unchanged(files []string, then loop.Checkpoint) bool {
	claim, _, err := r.workSince(then, "")
	return err == nil && len(timeline.ChangedAmong(claim.Changes, files)) == 0
}

// against runs the checks that a base covers with their own files as it has them.
func (r *rechecker) against(ctx context.Context, base loop.Base, answered []string) loop.Recheck {
	checks := slices.DeleteFunc(slices.Clone(r.checks), func(c loop.Check) bool { return !base.Covers(r.claim, c) })
	if len(checks) == 0 {
		return loop.Recheck{}
	}
	r.runs++
	claim, _, err := r.workSince(base.Checkpoint, "aside-"+strconv.Itoa(r.runs))
	if err != nil {
		return cannotCompare(err)
	}
	claim.Checks, claim.Holds = checks, r.began.Checks().AsGoodAs(r.checks)
	claim.MayEdit = slices.Concat(claim.MayEdit, assignment.Files(r.Store.Root, r.began))
	claim.Changes = withoutFiles(claim.Changes, answered)
	return suite.Recheck(ctx, claim)
}

func withoutFiles(changes []loop.Change, names []string) []loop.Change {
	return slices.DeleteFunc(changes, func(c loop.Change) bool { return slices.Contains(names, c.Path) })
}
