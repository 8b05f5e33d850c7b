package loop

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A claim that the checks accept has two more questions to answer: do the checks pass as they were, and
// does the reviewer agree?

// ClaimHistory is what went before the next claim on one item, or on the whole task.
type ClaimHistory struct {
	// These say which of the refusals that come only once it has had.
	RefusedForChecks bool `json:"refusedForChecks,omitempty"`
	RefusedAsStory   bool `json:"refusedAsStory,omitempty"`
	// Reason is the agent's latest for changing a check, and Findings are the reviewer's latest.
	Reason   string    `json:"reason,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// Claimed is what a pass would get accepted, as its evidence stands.
type Claimed struct {
	// Items are the keys of those that it would finish, and Completes means that it would end the loop.
	Items     []string
	Completes bool
	History   ClaimHistory
}

// Any reports whether there is a claim to look into.
func (c Claimed) Any() bool { return c.Completes || len(c.Items) > 0 }

// ClaimOf tells the engine whether more evidence is worth gathering, and about what.
func ClaimOf(s State, evidence Evidence) Claimed {
	outcome := judge(s, evidence)
	completes := outcome.State.Status == Complete || outcome.State.Held != nil
	return Claimed{outcome.Record.Settled, completes, s.historyOf(evidence)}
}

func (s State) claimKey(evidence Evidence) string { return cmp.Or(evidence.Item, s.Work.Current) }

// canSparePass reports whether refusing this claim leaves room to make it again, and for every item after it.
func (j *judgement) canSparePass() bool {
	needed := 1
	if queue := j.evidence.Queue; queue != nil {
		board := j.Work.Board(*queue)
		for _, entry := range j.Work.claims(board, j.evidence.Reply, j.key) {
			entry.Standing = Done
		}
		needed += len(board.IDs(Pending))
		i, known := j.Work.index()[j.key]
		if known && j.Work.Items[i].Failures+1 >= cmp.Or(j.Terms.MaxAttempts, DefaultAttempts) {
			return false
		}
	}
	spent, _ := j.Spent()
	return spent == "" && !j.evidence.NoAgent && (j.Limit.Max == 0 || j.Pass+needed <= j.Limit.Max)
}

// judgeRecheck refuses, once, a claim that holds only because the checks were changed.
func (j *judgement) judgeRecheck() {
	recheck, history := j.evidence.Recheck, &j.history
	files, review := List(recheck.Files), j.evidence.Review
	if len(recheck.Written) > 0 {
		j.notify(Notice{Kind: ChecksWritten, Files: recheck.Written})
	}
	switch {
	case recheck.Obstacle != "":
		j.doubt("the checks' own files were changed (" + files + "), and the checks could not be run as they were: " +
			recheck.Obstacle)
	case recheck.Failed == nil:
	case history.Reason == "" && !history.RefusedForChecks && j.canSparePass():
		history.RefusedForChecks, j.refusedOnce = true, true
		who := "you"
		if recheck.Inherited {
			who = "an earlier item"
		}
		why := "`" + recheck.Failed.Command + "` passes only because " + who + " changed " + files
		j.objection = &objection{why: why}
		j.Progress.Failures = append(j.Progress.Failures, *recheck.Failed)
		j.notify(Notice{Kind: ChecksChanged, Files: recheck.Files})
	case review != nil && review.ChecksAccepted:
		j.notify(Notice{Kind: ChangeAccepted, Command: recheck.Failed.Command, Files: recheck.Files})
	default:
		j.doubt("`" + recheck.Failed.Command + "` fails with these files as they were: " + files + ". " +
			"The agent's reason: " + cmp.Or(history.Reason, "none"))
	}
}

// judgeReview refuses a claim that the reviewer failed, or could not judge.
func (j *judgement) judgeReview() {
	review := j.evidence.Review
	if review == nil {
		return
	}
	j.record.Review = review
	switch earlier := j.history.Findings; review.Result {
	case Passed:
	case Failed:
		j.history.Findings = review.Findings
		// Any edit changes the tree, so only the reviewer can say whether the pass got anywhere.
		j.inCircles = len(earlier) > 0 && review.Resolved == 0 && len(review.Findings) >= len(earlier)
		j.progressed = j.progressed || len(earlier) > 0
		j.objection = &objection{why: "the reviewer failed it"}
		if len(review.Findings) > 0 {
			j.objection.why += ": " + strings.TrimSuffix(clip(review.Findings[0].String(), 200), ".")
		}
	default:
		j.objection = &objection{why: review.problem(), unavailable: true}
	}
}

func (r *Review) problem() string {
	if r == nil || r.Result == Passed || r.Result == Failed {
		return ""
	}
	return "the review is unavailable: " + r.Cause
}

func (f Finding) String() string {
	place := f.File
	if f.File != "" && f.Line > 0 {
		place += ":" + strconv.Itoa(f.Line)
	}
	return strings.TrimPrefix(place+": "+f.Problem, ": ")
}

// judgeStory refuses, once, a story that is marked with no work behind it, or with a criterion taken out of it.
// It returns the objection, or nil.
func (w queuePass) judgeStory(entry *Entry) *objection {
	record := w.recordOf(entry.Key)
	checked := w.queue.Markable && w.Progress.Original.Tree != "" && (w.HasCheck() || w.Terms.Review != nil)
	// In any loop, deleting a box is not doing it.
	lost := record.lostSteps(entry.Item)
	if checked {
		lost = record.lost(entry.Item)
	}
	confirms := func(c Check) bool { return c.PerItem && c.Item == entry.ID && c.Result == Passed }
	var fault, advice string
	// A reviewer is shown the criteria as they were pinned.
	if len(lost) > 0 && w.Terms.Review == nil {
		fault = "with acceptance criteria removed or reworded (" + List(lost) + ")"
		advice = "They still apply: put them back and meet them"
	} else if checked && w.evidence.NoWork && !slices.ContainsFunc(w.evidence.Checks, confirms) && !w.moved(entry) {
		fault = "with no change outside the plan"
		advice = "Do the work or, if none is needed, say why and mark it again"
	}
	switch excuse := record.excuseIn(entry.Item); {
	case fault == "" && excuse != "":
		text := entry.ID + " was ticked with a note that it was not done: " + clip(excuse, 200)
		w.doubts = append(w.doubts, Doubt{Items: []string{entry.Key}, Text: text})
	case fault == "":
	case !w.history.RefusedAsStory && w.canSparePass() && !record.Redone:
		w.refusedAsStory = true
		return &objection{why: "it was marked " + fault + ". " + advice}
	default:
		w.doubts = append(w.doubts, Doubt{Items: []string{entry.Key}, Text: entry.ID + " was marked " + fault})
	}
	return nil
}

// moved reports whether the item was to move the plan, which is work although no other file shows it.
func (w queuePass) moved(entry *Entry) bool {
	asked := strings.ToLower(entry.Title + entry.Description)
	return w.queue.File != w.Terms.Queue.File && w.queue.File != "" &&
		(strings.Contains(asked, "move") || strings.Contains(asked, "archive"))
}

func (j *judgement) doubt(text string) {
	recheck := j.evidence.Recheck
	doubt := Doubt{Text: text, Files: recheck.Files, Base: recheck.Base}
	if recheck.Failed != nil {
		doubt.Command = recheck.Failed.Command
	}
	j.doubts = append(j.doubts, doubt)
}

// keepClaim records what follows from the pass's claim, whether or not it was accepted.
func (j *judgement) keepClaim() {
	settled := j.record.Settled
	// What was doubted of an item that is done again, or is open again, no longer holds.
	j.Doubts = doubtsOf(j.Doubts, without(j.Work.doneKeys(), settled))
	if len(settled) > 0 || j.facts.claimHolds() {
		j.acceptClaim()
	}

	j.history.RefusedAsStory = j.history.RefusedAsStory || j.refusedAsStory
	j.Progress.Claims = maps.Clone(j.Progress.Claims)
	delete(j.Progress.Claims, j.key)
	h := j.history
	if len(settled) == 0 && (h.RefusedForChecks || h.RefusedAsStory || h.Reason != "" || len(h.Findings) > 0) {
		if j.Progress.Claims == nil {
			j.Progress.Claims = map[string]ClaimHistory{}
		}
		j.Progress.Claims[j.key] = h
	}
}

// acceptClaim opens the claim's doubts, closes those that it has put right, and moves what the next is held to.
func (j *judgement) acceptClaim() {
	settled, now, recheck := j.record.Settled, j.evidence.Checkpoint, j.evidence.Recheck
	// A check that is still red was not run as it was, so an edit to it is yet to be answered for.
	green, open := len(j.Progress.Failures) == 0 && now.Name != "", len(j.Doubts)
	j.Doubts = slices.DeleteFunc(j.Doubts, func(d Doubt) bool {
		return green && slices.ContainsFunc(j.evidence.PutRight, d.same)
	})
	putRight := len(j.Doubts) < open
	for _, doubt := range j.doubts {
		if doubt.Items == nil && len(settled) > 0 {
			doubt.Items, doubt.Text = settled, List(j.settled)+": "+doubt.Text
		}
		isNew := !slices.ContainsFunc(j.Doubts, doubt.same)
		if isNew && len(without(doubt.Items, settled)) == 0 && len(j.Doubts) < doubtsKept {
			j.Doubts = append(j.Doubts, doubt)
		}
	}
	if j.Progress.Original.Tree == "" || now.Tree == "" {
		return
	}
	if len(settled) > 0 {
		j.Progress.Accepted = now
		if recheck.Failed == nil && j.history.Reason != "" {
			j.Progress.keepReason(List(j.settled), j.history.Reason)
		}
	}
	if review := j.evidence.Review; recheck.Failed != nil && review != nil && review.ChecksAccepted {
		j.Progress.except(recheck.Files)
	}
	// A doubt about the whole task is found anew with each claim, so its base must stay.
	if green && (len(settled) > 0 || putRight && len(j.doubts) == 0) {
		j.Progress.overtake(now)
	}
}

// completion is how the loop would complete, if its claim holds.
func (j *judgement) completion() Completion {
	review := j.evidence.Review
	return Completion{j.facts.Claim, j.confirmed(), review != nil && review.Result == Passed}
}

// whyUnverified is the fact Unverified.
func (j *judgement) whyUnverified() string {
	switch {
	case !j.Terms.RequireVerified || !j.facts.claimHolds():
		return ""
	case len(j.Doubts) > 0:
		return "it is not verified, with " + Count(len(j.Doubts), "doubt")
	case !j.confirmed():
		return "no command confirmed all of it"
	}
	return ""
}
