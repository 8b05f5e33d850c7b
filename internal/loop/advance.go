package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	// ProgressFile is where a PRD loop's agent keeps its notes. Writing there is not progress.
	ProgressFile = "progress.txt"
	// These bound what a long loop carries along.
	warningsKept   = 20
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
	// NewResults means that a check came out otherwise than before.
	NewResults bool
	// Unapproved means that the state file or the queue's source has changes that wait for the user's approval.
	Unapproved bool
}

// judgement is a pass being turned into facts for the decision table. Its State becomes the next one.
type judgement struct {
	State
	evidence Evidence
	facts    Facts
	record   Record

	blocked    []string
	marks      []Mark
	settled    []string
	discovered int
	// doneBefore holds the keys of the items that were done when the pass began.
	doneBefore []string
	// unchecked lists the items whose own commands never ran, for want of approval.
	unchecked []string

	progressed, gaveUp, queueDone, unapproved bool
}

// Advance judges one finished pass of an active loop.
func Advance(state State, evidence Evidence) Outcome {
	evidence = Screen(state, evidence)
	outcome := judge(state, evidence)
	outcome.Rejected = evidence.Rejected
	return outcome
}

func judge(state State, evidence Evidence) Outcome {
	j := &judgement{State: state, evidence: evidence, blocked: evidence.Reply.Blocked, doneBefore: state.Work.doneKeys()}
	if evidence.Rejected == "" && evidence.Displaced == "" {
		j.evidence.Checks = j.Progress.settleScore(state.withMissing(evidence.Checks))
	}
	j.Tick(evidence.Now)
	j.Status, j.Feedback, j.Clock.PassBegan = Running, nil, j.Clock.Elapsed
	j.Pass++
	j.Meter.Used = j.Meter.Used.Plus(evidence.Used)
	j.Meter.Admitted = j.Spend().ToolCalls
	j.record.Warnings = slices.Clone(evidence.Warnings)

	if evidence.Displaced != "" {
		return j.awaitAgreement()
	}

	j.judgeChecks()
	j.judgeCriteria()
	j.judgeTree()
	improved := j.judgeScore()
	if len(evidence.Lost) > 0 && j.facts.Worse == "" {
		j.warnAtEnd("pass " + strconv.Itoa(j.Pass) + " undid changes to " + List(evidence.Lost) + " that were uncommitted when you started or resumed; " +
			UndoCommand(cmp.Or(j.Progress.Good.Name, "0")) + " goes back to before that pass")
	}
	if evidence.Queue != nil {
		work := j.judgeClaims()
		j.countStall(improved)
		work.finish()
	} else {
		j.countStall(improved)
		if j.Terms.Queue != nil {
			j.refuse("the queue cannot be read: " + evidence.QueueError)
			j.warn("the queue cannot be read: " + evidence.QueueError)
		}
	}
	if evidence.Rejected != "" {
		j.refuse(evidence.Rejected)
	}
	j.facts.Claim = j.claim()
	j.facts.Stalled, j.facts.Patience = j.Progress.Stalled, j.Patience()
	j.facts.Spent, _ = j.Spent()
	if len(j.blocked) > 0 {
		j.facts.Blocked = "the agent is blocked: " + strings.Join(j.blocked, "; ")
	}
	j.Progress.BeforeItem = Checkpoint{}
	if j.Work.Current != "" && j.Work.Current == state.Work.Current {
		j.Progress.BeforeItem = state.Progress.ItemStart()
	}
	return j.conclude(Decide(j.facts))
}

func (j *judgement) refuse(why string) { j.facts.Refusals = append(j.facts.Refusals, why) }
func (j *judgement) tell(agent string) { j.Feedback = append(j.Feedback, agent) }
func (j *judgement) warn(user string)  { j.record.Warnings = append(j.record.Warnings, user) }

func (j *judgement) warnAtEnd(user string) {
	if j.Warn(user) {
		j.warn(user)
	}
}

