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
	// Unapproved means that the state file or the queue's source has changes that wait for the user's approval.
	Unapproved bool
	// GivenUp is the id of the item in hand, if the pass left it undone for good.
	GivenUp string
}

// Notify adds a notice to a pass that has been judged.
func (o *Outcome) Notify(notices ...Notice) { o.State.NotifyIn(&o.Record, notices...) }

// conclusion turns a judgement into facts for the decision table. Its State becomes the next one.
type conclusion struct {
	State
	*Judgement
	facts  Facts
	record Record

	// refusals are the facts' own, and stuckOn is the one that the fact Stuck states.
	refusals []objection
	stuckOn  objection

	blocked    []string
	marks      []Mark
	settled    []string
	discovered int
	// doneBefore holds the keys of the items that were done when the pass began.
	doneBefore []string

	progressed, tookStep, gaveUp, queueDone, unapproved bool
}

func (c *conclusion) conclude() Outcome {
	evidence, inHand, itemStart := c.Evidence, c.Work.Current, c.Progress.ItemStart()
	c.blocked, c.doneBefore = evidence.Reply.Blocked, c.Work.doneKeys()
	c.openRecord()
	c.endWait()
	if evidence.Displaced != "" {
		return c.pauseForMissingWork()
	}

	c.facts.Worse, c.Progress.Failures = c.worse, c.failures
	c.refuse(c.failings...)
	c.countResults()
	c.recordCriteria()
	c.countChanges()
	improved := c.countScore()
	if len(evidence.Lost) > 0 && c.facts.Worse == "" {
		undo := cmp.Or(c.Progress.Good.Name, "0")
		c.notify(Notice{Kind: UsersWorkLost, Pass: c.Pass, Files: evidence.Lost, Undo: undo})
	}
	c.notify(c.notices...)
	c.recordCommit()
	if c.stuck.why != "" {
		c.facts.Stuck, c.stuckOn = c.stuck.why, c.stuck
	}
	if c.objection != nil {
		c.refuse(*c.objection)
	}
	if evidence.Queue != nil {
		work := c.settleItems()
		c.countStall(improved)
		work.finish()
	} else {
		c.countStall(improved)
		if c.Terms.Queue != nil {
			c.refuse(objection{why: "the queue cannot be read: " + evidence.QueueError})
			c.notify(Notice{Kind: QueueUnreadable, Detail: evidence.QueueError})
		}
	}
	if evidence.Rejected != "" {
		c.refuse(c.Evidence.rejection())
	}
	c.facts.Claim = c.claimOfCompletion(c.queueDone)
	c.facts.Stalled, c.facts.Patience = c.Progress.Stalled, c.Patience()
	c.facts.Spent, _ = c.Allowance().Spent()
	if len(c.blocked) > 0 {
		c.facts.Blocked = "the agent is blocked: " + strings.Join(c.blocked, "; ")
	}
	c.awaitTalk()
	c.keepClaim()
	c.facts.Unverified = c.whyUnverified()
	c.Progress.BeforeItem, c.Progress.NoWork = Checkpoint{}, false
	// Once another item is accepted, what came before is no longer the work of the one in hand alone.
	if c.Work.Current != "" && c.Work.Current == inHand && len(c.settled) == 0 {
		c.Progress.BeforeItem = itemStart
	}
	if c.Work.Current == inHand {
		c.Progress.NoWork = evidence.NoWork
	}
	return c.outcome(Decide(c.facts))
}

// openRecord meters the review, and clears what belonged to the pass before.
func (c *conclusion) openRecord() {
	if c.record.Review = c.review; c.review != nil {
		c.Meter.Used, c.Meter.Review = c.Meter.Used.Plus(c.review.Used), c.Meter.Review.Plus(c.review.Used)
	}
	c.Meter.Admitted = c.Allowance().Used().ToolCalls
	c.Status, c.Feedback = Running, nil
	c.notify(c.Evidence.Notices...)
}

func (c *conclusion) refuse(objections ...objection) {
	for _, o := range objections {
		c.refusals, c.facts.Refusals = append(c.refusals, o), append(c.facts.Refusals, o.why)
	}
}

func (c *conclusion) notify(notices ...Notice) { c.NotifyIn(&c.record, notices...) }

