package loop

import (
	"fmt"
	"math"
	"time"
)

// Limit is the most passes that a loop may take. A Max of 0 is unlimited.
type Limit struct {
	Max int `json:"max"`
	// First is the value at the start, which bounds growth.
	First int `json:"first"`
	// Hard means that the user gave the number, and only resume raises it.
	Hard bool `json:"hard,omitempty"`
}

// Request moves the limit as far towards wanted as the rules let an edit or a sum move it.
func (l *Limit) Request(wanted int) {
	ceiling := max(DefaultLimit, 2*min(l.First, math.MaxInt/2))
	switch {
	case wanted == l.Max:
	case wanted > 0 && (l.Max == 0 || wanted < l.Max):
		l.Max = wanted
	case l.Hard:
	case l.First == 0:
		l.Max = wanted
	case wanted == 0:
		l.Max = ceiling
	default:
		l.Max = min(wanted, ceiling)
	}
}

// Meter holds what the agent has used.
type Meter struct {
	Used Usage `json:"used,omitzero"`
	// Cursor is the host's mark of what has been counted, and From the time to count from without one.
	Cursor string    `json:"cursor,omitempty"`
	From   time.Time `json:"from,omitzero"`
	// Review is the reviewer's part of Used.
	Review Usage `json:"review,omitzero"`
	// Admitted counts the tool calls that we let through, which a transcript may not show yet.
	Admitted int64 `json:"admitted,omitempty"`
}

// Spend is what the loop has used so far.
func (s State) Spend() Spend {
	used := s.Meter.Used
	used.ToolCalls = max(used.ToolCalls, s.Meter.Admitted)
	return Spend{Seconds: s.Clock.Elapsed.Round(time.Millisecond).Seconds(), Usage: used}
}

// Metered reports whether the budget needs the host's usage figures.
func (b Budget) Metered() bool { return b.Tokens > 0 || b.Cost > 0 || b.ToolCalls > 0 }

// Spent names the first limit that is used up and the flag that raises it, or returns empty texts.
func (s State) Spent() (reason, flag string) {
	if s.Limit.Max > 0 && s.Pass >= s.Limit.Max {
		return "the limit of " + Count(s.Limit.Max, "pass") + " is used up", "--max-iterations"
	}
	return s.overBudget(s.Spend().ToolCalls)
}

// Unpriced says why a cost budget cannot hold for something that was used, or is empty.
func (b Budget) Unpriced(used Usage) string {
	if b.Cost == 0 || used.Tokens == 0 || used.Cost > 0 {
		return ""
	}
	return "the model has no price in its host, so --max-cost would never stop the loop. " +
		"Resume with --max-cost 0, and limit it with --max-tokens"
}

// costRounding absorbs the error of adding many small amounts.
const costRounding = 1e-9

func (s State) overBudget(toolCalls int64) (reason, flag string) {
	budget, used := s.Terms.Budget, s.Meter.Used
	spent := func(what, of, limit string) string {
		return "the " + what + " budget is used up (" + of + " of " + limit + ")"
	}
	switch {
	case budget.Time > 0 && s.Clock.Elapsed >= budget.Time:
		return spent("time", ShortDuration(s.Clock.Elapsed), ShortDuration(budget.Time)), "--max-time"
	case budget.Tokens > 0 && used.Tokens >= budget.Tokens:
		return spent("token", ShortCount(used.Tokens), ShortCount(budget.Tokens)), "--max-tokens"
	case budget.Cost > 0 && used.Cost+costRounding >= budget.Cost:
		return spent("cost", Dollars(used.Cost), Dollars(budget.Cost)), "--max-cost"
	case budget.ToolCalls > 0 && toolCalls >= budget.ToolCalls:
		return spent("tool call", fmt.Sprint(toolCalls), fmt.Sprint(budget.ToolCalls)), "--max-tool-calls"
	}
	return "", ""
}

// Left has an entry for each cap that is set.
func (s State) Left() map[string]float64 {
	var left map[string]float64
	add := func(name string, limit, used float64) {
		if limit > 0 {
			if left == nil {
				left = map[string]float64{}
			}
			left[name] = math.Round(max(limit-used, 0)*1e6) / 1e6
		}
	}
	budget, used := s.Terms.Budget, s.Spend()
	add("passes", float64(s.Limit.Max), float64(s.Pass))
	add("seconds", budget.Time.Seconds(), used.Seconds)
	add("tokens", float64(budget.Tokens), float64(used.Tokens))
	add("cost", budget.Cost, used.Cost)
	add("toolCalls", float64(budget.ToolCalls), float64(used.ToolCalls))
	return left
}

// PassTime is the time allowed for one pass, or 0 for any.
func (t Terms) PassTime() time.Duration {
	if t.Criteria == nil {
		return 0
	}
	return t.Criteria.PassTime
}

// ToolRefusal says why no more tools may run in this pass, or is empty. The clock and the meter must be current.
func (s State) ToolRefusal() string {
	const sumUp = ". Call no more tools. Sum up what is done, what is left and what you recommend, then stop."
	// The transcript may already show the call that is being asked about.
	if reason, _ := s.overBudget(max(s.Meter.Admitted, s.Meter.Used.ToolCalls-1)); reason != "" {
		return "ralph-loop: " + reason + sumUp
	}
	if allowed := s.Terms.PassTime(); allowed > 0 && s.Clock.Elapsed-s.Clock.PassBegan >= allowed {
		return "ralph-loop: this pass has had its " + ShortDuration(allowed) + sumUp
	}
	return ""
}
