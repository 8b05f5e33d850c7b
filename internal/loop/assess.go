package loop

import (
	"cmp"
	"strings"
)

func (j *Judgement) fail(o objection) { j.failings = append(j.failings, o) }

func (j *Judgement) assessChecks() {
	if j.Evidence.Rejected == "" {
		j.Evidence.Checks = j.state.Progress.settleScore(j.state.Checks().withMissing(j.Evidence.Checks))
	}
	for _, check := range j.Evidence.Checks {
		if check.Result == Passed {
			continue
		}
		j.fail(failureOf(check))
		if len(j.failures) < failuresShown {
			j.failures = append(j.failures, check)
		}
	}
	if broken := j.regression(); broken != nil && j.state.Terms.Rollback {
		j.worse = "it broke `" + broken.Command + "`"
	}
}

// assessChecklist holds a promise to the agent's own word on each criterion, even one that a command has met.
func (j *Judgement) assessChecklist() {
	var unticked []string
	for _, criterion := range cmp.Or(j.state.Terms.Criteria, &Criteria{}).List {
		if tick, _ := j.Evidence.Reply.tickOf(criterion.Name); !tick.Met {
			unticked = append(unticked, criterion.Name)
		}
	}
	if len(unticked) > 0 {
		j.fail(objection{why: "unticked or missing in the checklist: " + List(unticked)})
	}
}

// tickOf returns the agent's last word on a criterion.
func (r Reply) tickOf(criterion string) (tick Tick, listed bool) {
	for _, t := range r.Ticks {
		if t.Criterion == criterion {
			tick, listed = t, true
		}
	}
	return tick, listed
}

func (j *Judgement) assessProtected() {
	if tampered := j.Evidence.Tampered; len(tampered) > 0 {
		j.fail(objection{why: "protected files differ from their start: " + List(Paths(tampered))})
	}
}

func (j *Judgement) assessScore() {
	terms, score, before := j.state.Terms.Score, scoreOf(j.Evidence.Checks), j.state.Progress.Scores.Current
	if terms == nil {
		return
	}
	if j.state.Terms.Rollback && terms.Worse(score, before) {
		j.worse = "it took the score from " + before + " to " + score
		if !terms.Reached(before) {
			// That is where the rollback leaves the loop.
			score = before
		}
	}
	if terms.Target != "" && !terms.Reached(score) {
		why := "the score " + cmp.Or(score, "is missing, and") + " has not reached the target of " + terms.Target
		j.fail(objection{why: why})
	}
}

// claimOfCompletion says what would complete the loop if nothing objected, or is empty.
func (j *Judgement) claimOfCompletion(queueDone bool) string {
	switch terms := j.state.Terms; {
	case j.Evidence.Reply.Promised && terms.Promise != "":
		return "the agent declared " + terms.Promise
	case terms.PromiseOnly:
		return ""
	case len(terms.Until) > 0 && j.taskIsIdle():
		return ""
	case len(terms.Until) > 0:
		return "`" + strings.Join(terms.Until, "` and `") + "` passed"
	case terms.Score != nil && terms.Score.Target != "":
		return "the score " + scoreOf(j.Evidence.Checks) + " reached the target of " + terms.Score.Target
	case queueDone:
		return "every item is done"
	}
	return ""
}

// room is whether a loop has the passes left that a refusal would take.
type room struct {
	passes int
	found  bool
}

// canSparePass reports whether refusing this claim leaves room to make it again, and for every item after it.
func (j *Judgement) canSparePass() bool {
	i, inQueue := j.items.records[j.key]
	isLastAttempt := inQueue && j.state.Work.Items[i].Failures+1 >= cmp.Or(j.state.Terms.MaxAttempts, DefaultAttempts)
	if isLastAttempt || j.Evidence.NoAgent {
		return false
	}
	passes := 1 + len(j.items.board.IDs(Pending))
	for _, entry := range j.items.claimed {
		if entry.Standing == Pending {
			passes--
		}
	}
	j.room = &room{passes, j.state.Allowance().hasRoomFor(passes)}
	return j.room.found
}