// awaitAgreement pauses a loop whose work at hand is gone: checks that pass now would be about something else.
func (j *judgement) awaitAgreement() Outcome {
	reason := j.evidence.Displaced + ", so no check would be about the work at hand. Put that back, or resume to go on without it"
	j.Stop(Paused, reason, j.evidence.Now)
	j.record.Rejected = true
	return Outcome{State: j.State, Record: j.recordPass(Paused, reason)}
}

func (j *judgement) judgeChecks() {
	results := j.evidence.Checks
	j.Progress.Failures = nil
	var gap string
	for _, check := range results {
		if check.Flaky {
			j.warnAtEnd("`" + check.Command + "` is flaky: it failed, then passed on a retry")
		}
		if check.Result == Passed {
			continue
		}
		j.refuse(check.Problem())
		if len(j.Progress.Failures) < failuresShown {
			j.Progress.Failures = append(j.Progress.Failures, check)
		}
		if check.Result != Failed {
			gap = check.Problem()
		}
	}
	if j.Progress.Unavailable++; gap == "" {
		j.Progress.Unavailable = 0
	} else if j.Progress.Unavailable >= unavailablePasses {
		j.facts.Stuck = gap + " (" + Count(j.Progress.Unavailable, "pass") + " in a row)"
	}
	if broken := j.Progress.Regression(results); broken != nil && j.Terms.Rollback {
		j.facts.Worse = "it broke `" + broken.Command + "`"
	}
	j.progressed = j.Progress.changed(results)
}

func (j *judgement) judgeTree() {
	evidence := j.evidence
	if j.Terms.Criteria == nil && j.treeChanged() {
		j.progressed = true
	}
	if len(evidence.Tests) > 0 && j.Progress.turnedGreen(evidence.Checks) {
		j.warnAtEnd("pass " + strconv.Itoa(j.Pass) + " turned a check green and also edited or deleted test files: " + List(evidence.Tests))
	}
	if len(evidence.Tampered) == 0 {
		return
	}
	files := List(Paths(evidence.Tampered))
	j.refuse("protected files differ from their start: " + files)
	j.warn("protected files were changed: " + files)
	j.tell("Restore these protected files to how they were at the start, or the loop is stopped: " + files + ".")
	if j.Progress.Tampered++; j.Progress.Tampered > 1 {
		j.facts.Unsafe = "protected files differed from their start in " + Count(j.Progress.Tampered, "pass") + ": " + files
	}
}

func (j *judgement) treeChanged() bool {
	before, after := j.Progress.Tree, j.evidence.Checkpoint.Tree
	if len(j.evidence.Changes) == 0 {
		// A tree that could not be compared is given the benefit of the doubt.
		return before != after || after == ""
	}
	return slices.ContainsFunc(j.evidence.Changes, func(c Change) bool { return c.Path != ProgressFile })
}

// judgeScore reports whether the score improved by enough.
func (j *judgement) judgeScore() bool {
	terms, score, before := j.Terms.Score, scoreOf(j.evidence.Checks), j.Progress.Scores.Current
	if terms == nil {
		return false
	}
	if terms.Target != "" && !terms.Reached(score) {
		j.refuse("the score " + cmp.Or(score, "is missing, and") + " has not reached the target of " + terms.Target)
	}
	if score == "" {
		return false
	}
	j.record.Score, j.record.Delta = score, delta(score, before)
	if j.Terms.Rollback && terms.Worse(score, before) {
		j.facts.Worse = "it took the score from " + before + " to " + score
	}
	return j.facts.Worse == "" && len(j.evidence.Tampered) == 0 && terms.Observe(&j.Progress.Scores, score)
}

