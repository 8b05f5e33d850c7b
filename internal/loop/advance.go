package loop

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// ProgressFile is where a PRD loop's agent keeps its notes. Writing there is not progress.
	ProgressFile = "progress.txt"
	// These bound what a long loop carries along.
	hypothesesKept = 50
	filesRecorded  = 200
	failuresShown  = 4
)

// Outcome is what follows from a pass.
type Outcome struct {
	State  State
	Record Record
	// Restore means that the tree goes back to State.Progress.Good, even if the loop has ended.
	Restore bool
	// Broken is the check whose failure that is for, if it is for one.
	Broken *Check
	// Marks are to be written to the queue's source.
	Marks []Mark
	// Settled lists the ids of the items that this pass finished.
	Settled []string
	// Refused means that the agent declared the promise and it did not hold.
	Refused bool
	// Rejected says why the pass's work was not taken, if it was not.
	Rejected string
	// Objection says why an item that the checks accepted was reopened after all.
	Objection string
	// NewResults means that a check came out otherwise than before.
	NewResults bool
	// Unapproved means that the state file or the queue's source has changes that wait for the user's approval.
	Unapproved bool
	// GivenUp is the id of the item in hand, if the pass left it undone for good.
	GivenUp string
	// harmless means that the pass broke nothing.
	harmless bool
}

// Notify adds a notice to a pass that has been judged.
func (o *Outcome) Notify(notices ...Notice) {
	for _, n := range notices {
		o.State.NotifyIn(&o.Record, n)
	}
}

// judgement is a pass being turned into facts for the decision table. Its State becomes the next one.
type judgement struct {
	State
	evidence Evidence
	facts    Facts
	record   Record

	// refusals are the facts' own, and stuckOn is the one that the fact Stuck states.
	refusals []objection
	stuckOn  objection

	blocked    []string
	marks      []Mark
	settled    []string
	discovered int
	// doneBefore holds the keys of the items that were done when the pass began.
	doneBefore []string
	// unchecked lists the items whose own commands never ran, for want of approval.
	unchecked []string

	// key is that of the item in hand, and history what went before its claim.
	key     string
	history ClaimHistory
	// objection is the recheck's or the reviewer's, and doubts are those that come with the claim if it stands.
	objection *objection
	doubts    []Doubt
	// storyObjection is the last of these, or of a story's own, that reopened an item.
	storyObjection string

	progressed, tookStep, gaveUp, queueDone, unapproved bool
	// refusedOnce and refusedAsStory are refusals that the agent can overrule.
	// inCircles is a review with nothing resolved.
	refusedOnce, refusedAsStory, inCircles bool
}

// Advance judges one finished pass of an active loop.
func Advance(state State, evidence Evidence) Outcome {
	evidence = Screen(state, evidence)
	// Only the final judgement knows this, so the claim has been looked into in case no pass can be spared.
	evidence.missedMessage = len(state.Talk.Undelivered()) > 0
	outcome := judge(state, evidence)
	outcome.Rejected = evidence.Rejected
	return outcome
}

func judge(state State, evidence Evidence) Outcome {
	j := &judgement{State: state, evidence: evidence, blocked: evidence.Reply.Blocked}
	j.doneBefore = state.Work.doneKeys()
	j.key, j.history = state.claimKey(evidence), state.historyOf(evidence)
	if evidence.Rejected == "" && evidence.Displaced == "" {
		j.evidence.Checks = j.Progress.settleScore(state.withMissing(evidence.Checks))
	}
	j.countPass()
	j.judgeWait()
	if evidence.Displaced != "" {
		return j.pauseForMissingWork()
	}

	j.judgeChecks()
	j.judgeCriteria()
	j.judgeTree()
	j.judgeRecheck()
	improved := j.judgeScore()
	if len(evidence.Lost) > 0 && j.facts.Worse == "" {
		j.notify(Notice{Kind: UsersWorkLost, Pass: j.Pass, Files: evidence.Lost, Undo: cmp.Or(j.Progress.Good.Name, "0")})
	}
	j.judgeReview()
	j.judgeCommit()
	if j.objection != nil {
		j.refuse(*j.objection)
	}
	if evidence.Queue != nil {
		work := j.judgeClaims()
		j.countStall(improved)
		work.finish()
	} else {
		j.countStall(improved)
		if j.Terms.Queue != nil {
			j.refuse(objection{why: "the queue cannot be read: " + evidence.QueueError})
			j.notify(Notice{Kind: QueueUnreadable, Detail: evidence.QueueError})
		}
	}
	if evidence.Rejected != "" {
		j.refuse(j.evidence.rejection())
	}
	j.facts.Claim = j.claim()
	j.facts.Stalled, j.facts.Patience = j.Progress.Stalled, j.Patience()
	j.facts.Spent, _ = j.Spent()
	if len(j.blocked) > 0 {
		j.facts.Blocked = "the agent is blocked: " + strings.Join(j.blocked, "; ")
	}
	j.judgeTalk()
	j.keepClaim()
	j.facts.Unverified = j.whyUnverified()
	j.Progress.BeforeItem, j.Progress.NoWork = Checkpoint{}, false
	if j.Work.Current != "" && j.Work.Current == state.Work.Current {
		j.Progress.BeforeItem, j.Progress.NoWork = state.Progress.ItemStart(), evidence.NoWork
	}
	return j.conclude(Decide(j.facts))
}

