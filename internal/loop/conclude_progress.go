package loop

import (
	"cmp"
	"slices"
	"strings"
)

// countResults notes how the checks and the review came out, and for how long one has been unavailable.
func (c *conclusion) countResults() {
	var unavailable objection
	if c.review != nil && c.review.problem() != "" {
		unavailable = objection{why: c.review.problem(), unavailable: true}
	}
	lasting := unavailable.why != "" && c.review.Lasting
	for _, check := range c.Evidence.Checks {
		if check.Flaky {
			c.notify(Notice{Kind: Flaky, Command: check.Command})
		}
		if check.Result != Passed && check.Result != Failed && !lasting {
			unavailable = failureOf(check)
		}
	}
	c.Progress.Unavailable++
	switch passes := c.Progress.Unavailable; {
	case unavailable.why == "":
		c.Progress.Unavailable = 0
	case lasting:
		c.facts.Stuck, c.stuckOn = unavailable.why, unavailable
	case passes >= unavailablePasses:
		c.facts.Stuck, c.stuckOn = unavailable.why+" ("+Count(passes, "pass")+" in a row)", unavailable
	}
	c.progressed = c.Progress.changed(c.Evidence.Checks) || c.answeredReview
}

func (c *conclusion) countChanges() {
	evidence := c.Evidence
	if c.Terms.Criteria == nil && c.Progress.treeChanged(evidence) {
		c.progressed = true
	}
	if len(evidence.Tampered) == 0 {
		return
	}
	files := List(Paths(evidence.Tampered))
	c.notify(Notice{Kind: Tampered, Files: Paths(evidence.Tampered)})
	c.Progress.Tampered++
	if passes := c.Progress.Tampered; passes > 1 {
		c.facts.Unsafe = "protected files differed from their start in " + Count(passes, "pass") + ": " + files
	}
}

func (p Progress) treeChanged(evidence Evidence) bool {
	before, after := p.Tree, evidence.Checkpoint.Tree
	if evidence.NestedChanged {
		return true
	}
	if len(evidence.Changes) == 0 {
		// A tree that could not be compared is given the benefit of the doubt.
		return before != after || after == ""
	}
	return slices.ContainsFunc(evidence.Changes, func(c Change) bool { return c.Path != ProgressFile })
}

// countScore reports whether the score improved by enough.
func (c *conclusion) countScore() bool {
	terms, score, before := c.Terms.Score, scoreOf(c.Evidence.Checks), c.Progress.Scores.Current
	if terms == nil || score == "" {
		return false
	}
	c.record.Score, c.record.Delta = score, delta(score, before)
	return c.facts.Worse == "" && c.trustsResults() && terms.Observe(&c.Progress.Scores, score)
}

func (c *conclusion) countStall(improved bool) {
	progressed := improved || c.Terms.Score == nil && c.progressed && c.facts.Worse == ""
	progressed = progressed && !c.inCircles
	if c.Terms.Hypothesis && !c.noteHypothesis() {
		progressed = false
		c.notify(Notice{Kind: NoHypothesis})
	}
	switch {
	case progressed, len(c.settled) > 0, c.gaveUp:
		c.Progress.Stalled = 0
	case c.refusedOnce, c.refusedForWork:
		// The agent must get its turn to answer.
	case c.Evidence.Rejected != "" && c.Evidence.Item != "":
		// Parallel attempts do not follow each other, so only each item's own count bounds them.
	case c.Progress.Unavailable == 0 && c.Patience() > 0:
		// Without every result nobody knows whether the pass helped.
		c.Progress.Stalled++
	}
}

func (c *conclusion) noteHypothesis() (isNew bool) {
	stated := Clip(strings.ToLower(strings.Join(strings.Fields(c.Evidence.Reply.Hypothesis), " ")), 200)
	if stated == "" || slices.Contains(c.Progress.Hypotheses, stated) {
		return false
	}
	recent := c.Progress.Hypotheses[max(len(c.Progress.Hypotheses)-hypothesesKept, 0):]
	c.Progress.Hypotheses = append(slices.Clip(recent), stated)
	return true
}

// recordCriteria sets each criterion's state. A command outranks the agent's word.
func (c *conclusion) recordCriteria() {
	criteria := c.Terms.Criteria
	if criteria == nil {
		return
	}
	for _, criterion := range criteria.List {
		tick, listed := c.Evidence.Reply.tickOf(criterion.Name)
		state := CriterionState{Name: criterion.Name, Met: tick.Met}
		if !tick.Met {
			state.Blocker = "missing from the agent's checklist"
			if listed {
				state.Blocker = cmp.Or(tick.Note, "left unticked")
			}
		}
		wanted := Check{Role: RoleCriterion, Command: criterion.Command, Name: criterion.Name}
		if i := slices.IndexFunc(c.Evidence.Checks, wanted.same); i >= 0 {
			check := c.Evidence.Checks[i]
			state.Checked, state.Met, state.Blocker = true, check.Result == Passed, ""
			if !state.Met {
				state.Blocker = check.Problem()
			}
		}
		if review := c.review; review != nil && review.problem() == "" && !state.Checked {
			state.judgeBy(*review)
		}
		if state.Met && !slices.Contains(c.Progress.Met, state.Name) {
			c.Progress.Met = append(slices.Clip(c.Progress.Met), state.Name)
			c.progressed = true
		}
		c.record.Criteria = append(c.record.Criteria, state)
	}
	if c.Progress.raiseLabels(c.Evidence.Reply.Labels) {
		c.progressed = true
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
