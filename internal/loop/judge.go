package loop

import (
	"cmp"
	"slices"
	"strings"
)

func (j *judgement) judgeChecks() {
	results := j.evidence.Checks
	j.Progress.Failures = nil
	var unavailable objection
	if problem := j.evidence.Review.problem(); problem != "" {
		unavailable = objection{why: problem, unavailable: true}
	}
	for _, check := range results {
		if check.Flaky {
			j.notify(Notice{Kind: Flaky, Command: check.Command})
		}
		if check.Result == Passed {
			continue
		}
		j.refuse(failureOf(check))
		if len(j.Progress.Failures) < failuresShown {
			j.Progress.Failures = append(j.Progress.Failures, check)
		}
		if check.Result != Failed {
			unavailable = failureOf(check)
		}
	}
	j.Progress.Unavailable++
	if unavailable.why == "" {
		j.Progress.Unavailable = 0
	} else if review := j.evidence.Review; review != nil && review.Lasting {
		j.facts.Stuck, j.stuckOn = review.problem(), objection{why: review.problem(), unavailable: true}
	} else if j.Progress.Unavailable >= unavailablePasses {
		j.facts.Stuck, j.stuckOn = unavailable.why+" ("+Count(j.Progress.Unavailable, "pass")+" in a row)", unavailable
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
		j.notify(Notice{Kind: TestsEdited, Pass: j.Pass, Files: evidence.Tests})
	}
	if len(evidence.Tampered) == 0 {
		return
	}
	files := List(Paths(evidence.Tampered))
	j.refuse(objection{why: "protected files differ from their start: " + files})
	j.notify(Notice{Kind: Tampered, Files: Paths(evidence.Tampered)})
	j.Progress.Tampered++
	if passes := j.Progress.Tampered; passes > 1 {
		j.facts.Unsafe = "protected files differed from their start in " + Count(passes, "pass") + ": " + files
	}
}

func (j *judgement) treeChanged() bool {
	before, after := j.Progress.Tree, j.evidence.Checkpoint.Tree
	if j.evidence.NestedChanged {
		return true
	}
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
		j.refuse(objection{why: "the score " + cmp.Or(score, "is missing, and") + " has not reached the target of " +
			terms.Target})
	}
	if score == "" {
		return false
	}
	j.record.Score, j.record.Delta = score, delta(score, before)
	if j.Terms.Rollback && terms.Worse(score, before) {
		j.facts.Worse = "it took the score from " + before + " to " + score
	}
	return j.facts.Worse == "" && j.trustsResults() && terms.Observe(&j.Progress.Scores, score)
}

func (j *judgement) countStall(improved bool) {
	progressed := improved || j.Terms.Score == nil && j.progressed && j.facts.Worse == ""
	progressed = progressed && !j.inCircles
	if j.Terms.Hypothesis && !j.noteHypothesis() {
		progressed = false
		j.notify(Notice{Kind: NoHypothesis})
	}
	switch {
	case progressed, len(j.settled) > 0, j.gaveUp:
		j.Progress.Stalled = 0
	case j.refusedOnce, j.refusedAsStory:
		// The agent must get its turn to answer.
	case j.evidence.Rejected != "" && j.evidence.Item != "":
		// Parallel attempts do not follow each other, so only each item's own count bounds them.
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
		j.notify(Notice{Kind: NeverApproved, Item: List(j.unchecked)})
		return false
	}
	if criteria := j.Terms.Criteria; criteria != nil {
		byWord := func(c Criterion) bool { return c.Command == "" }
		return len(criteria.List) > 0 && !slices.ContainsFunc(criteria.List, byWord)
	}
	hasTarget := j.Terms.Score != nil && j.Terms.Score.Target != ""
	if hasTarget || len(j.Terms.Verify)+len(j.Terms.Until)+len(j.Work.Gates) > 0 {
		return true
	}
	byWord := func(item ItemState) bool { return !item.Excused && len(item.Commands) == 0 }
	return len(j.Work.Items) > 0 && !slices.ContainsFunc(j.Work.Items, byWord)
}

// judgeCriteria sets each criterion's state. A command outranks the agent's word, but a promise needs both.
func (j *judgement) judgeCriteria() {
	criteria := j.Terms.Criteria
	if criteria == nil {
		return
	}
	var unticked []string
	for _, criterion := range criteria.List {
		tick, listed := Tick{}, false
		for _, t := range j.evidence.Reply.Ticks {
			if t.Criterion == criterion.Name {
				tick, listed = t, true
			}
		}
		state := CriterionState{Name: criterion.Name, Met: tick.Met}
		if !tick.Met {
			unticked = append(unticked, criterion.Name)
			state.Blocker = "missing from the agent's checklist"
			if listed {
				state.Blocker = cmp.Or(tick.Note, "left unticked")
			}
		}
		wanted := Check{Role: RoleCriterion, Command: criterion.Command, Name: criterion.Name}
		if i := slices.IndexFunc(j.evidence.Checks, wanted.same); i >= 0 {
			check := j.evidence.Checks[i]
			state.Checked, state.Met, state.Blocker = true, check.Result == Passed, ""
			if !state.Met {
				state.Blocker = check.Problem()
			}
		}
		if review := j.evidence.Review; review != nil && review.problem() == "" && !state.Checked {
			state.judgeBy(*review)
		}
		if state.Met && !slices.Contains(j.Progress.Met, state.Name) {
			j.Progress.Met = append(slices.Clip(j.Progress.Met), state.Name)
			j.progressed = true
		}
		j.record.Criteria = append(j.record.Criteria, state)
	}
	if len(unticked) > 0 {
		j.refuse(objection{why: "unticked or missing in the checklist: " + List(unticked)})
	}
	if j.Progress.raiseLabels(j.evidence.Reply.Labels) {
		j.progressed = true
	}
}

// judgeBy puts a reviewer's word in the place of the agent's. A pass covers every criterion.
func (c *CriterionState) judgeBy(review Review) {
	c.Reviewed = review.Result == Passed
	for _, word := range review.Evidence {
		if word.Criterion == c.Name && review.Result == Failed {
			c.Reviewed, c.Met, c.Blocker = true, word.Met, ""
			if !word.Met {
				c.Blocker = cmp.Or(word.Note, "the reviewer finds it unmet")
			}
		}
	}
}

// raiseLabels reports whether the agent's claims carry stronger evidence labels than ever. New claims in the weaker
// half of the levels do not count, since anyone can add those; old claims that rose to there do.
func (p *Progress) raiseLabels(labels []int) (raised bool) {
	atOrAbove, total := make([]int, len(labels)), 0
	for level := len(labels) - 1; level >= 0; level-- {
		total += labels[level]
		atOrAbove[level] = total
	}
	if total == 0 {
		return false
	}
	if len(p.Labels) != len(labels) {
		p.Labels = atOrAbove
		return true
	}
	noNewClaims := total <= p.Labels[0]
	for level, count := range atOrAbove {
		if count > p.Labels[level] && (noNewClaims || 2*level >= len(labels)) {
			raised = true
		}
		atOrAbove[level] = max(count, p.Labels[level])
	}
	p.Labels = atOrAbove
	return raised
}
