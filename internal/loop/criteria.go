package loop

import (
	"cmp"
	"slices"
)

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
		if state.Met && !slices.Contains(j.Progress.Met, state.Name) {
			j.Progress.Met, j.progressed = append(slices.Clip(j.Progress.Met), state.Name), true
		}
		j.record.Criteria = append(j.record.Criteria, state)
	}
	if len(unticked) > 0 {
		j.refuse("unticked or missing in the checklist: " + List(unticked))
	}
	if j.Progress.upgrade(j.evidence.Reply.Labels) {
		j.progressed = true
	}
}

// upgrade reports whether claims stand higher than ever. More claims in the weaker half of the levels
// are only more words, unless others rose to get there.
func (p *Progress) upgrade(labels []int) (upgraded bool) {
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
			upgraded = true
		}
		atOrAbove[level] = max(count, p.Labels[level])
	}
	p.Labels = atOrAbove
	return upgraded
}