// pauseForMissingWork does not judge the pass: checks that pass now would be about something else.
func (c *conclusion) pauseForMissingWork() Outcome {
	reason := c.Evidence.Displaced +
		", so no check would be about the work at hand. Put that back, or resume to go on without it"
	c.Stop(Paused, Displaced, reason, c.Evidence.Now)
	c.record.Rejected = true
	c.recordPass(Paused, reason)
	return Outcome{State: c.State, Record: c.record, Rejected: c.Evidence.Rejected}
}

func (c *conclusion) outcome(decision Status, cause Cause, reason string) Outcome {
	evidence, reply := c.Evidence, c.Evidence.Reply
	outcome := Outcome{
		Marks: c.marks, Settled: c.settled, Rejected: evidence.Rejected,
		Unapproved: c.unapproved || c.Found.Edited != nil,
		Restore:    c.facts.Worse != "" && decision != Complete && evidence.Rejected == "" && !evidence.Merged,
		Refused:    reply.Promised && len(c.facts.Refusals) > 0,
	}
	if i, known := c.Work.Places()[c.key]; known && c.gaveUp && c.Work.Items[i].Residual != "" {
		outcome.GivenUp = c.record.Item
	}
	if decision != Continue && decision != Rollback {
		reason = c.withObstacles(cause, reason)
		c.Stop(decision, cause, reason, evidence.Now)
	}
	if reviewed := c.review != nil && c.review.Result == Passed; c.facts.Unverified != "" {
		c.Held = &Completion{c.facts.Claim, reviewed}
	} else if decision == Complete {
		c.Reviewed = reviewed
	}
	c.writeFeedback(outcome)

	c.recordPass(decision, reason)
	c.Progress.Reply = reply.Fingerprint
	if outcome.Restore {
		outcome.Broken = c.regression()
		c.Progress.SinceGood = nil
	} else if evidence.Rejected == "" {
		c.keepPass()
		c.noteBroken(outcome.GivenUp)
	}
	if evidence.Checkpoint.Tree != "" {
		c.Progress.Nested = evidence.Nested
	}
	if evidence.Checkpoint.Tree != "" && (evidence.Rejected == "" || !c.Owner.Parallel) {
		// A rejected merge never left its fork, so its checkpoint is not where git stands.
		c.Progress.Last = evidence.Checkpoint
	}
	outcome.State, outcome.Record = c.State, c.record
	return outcome
}

// withObstacles adds to an ending's reason what else stood in the way.
func (c *conclusion) withObstacles(cause Cause, reason string) string {
	listsItems := cause == Exhausted || cause == Stuck && c.stuckOn == objection{}
	for _, blocked := range c.Evidence.Reply.Blocked {
		onTask := slices.Contains(c.blocked, blocked)
		if said := onTask && cause == Blocked || !onTask && listsItems; !said {
			reason += "; the agent is blocked: " + blocked
		}
	}
	saysAll := c.facts.Exhausted != "" || c.facts.Unsafe != ""
	if len(c.refusals) > 0 && !saysAll && (cause != Stuck || c.stuckOn != c.refusals[0]) {
		reason += "; " + c.refusals[0].why
	}
	return reason
}

// recordPass completes the journal's entry.
func (c *conclusion) recordPass(decision Status, reason string) {
	record, evidence, reply := &c.record, c.Evidence, c.Evidence.Reply
	record.Loop, record.Pass, record.At = c.ID, c.Pass, evidence.Now.UTC()
	record.Host, record.KeptOn = evidence.Host, evidence.KeptOn
	record.TreeBefore, record.TreeAfter = cmp.Or(evidence.TreeBefore, c.Progress.Tree), evidence.Checkpoint.Tree
	if before, after := c.Progress.Last.Head, evidence.Checkpoint.Head; after != before && evidence.Rejected == "" {
		record.HeadBefore, record.HeadAfter = before, after
	}
	if own := evidence.Own; own != nil {
		record.Own = &Spend{own.Seconds, own.Plus(cmp.Or(c.review, &Review{}).Used).Plus(evidence.CheckTime)}
	}
	if evidence.Worker > 0 {
		record.Worker, record.Began = evidence.Worker, evidence.Began.UTC()
	}
	record.FileCount = len(evidence.Changes)
	record.Files = evidence.Changes[:min(record.FileCount, filesRecorded)]
	record.Summary, record.Hypothesis = reply.Summary, reply.Hypothesis
	record.NewEvidence, record.NextAction = reply.NewEvidence, reply.NextAction
	record.Promised, record.Checks = reply.Promised, evidence.Checks
	record.Reopened = Without(c.doneBefore, c.Work.doneKeys())
	record.Rejected = record.Rejected || evidence.Rejected != ""
	record.Doubts = c.Doubts
	record.Used, record.Left = c.Allowance().Used(), c.Allowance().Left()
	record.Decision, record.Reason, record.Verified = decision, reason, c.Verdicts().OfLoop().Verdict == Verified
}