func (j *judgement) countStall(improved bool) {
	progressed := improved || j.Terms.Score == nil && j.progressed && j.facts.Worse == ""
	if j.Terms.Hypothesis && !j.noteHypothesis() {
		progressed = false
		j.warn("the pass stated no new hypothesis, so it counts as no progress")
		j.tell("Your last pass stated no new hypothesis.")
	}
	switch {
	case progressed, len(j.settled) > 0, j.gaveUp:
		j.Progress.Stalled = 0
	case j.evidence.Rejected != "" && j.evidence.Item != "":
		// Attempts side by side are no series. Each item's own count bounds them.
	case j.Progress.Unavailable == 0 && j.Patience() > 0:
		// Without every result nobody knows whether the pass helped.
		j.Progress.Stalled++
	}
}

func (j *judgement) noteHypothesis() (isNew bool) {
	stated := clip(strings.ToLower(strings.Join(strings.Fields(j.evidence.Reply.Hypothesis), " ")), 200)
	if stated == "" || slices.Contains(j.Progress.Hypotheses, stated) {
		return false
	}
	recent := j.Progress.Hypotheses[max(len(j.Progress.Hypotheses)-hypothesesKept, 0):]
	j.Progress.Hypotheses = append(slices.Clip(recent), stated)
	return true
}

func (j *judgement) claim() string {
	terms := j.Terms
	switch {
	case j.evidence.Reply.Promised && terms.Promise != "":
		return "the agent declared " + terms.Promise
	case terms.PromiseOnly:
		return ""
	case len(terms.Until) > 0:
		return "`" + strings.Join(terms.Until, "` and `") + "` passed"
	case terms.Score != nil && terms.Score.Target != "":
		return "the score " + j.record.Score + " reached the target of " + terms.Score.Target
	case j.queueDone:
		return "every item is done"
	}
	return ""
}

// confirmed reports whether commands, rather than the agent's word, stand behind a completion.
func (j *judgement) confirmed() bool {
	if len(j.unchecked) > 0 {
		j.warnAtEnd("these items' own commands were never approved, so they did not run: " + List(j.unchecked))
		return false
	}
	if criteria := j.Terms.Criteria; criteria != nil {
		return len(criteria.List) > 0 && !slices.ContainsFunc(criteria.List, func(c Criterion) bool { return c.Command == "" })
	}
	if score := j.Terms.Score; score != nil && score.Target != "" || len(j.Terms.Verify)+len(j.Terms.Until)+len(j.Work.Gates) > 0 {
		return true
	}
	return len(j.Work.Items) > 0 && !slices.ContainsFunc(j.Work.Items, func(i ItemState) bool { return !i.Excused && len(i.Commands) == 0 })
}

func (j *judgement) conclude(decision Status, reason string) Outcome {
	evidence, reply := j.evidence, j.evidence.Reply
	outcome := Outcome{
		Marks: j.marks, Settled: j.settled, NewResults: j.Progress.changed(evidence.Checks), Unapproved: j.unapproved || j.Found.Edited != nil,
		Restore: j.facts.Worse != "" && decision != Complete && evidence.Rejected == "",
		Refused: reply.Promised && len(j.facts.Refusals) > 0,
	}
	if decision != Continue && decision != Rollback {
		for _, blocked := range reply.Blocked {
			if !strings.Contains(reason, blocked) {
				reason += "; the agent is blocked: " + blocked
			}
		}
		if decision != Complete && len(j.facts.Refusals) > 0 && !strings.Contains(reason, j.facts.Refusals[0]) && j.facts.Exhausted+j.facts.Unsafe == "" {
			reason += "; " + j.facts.Refusals[0]
		}
		j.Stop(decision, reason, evidence.Now)
		j.Verified = decision == Complete && j.confirmed()
	}
	j.advise(outcome)

	record := j.recordPass(decision, reason)
	j.Progress.Reply = reply.Fingerprint
	if outcome.Restore {
		outcome.Broken, j.Progress.SinceGood = j.Progress.Regression(evidence.Checks), nil
	} else if evidence.Rejected == "" {
		j.keepPass()
	}
	if evidence.Checkpoint.Tree != "" && (evidence.Rejected == "" || evidence.Item == "") {
		// A rejected merge has been taken back out, so its checkpoint is not where git stands.
		j.Progress.Last = evidence.Checkpoint
	}
	outcome.State, outcome.Record = j.State, record
	return outcome
}

