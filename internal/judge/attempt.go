package judge

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
)

// Attempt is parallel work, which is judged in a fork: by its worker, and then by fan-in as it is merged.
type Attempt struct {
	// The work is the change from the commit Base to Tip, which the fork has checked out.
	Base, Tip string
	// Proofs are those that its judgements have gathered so far.
	Proofs *Proofs
}

// Proofs carry from one judgement of an attempt to the next.
type Proofs []gathered

// gathered is a proof, with what its prover was asked.
type gathered struct {
	loop.Proof
	prover int
	claim  loop.Claim
	// pass is the latest to have weighed it.
	pass *Pass
}

// readAttempt is readTree for an attempt. It returns the protected files' hashes in the fork, where git's filters
// may give them other bytes.
func (p *Pass) readAttempt(e *loop.Evidence) (protected map[string]string) {
	store, s, a := p.Store, p.began, p.input.Attempt
	name := strconv.Itoa(s.Pass + 1)
	if worker, _ := store.Worker(); worker > 0 {
		name = "worker-" + strconv.Itoa(worker)
	}
	repo, err := p.project()
	if err == nil {
		e.Checkpoint, err = repo.SaveAttempt(s, name, a.Base, a.Tip)
	}
	if err == nil {
		err = CompareTrees(store, repo, s, e)
	}
	if err != nil {
		e.Rejected = cmp.Or(e.Rejected, "its changes cannot be read: "+loop.AsReason(err))
	}
	e.NoWork = !assignment.ChangesWork(store.Root, s, e.Changes)
	protected = map[string]string{}
	for name := range s.Protected {
		if hash := check.HashFile(store.Root, name); hash != "" {
			protected[name] = hash
		}
	}
	if len(s.Protected) > 0 && err == nil {
		step, _ := repo.StepBetween(a.Base, a.Tip)
		changes, _ := repo.Diff(step.From, step.To)
		e.Tampered = slices.DeleteFunc(changes, func(c loop.Change) bool { return s.Protected[c.Path] == "" })
	}
	return protected
}

// prove asks the prover at some place in the list, unless it has answered for this attempt already.
func (p *Pass) prove(ctx context.Context, place int, claim loop.Claim) (loop.Proof, error) {
	prove, a := p.provers()[place].prove, p.input.Attempt
	if a == nil {
		return prove(ctx, claim)
	}
	for i, earlier := range *a.Proofs {
		if earlier.prover == place && p.isAnsweredBy(earlier, claim) {
			(*a.Proofs)[i].pass = p
			return earlier.Proof, nil
		}
	}
	proof, err := prove(ctx, claim)
	if err == nil && ctx.Err() == nil {
		*a.Proofs = append(*a.Proofs, gathered{proof, place, claim, p})
	}
	return proof, err
}

// isAnsweredBy is false if the merge makes a claim more than it was alone: it is now the last, or a check passes that
// no worker saw pass.
func (p *Pass) isAnsweredBy(earlier gathered, claim loop.Claim) bool {
	s, nowCompletes := p.began, claim.Completes && !earlier.claim.Completes
	if _, isReview := earlier.Proof.(loop.Review); isReview {
		hasCriteria := s.Terms.Criteria != nil || len(s.Work.PlanCriteria(*p.Evidence.Queue)) > 0
		sameChecks := claim.Recheck.Failed == nil || slices.Equal(claim.Recheck.Files, earlier.claim.Recheck.Files)
		return sameChecks && (!nowCompletes || !hasCriteria)
	}
	return !nowCompletes && !slices.ContainsFunc(p.Evidence.Checks, func(now loop.Check) bool {
		return s.Checks().Bears(now) && !slices.ContainsFunc(earlier.pass.Evidence.Checks, func(then loop.Check) bool {
			return s.Checks().Bears(then) && then.Command == now.Command && then.Item == now.Item
		})
	})
}

// unweighed is what was spent on reviews of the attempt that this judgement has no use for.
func (p *Pass) unweighed() (used loop.Usage) {
	for _, proof := range *p.input.Attempt.Proofs {
		if review, isReview := proof.Proof.(loop.Review); isReview && proof.pass != p {
			used = used.Plus(review.Used)
		}
	}
	return used
}