// keepPass makes this pass the one that the next is compared with, as far as its results can be trusted.
func (c *conclusion) keepPass() {
	evidence := c.Evidence
	c.Progress.Tree = evidence.Checkpoint.Tree
	if !c.trustsResults() {
		return
	}
	c.Progress.keepResults(evidence.Checks)
	if len(c.settled) > 0 || evidence.NoWork && c.Progress.Before == nil {
		c.Progress.startWorkFrom(evidence.Checks)
	}
	c.Progress.Criteria = c.record.Criteria
	c.Progress.Scores.Current = cmp.Or(c.record.Score, c.Progress.Scores.Current)
	if evidence.Checkpoint.Tree != "" && c.Progress.Unavailable == 0 {
		c.Progress.Good, c.Progress.SinceGood = evidence.Checkpoint, nil
	} else {
		c.Progress.SinceGood = slices.Concat(c.Progress.SinceGood, c.record.Settled)
	}
}

// writeFeedback writes what the next pass must know about this one.
func (c *conclusion) writeFeedback(outcome Outcome) {
	reply := c.Evidence.Reply
	checked := slices.ContainsFunc(c.Evidence.Checks, func(check Check) bool { return check.Role != RoleScore })
	first := func(n Notice) {
		c.Feedback = slices.Insert(c.Feedback, 0, n)
		c.notify(n)
	}
	switch {
	case c.objection != nil && !outcome.Refused && c.Evidence.Queue == nil:
		first(noticeOf(NotAccepted, *c.objection))
	case outcome.Refused:
		first(noticeOf(PromiseRefused, c.refusals[:min(len(c.refusals), failuresShown)]...))
	case c.facts.Unverified != "" && len(c.Doubts) > 0:
		doubts := DoubtTexts(c.Doubts[:min(len(c.Doubts), failuresShown)])
		c.notify(Notice{Kind: OpenDoubts, Detail: strings.Join(doubts, "\n- ")})
	case c.facts.Claim == "" && len(c.refusals) == 0 && !reply.NearMiss && c.taskIsIdle():
		c.notify(Notice{Kind: NothingChanged})
	case c.Terms.Promise == "":
	case reply.NearMiss && !reply.Promised:
		c.notify(Notice{Kind: NearMiss, Detail: c.Terms.Tag()})
	case checked && len(c.refusals) == 0:
		c.notify(Notice{Kind: NoPromise})
	}
	if c.Evidence.Rejected != "" {
		c.notify(noticeOf(NotTaken, c.Evidence.rejection()))
	}
	if outcome.Restore {
		files, said := cmp.Or(List(Paths(c.Evidence.Changes)), "no file"), Sentence(cmp.Or(reply.Summary, "nothing"))
		c.notify(Notice{Kind: RolledBack, Detail: c.facts.Worse + ". It changed " + files + ", and you said: " + said})
	}
	if findings := c.history.Findings; len(findings) > 0 && len(c.settled) == 0 {
		lines := make([]string, len(findings))
		for i, finding := range findings {
			lines[i] = "- " + finding.String()
		}
		c.notify(Notice{Kind: OpenFindings, Detail: strings.Join(lines, "\n")})
	}
	switch stalled := c.Progress.Stalled; {
	case stalled > 0 && stalled == c.Patience()-1:
		c.notify(Notice{Kind: LastChance, Detail: Count(stalled, "pass")})
	case reply.Fingerprint != "" && reply.Fingerprint == c.Progress.Reply && len(c.settled) == 0:
		c.notify(Notice{Kind: Repeating})
	}
}