// countPass adds the pass to the clock and the meter, and clears what belonged to the one before.
func (j *judgement) countPass() {
	j.Tick(j.evidence.Now)
	j.Pass++
	j.Clock.PassBegan = j.Clock.Elapsed
	j.Meter.Used = j.Meter.Used.Plus(j.evidence.Used)
	if review := j.evidence.Review; review != nil {
		j.Meter.Used, j.Meter.Review = j.Meter.Used.Plus(review.Used), j.Meter.Review.Plus(review.Used)
	}
	j.Meter.Admitted = j.Spend().ToolCalls
	j.Status, j.Feedback = Running, nil
	for _, n := range j.evidence.Notices {
		j.notify(n)
	}
}

func (j *judgement) refuse(o objection) {
	j.refusals, j.facts.Refusals = append(j.refusals, o), append(j.facts.Refusals, o.why)
}

func (j *judgement) notify(n Notice) { j.NotifyIn(&j.record, n) }

// pauseForMissingWork does not judge the pass: checks that pass now would be about something else.
func (j *judgement) pauseForMissingWork() Outcome {
	reason := j.evidence.Displaced +
		", so no check would be about the work at hand. Put that back, or resume to go on without it"
	j.Stop(Paused, Displaced, reason, j.evidence.Now)
	j.record.Rejected = true
	j.recordPass(Paused, reason)
	return Outcome{State: j.State, Record: j.record}
}

func (j *judgement) conclude(decision Status, cause Cause, reason string) Outcome {
	evidence, reply := j.evidence, j.evidence.Reply
	outcome := Outcome{
		Marks: j.marks, Settled: j.settled, Objection: j.storyObjection,
		NewResults: j.Progress.changed(evidence.Checks),
		Unapproved: j.unapproved || j.Found.Edited != nil,
		Restore:    j.facts.Worse != "" && decision != Complete && evidence.Rejected == "",
		Refused:    reply.Promised && len(j.facts.Refusals) > 0,
		harmless:   j.trustsResults() && j.facts.Worse == "" && j.Progress.Regression(evidence.Checks) == nil,
	}
	if i, known := j.Work.index()[j.key]; known && j.gaveUp && j.Work.Items[i].Residual != "" {
		outcome.GivenUp = j.record.Item
	}
	if decision != Continue && decision != Rollback {
		reason = j.withObstacles(cause, reason)
		j.Stop(decision, cause, reason, evidence.Now)
		j.Progress.AtRest = j.Progress.Original.Name != ""
	}
	if j.facts.Unverified != "" {
		j.Held = new(j.completion())
	} else if decision == Complete {
		completion := j.completion()
		j.Verified, j.Reviewed = completion.Confirmed && len(j.Doubts) == 0, completion.Reviewed
	}
	j.writeFeedback(outcome)

	j.recordPass(decision, reason)
	j.Progress.Reply = reply.Fingerprint
	if outcome.Restore {
		outcome.Broken = j.Progress.Regression(evidence.Checks)
		j.Progress.SinceGood = nil
	} else if evidence.Rejected == "" {
		j.keepPass()
		j.noteBroken(outcome.GivenUp)
	}
	if evidence.Checkpoint.Tree != "" {
		j.Progress.Nested = evidence.Nested
	}
	if evidence.Checkpoint.Tree != "" && (evidence.Rejected == "" || evidence.Item == "") {
		// A rejected merge has been taken back out, so its checkpoint is not where git stands.
		j.Progress.Last = evidence.Checkpoint
	}
	outcome.State, outcome.Record = j.State, j.record
	return outcome
}

// withObstacles adds to an ending's reason what else stood in the way.
func (j *judgement) withObstacles(cause Cause, reason string) string {
	listsItems := cause == Exhausted || cause == Stuck && j.stuckOn == objection{}
	for _, blocked := range j.evidence.Reply.Blocked {
		onTask := slices.Contains(j.blocked, blocked)
		if said := onTask && cause == Blocked || !onTask && listsItems; !said {
			reason += "; the agent is blocked: " + blocked
		}
	}
	saysAll := j.facts.Exhausted != "" || j.facts.Unsafe != ""
	if len(j.refusals) > 0 && !saysAll && (cause != Stuck || j.stuckOn != j.refusals[0]) {
		reason += "; " + j.refusals[0].why
	}
	return reason
}

