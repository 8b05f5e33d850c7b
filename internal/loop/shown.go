package loop

import (
	"cmp"
	"slices"
)

// Question asks whether the checks show the work on one item, or on the whole task.
type Question struct {
	// Key is the item's, or empty.
	Key string
	// Checks bear the work out now. Before has those that ran on the files which it began with.
	Checks, Before []Check
	// Failed lists the commands that have failed in a pass since.
	Failed []string
}

// Shown answers a claim's questions, by key.
type Shown struct {
	Answers map[string]Basis
	// Untried means that the old source could not be tried, which no further test would change.
	Untried bool
}

// claimedKeys are those of the items that the claim would finish, or the one empty key of a task.
func (j *Judgement) claimedKeys(claim Claim) []string {
	if j.state.Terms.Queue == nil && claim.Completes {
		return []string{""}
	}
	return claim.Items
}

// Questions are those that the claim's checks must be run again to answer.
func (j *Judgement) Questions() (all []Question) {
	keys := j.claimedKeys(j.Claim())
	for _, key := range keys {
		if q, known := j.question(key, keys); known.Verdict == "" {
			all = append(all, q)
		}
	}
	return all
}

// question returns what is to be asked of one of the claimed keys, or the answer if the results give it.
func (j *Judgement) question(key string, claimed []string) (Question, Basis) {
	progress, entry := j.state.Progress, j.items.board.Find(key)
	q := Question{Key: key, Before: progress.Before, Failed: progress.Claims[key].Failed}
	if entry != nil && slices.Contains(j.items.unchecked, entry.ID) {
		return q, Basis{Verdict: NotChecked, Why: "its own commands were never approved"}
	}
	// One failure on the old source cannot speak for several items.
	sharesPass := len(claimed) > 1 && key != j.key && (slices.Contains(claimed, j.key) || key != claimed[0])
	var besides Basis
	for _, c := range j.Evidence.Checks {
		switch {
		case c.PerItem && (entry == nil || c.Item != entry.ID), c.Role == RoleScore && !j.state.Checks().Bears(c):
		case !j.state.Checks().Guards(c):
			return q, Basis{Verdict: NotChecked, Why: c.Problem() + ", so it could not guard the work"}
		case sharesPass && !c.PerItem:
			besides = NothingShown("it was finished in one pass with another item")
		case c.Role != RoleScore:
			q.Checks = append(q.Checks, c)
		case j.lackedTarget(q):
			why := "the score lacked the target of " + j.state.Terms.Score.Target + ", and is " + c.Number + " now"
			besides = Basis{Verified, []string{c.Command}, why}
		default:
			besides = NothingShown("the score is not known to have lacked its target")
		}
	}
	if len(q.Checks) > 0 && besides.Verdict != Verified {
		return q, Basis{}
	}
	besides.Verdict = cmp.Or(besides.Verdict, NotChecked)
	return q, besides
}

func (j *Judgement) lackedTarget(q Question) bool {
	terms, scores := j.state.Terms.Score, j.state.Progress.Scores
	before := cmp.Or(scoreOf(q.Before), scores.Baseline)
	return before != "" && !terms.Reached(before) || slices.Contains(q.Failed, terms.Command)
}

// basisOf is what stands behind one of the keys that the pass has got accepted.
func (j *Judgement) basisOf(key string, accepted []string) Basis {
	if _, known := j.question(key, accepted); known.Verdict != "" {
		return known
	}
	basis := j.shown.Answers[key]
	basis.Verdict = cmp.Or(basis.Verdict, ChecksPass)
	return basis
}

// weigh asks for a test, once, if the user wants nothing less than "verified".
func (shown Shown) weigh(j *Judgement) {
	j.shown = shown
	basis, asked := shown.Answers[j.key]
	if !asked || basis.Verdict == Verified || shown.Untried || !j.state.Terms.RequireVerified ||
		j.history.RefusedForProof || len(j.doubts) > 0 || !j.canSparePass() {
		return
	}
	j.history.RefusedForProof, j.refusedForWork = true, true
	j.objection = &objection{why: "the checks do not show this change: " + basis.Why + ". Add a test that fails " +
		"without it and asserts the result or, if no behaviour has changed, say so and claim again"}
}

// isIdle reports that no file has changed since the work in hand began, and that no check has got better.
func (j *Judgement) isIdle() bool {
	s := j.state
	if !j.Evidence.NoWork || s.Progress.Original.Tree == "" || !s.Checks().Any() && s.Terms.Review == nil {
		return false
	}
	return !slices.ContainsFunc(j.Evidence.Checks, func(now Check) bool {
		before, ran := now.among(s.Progress.Before)
		wasRed := slices.Contains(j.history.Failed, now.Command) || ran && !s.Checks().Bears(before)
		return wasRed && s.Checks().Bears(now)
	})
}

// WorksOutsideFiles reports a task that may be done without a change to any file.
func (t Terms) WorksOutsideFiles() bool {
	return t.Criteria != nil && (t.Criteria.Name == "review" || t.Criteria.Name == "investigation")
}

// taskIsIdle is isIdle for a loop without a queue.
func (j *Judgement) taskIsIdle() bool {
	return j.state.Terms.Queue == nil && j.state.Checks().Any() && !j.state.Terms.WorksOutsideFiles() && j.isIdle()
}

// assessTask refuses, once, the claim of a task that has no work behind it.
func (j *Judgement) assessTask() {
	switch {
	case !j.taskIsIdle() || !j.Claim().Completes:
	case !j.history.RefusedAsStory && j.canSparePass():
		j.history.RefusedAsStory, j.refusedForWork = true, true
		j.objection = &objection{why: "no file has changed. Do the work or, if none is needed, say why and claim again"}
	default:
		j.doubts = append(j.doubts, doubtOf(Notice{Kind: IdleTask}))
	}
}

// Shown says what showed the items that a pass finished, unless one is in doubt. It is empty if nothing did.
func (r Record) Shown() string {
	isOfOne := func(d Doubt) bool { return len(Without(d.Items, r.Settled)) < len(d.Items) }
	if len(r.Settled) == 0 || r.Verdict != Verified || slices.ContainsFunc(r.Doubts, isOfOne) {
		return ""
	}
	return r.Why
}

// OwnAtStart are the commands of the pending items. One confirms an item that changes no file only if it
// has failed before.
func (all Checks) OwnAtStart() (checks []Check) {
	for _, record := range all.work.Items {
		for _, command := range record.Commands {
			isStanding := slices.ContainsFunc(all.standing(), func(c Check) bool { return c.Command == command })
			if record.IsOpen() && !isStanding && slices.Contains(all.allowed, command) {
				id := cmp.Or(record.ID, record.Key)
				own := Check{Role: RoleItem, Command: command, Name: record.Key, Item: id, PerItem: true}
				checks = append(checks, own)
			}
		}
	}
	return checks
}

// NoteFailed records that an item's own check has failed.
func (p *Progress) NoteFailed(c Check) {
	if p.Claims == nil {
		p.Claims = map[string]ClaimHistory{}
	}
	history := p.Claims[c.Name]
	history.Failed = append(history.Failed, c.Command)
	p.Claims[c.Name] = history
}
