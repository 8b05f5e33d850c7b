package loop

import (
	"cmp"
	"slices"
)

// Judgement is one finished pass on its way through three stages. Assess finds what the pass claims, and what the
// checks have against that. Object weighs a further proof, such as a review. Conclude gives the next state.
type Judgement struct {
	// Evidence is as it counts: Rejected says so as soon as the work cannot be taken. The caller may still add
	// what bears on no claim, such as a notice.
	Evidence Evidence

	// state is the loop as the pass found it, with the pass counted.
	state State
	// key is that of the item in hand, and history what went before its claim.
	key     string
	history ClaimHistory
	items   itemClaims

	// failings are what the checks, the checklist, the protected files and the score have against a completion.
	failings []objection
	// stuck is an objection that only the user can clear, if there is one.
	stuck objection
	// worse says why the pass should be undone, and failures are the checks that the next prompt shows.
	worse    string
	failures []Check

	proofs  []Proof
	recheck Recheck
	shown   Shown
	review  *Review
	// objection is a proof's, against all of the claim. The doubts come with the claim if it stands.
	objection *objection
	doubts    []Doubt
	notices   Notices

	// refusedOnce and refusedForWork are refusals that the agent can overrule, and room is what they were weighed by.
	refusedOnce, refusedForWork bool
	room                        *room
	// answeredReview means that the reviewer had findings before, and inCircles that none of them is resolved,
	// or that a commit hook has repeated its refusal.
	answeredReview, inCircles bool
}

// Claim is what a pass would get accepted, as its judgement stands.
type Claim struct {
	// Items are the keys of those that it would finish, and Completes means that it would end the loop.
	Items     []string
	Completes bool
	// History is what went before it, and Recheck what came of the checks as they were, if they have run.
	History ClaimHistory
	Recheck Recheck
}

// Stands reports whether there is a claim that nothing objects to so far.
func (c Claim) Stands() bool { return c.Completes || len(c.Items) > 0 }

// Proof is evidence that costs too much to gather for any claim but one that stands.
type Proof interface {
	// weigh may object to the claim, doubt it, or give notices.
	weigh(*Judgement)
}

// Assess begins the judgement of a finished pass of an active loop.
func Assess(s State, evidence Evidence) *Judgement {
	j := &Judgement{Evidence: evidence, state: s.counting(evidence), key: s.Work.claimKey(evidence)}
	j.history = s.Progress.Claims[j.key]
	j.history.Reason = cmp.Or(evidence.Reply.CheckChanged, j.history.Reason)
	if evidence.Displaced == "" {
		j.assessChecks()
		j.assessChecklist()
		j.assessProtected()
		j.assessScore()
		j.assessItems()
		j.rejectIfDenied()
		j.assessTask()
	}
	j.rejectFaultyMerge()
	return j
}

// Claim is what stands so far.
func (j *Judgement) Claim() Claim {
	claim, evidence := Claim{History: j.history, Recheck: j.recheck}, j.Evidence
	if evidence.Displaced != "" {
		return claim
	}
	objections := j.objections()
	claim.Items = j.items.accepted(objections)
	queueDone := evidence.Queue != nil && j.allDone(claim.Items, objections)
	unopposed := len(j.failings)+len(evidence.Reply.Blocked) == 0 && j.objection == nil && evidence.Rejected == ""
	noItems := evidence.Queue == nil && j.state.Terms.Queue == nil
	claim.Completes = unopposed && (queueDone || noItems) && j.claimOfCompletion(queueDone) != ""
	return claim
}

// Object holds the claim to a proof.
func (j *Judgement) Object(proof Proof) {
	j.proofs = append(j.proofs, proof)
	proof.weigh(j)
	j.rejectFaultyMerge()
}

// Conclude ends the judgement. now is the loop as it is at last: a message, a meter or an approval may have changed it.
func (j *Judgement) Conclude(now State) Outcome {
	now.Progress.Scores = j.state.Progress.Scores
	j.followUpLateWords(&now)
	if j.isOutdatedBy(now) {
		proofs := j.proofs
		j.Evidence.Queue = now.Terms.withAdded(j.Evidence.Queue)
		j = Assess(now, j.Evidence)
		for _, proof := range proofs {
			j.Object(proof)
		}
	}
	if now.Terms.Review != nil && j.review == nil && j.Claim().Stands() {
		// Leaving the review out can never pass.
		j.Object(Review{Result: Unavailable, Cause: "it was not run"})
	}
	return (&conclusion{State: now.counting(j.Evidence), Judgement: j}).conclude()
}

// isOutdatedBy reports whether the rules have changed while the checks ran, as `allow` changes them.
func (j *Judgement) isOutdatedBy(now State) bool {
	if j.room != nil && j.room.found != now.counting(j.Evidence).Allowance().hasRoomFor(j.room.passes) {
		return true
	}
	if j.Evidence.Queue != nil && j.Evidence.Displaced == "" {
		now.Work.meet(j.items.queue)
	}
	return !now.Terms.SameAs(j.state.Terms) || !slices.Equal(now.Commands(), j.state.Commands()) ||
		len(now.Work.Items) != len(j.state.Work.Items)
}

// counting returns the loop with a pass added to its count, its clock and its meter.
func (s State) counting(pass Evidence) State {
	s.Tick(pass.Now)
	s.Pass++
	s.Clock.PassBegan = s.Clock.Elapsed
	s.Meter.Used = s.Meter.Used.Plus(pass.Used).Plus(pass.CheckTime)
	return s
}

func (w Work) claimKey(evidence Evidence) string { return cmp.Or(evidence.Item, w.Current) }

// trustsResults reports whether the pass's results may be the ones to beat. Those of changed checks would
// punish the agent for changing them back.
func (j *Judgement) trustsResults() bool { return len(j.Evidence.Tampered) == 0 && !j.refusedOnce }

// regression is a check that the pass broke, or nil.
func (j *Judgement) regression() *Check { return j.state.Progress.Regression(j.Evidence.Checks) }