// recordPass completes the journal's entry.
func (j *judgement) recordPass(decision Status, reason string) {
	record, evidence, reply := &j.record, j.evidence, j.evidence.Reply
	record.Loop, record.Pass, record.At = j.ID, j.Pass, evidence.Now.UTC()
	record.Host = evidence.Host
	record.TreeBefore, record.TreeAfter = j.Progress.Tree, evidence.Checkpoint.Tree
	if before, after := j.Progress.Last.Head, evidence.Checkpoint.Head; after != before && evidence.Rejected == "" {
		record.HeadBefore, record.HeadAfter = before, after
	}
	if own := evidence.Own; own != nil {
		record.Own = &Spend{own.Seconds, own.Plus(cmp.Or(evidence.Review, &Review{}).Used)}
	}
	if evidence.Worker > 0 {
		record.Worker, record.Began = evidence.Worker, evidence.Began.UTC()
	}
	record.FileCount = len(evidence.Changes)
	record.Files = evidence.Changes[:min(record.FileCount, filesRecorded)]
	record.Summary, record.Hypothesis = reply.Summary, reply.Hypothesis
	record.NewEvidence, record.NextAction = reply.NewEvidence, reply.NextAction
	record.Promised, record.Checks = reply.Promised, evidence.Checks
	record.Reopened = without(j.doneBefore, j.Work.doneKeys())
	record.Rejected = record.Rejected || evidence.Rejected != ""
	record.Doubts = j.Doubts
	record.Used, record.Left = j.Spend(), j.left()
	record.Decision, record.Reason, record.Verified = decision, reason, j.Verified
}

// trustsResults reports whether the pass's results may be the ones to beat. Those of changed checks would
// punish the agent for changing them back.
func (j *judgement) trustsResults() bool { return len(j.evidence.Tampered) == 0 && !j.refusedOnce }

// keepPass makes this pass the one that the next is compared with, as far as its results can be trusted.
func (j *judgement) keepPass() {
	evidence := j.evidence
	j.Progress.Tree = evidence.Checkpoint.Tree
	if !j.trustsResults() {
		return
	}
	j.Progress.keepResults(evidence.Checks)
	j.Progress.Criteria = j.record.Criteria
	j.Progress.Scores.Current = cmp.Or(j.record.Score, j.Progress.Scores.Current)
	if evidence.Checkpoint.Tree != "" && j.Progress.Unavailable == 0 {
		j.Progress.Good, j.Progress.SinceGood = evidence.Checkpoint, nil
	} else {
		j.Progress.SinceGood = slices.Concat(j.Progress.SinceGood, j.record.Settled)
	}
}

// writeFeedback writes what the next pass must know about this one.
func (j *judgement) writeFeedback(outcome Outcome) {
	reply := j.evidence.Reply
	checked := slices.ContainsFunc(j.evidence.Checks, func(c Check) bool { return c.Role != RoleScore })
	first := func(n Notice) {
		j.Feedback = slices.Insert(j.Feedback, 0, n)
		j.notify(n)
	}
	switch {
	case j.objection != nil && !outcome.Refused && j.evidence.Queue == nil:
		first(noticeOf(NotAccepted, *j.objection))
	case outcome.Refused:
		first(noticeOf(PromiseRefused, j.refusals[:min(len(j.refusals), failuresShown)]...))
	case j.facts.Unverified != "" && len(j.Doubts) > 0:
		doubts := DoubtTexts(j.Doubts[:min(len(j.Doubts), failuresShown)])
		j.notify(Notice{Kind: OpenDoubts, Detail: strings.Join(doubts, "\n- ")})
	case j.Terms.Promise == "":
	case reply.NearMiss && !reply.Promised:
		j.notify(Notice{Kind: NearMiss, Detail: j.Terms.Tag()})
	case checked && len(j.refusals) == 0:
		j.notify(Notice{Kind: NoPromise})
	}
	if j.evidence.Rejected != "" {
		j.notify(noticeOf(NotTaken, j.evidence.rejection()))
	}
	if outcome.Restore {
		files, said := cmp.Or(List(Paths(j.evidence.Changes)), "no file"), Sentence(cmp.Or(reply.Summary, "nothing"))
		j.notify(Notice{Kind: RolledBack, Detail: j.facts.Worse + ". It changed " + files + ", and you said: " + said})
	}
	if findings := j.history.Findings; len(findings) > 0 && len(j.settled) == 0 {
		lines := make([]string, len(findings))
		for i, finding := range findings {
			lines[i] = "- " + finding.String()
		}
		j.notify(Notice{Kind: OpenFindings, Detail: strings.Join(lines, "\n")})
	}
	switch stalled := j.Progress.Stalled; {
	case stalled > 0 && stalled == j.Patience()-1:
		j.notify(Notice{Kind: LastChance, Detail: Count(stalled, "pass")})
	case reply.Fingerprint != "" && reply.Fingerprint == j.Progress.Reply && len(j.settled) == 0:
		j.notify(Notice{Kind: Repeating})
	}
}