// recordPass completes the journal's entry.
func (j *judgement) recordPass(decision Status, reason string) Record {
	record, evidence, reply := j.record, j.evidence, j.evidence.Reply
	record.Loop, record.Pass, record.At = j.ID, j.Pass, evidence.Now.UTC()
	record.TreeBefore, record.TreeAfter = j.Progress.Tree, evidence.Checkpoint.Tree
	record.Files, record.FileCount = evidence.Changes[:min(len(evidence.Changes), filesRecorded)], len(evidence.Changes)
	record.Summary, record.Hypothesis = reply.Summary, reply.Hypothesis
	record.NewEvidence, record.NextAction = reply.NewEvidence, reply.NextAction
	record.Promised, record.Checks = reply.Promised, evidence.Checks
	record.Reopened = without(j.doneBefore, j.Work.doneKeys())
	record.Rejected = record.Rejected || evidence.Rejected != ""
	record.Used, record.Left = j.Spend(), j.left()
	record.Decision, record.Reason, record.Verified = decision, reason, j.Verified
	return record
}

// keepPass makes this pass the one that the next is compared with, as far as its results can be trusted.
func (j *judgement) keepPass() {
	evidence := j.evidence
	j.Progress.Tree = evidence.Checkpoint.Tree
	if len(evidence.Tampered) > 0 {
		return
	}
	j.Progress.keep(evidence.Checks)
	j.Progress.Criteria, j.Progress.Scores.Current = j.record.Criteria, cmp.Or(j.record.Score, j.Progress.Scores.Current)
	if evidence.Checkpoint.Tree != "" && j.Progress.Unavailable == 0 {
		j.Progress.Good, j.Progress.SinceGood = evidence.Checkpoint, nil
	} else {
		j.Progress.SinceGood = slices.Concat(j.Progress.SinceGood, j.record.Settled)
	}
}

// advise writes what the next pass must know about this one.
func (j *judgement) advise(outcome Outcome) {
	reply := j.evidence.Reply
	switch {
	case outcome.Refused:
		j.Feedback = slices.Insert(j.Feedback, 0, "Your promise was refused: "+strings.Join(j.facts.Refusals[:min(len(j.facts.Refusals), failuresShown)], "; ")+".")
	case reply.NearMiss && j.Terms.Promise != "" && !reply.Promised:
		j.tell("That was not the promise. If, and only if, the work is finished, send exactly this line:\n" + j.Terms.Tag())
	case j.Terms.Promise != "" && len(j.facts.Refusals) == 0 && slices.ContainsFunc(j.evidence.Checks, func(c Check) bool { return c.Role != RoleScore }):
		j.tell("Every check passes, but you have not declared the promise.")
	}
	if j.evidence.Rejected != "" {
		j.tell("Your last attempt was not taken: " + Sentence(j.evidence.Rejected))
	}
	if outcome.Restore {
		j.tell(rolledBackBecause + j.facts.Worse + ". It changed " +
			cmp.Or(List(Paths(j.evidence.Changes)), "no file") + ", and you said: " + Sentence(cmp.Or(reply.Summary, "nothing")) + " Try something else.")
	}
	switch stalled := j.Progress.Stalled; {
	case stalled > 0 && stalled == j.Patience()-1:
		j.tell("No progress in " + Count(stalled, "pass") + "; one more is the last. Change your approach.")
	case reply.Fingerprint != "" && reply.Fingerprint == j.Progress.Reply && len(j.settled) == 0:
		j.tell("Your replies repeat. Change your approach.")
	}
}
