package loop

import (
	"fmt"
	"math"
	"strconv"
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

// Allowance sets what a loop has used against what it may use.
type Allowance struct {
	terms Terms
	limit Limit
	pass  int
	clock Clock
	meter Meter
	holds int
}

// Allowance is as current as the loop's clock and meter.
func (s State) Allowance() Allowance {
	return Allowance{s.Terms, s.Limit, s.Pass, s.Clock, s.Meter, s.Progress.Waits.Holds}
}

// Used is what the loop has used so far.
func (a Allowance) Used() Spend {
	used := a.meter.Used
	used.ToolCalls = max(used.ToolCalls, a.meter.Admitted)
	return Spend{Seconds: a.clock.Elapsed.Round(time.Millisecond).Seconds(), Usage: used}
}

// Metered reports whether the budget needs the host's usage figures.
func (b Budget) Metered() bool { return b.Tokens > 0 || b.Cost > 0 || b.ToolCalls > 0 }

// Spent names the first limit that is used up and the flag that raises it, or returns empty texts.
func (a Allowance) Spent() (reason, flag string) {
	if a.limit.Max > 0 && a.pass >= a.limit.Max {
		return "the limit of " + Count(a.limit.Max, "pass") + " is used up", "--max-iterations"
	}
	return a.overBudget(a.Used().ToolCalls)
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

func (a Allowance) overBudget(toolCalls int64) (reason, flag string) {
	budget, used := a.terms.Budget, a.meter.Used
	spent := func(what, of, limit string) string {
		return "the " + what + " budget is used up (" + of + " of " + limit + ")"
	}
	switch {
	case budget.Time > 0 && a.clock.Elapsed >= budget.Time:
		return spent("time", ShortDuration(a.clock.Elapsed), ShortDuration(budget.Time)), "--max-time"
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
func (a Allowance) Left() map[string]float64 {
	var left map[string]float64
	add := func(name string, limit, used float64) {
		if limit > 0 {
			if left == nil {
				left = map[string]float64{}
			}
			left[name] = math.Round(max(limit-used, 0)*1e6) / 1e6
		}
	}
	budget, used := a.terms.Budget, a.Used()
	add("passes", float64(a.limit.Max), float64(a.pass))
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

// ToolRefusal says why no more tools may run in this pass, or is empty.
func (a Allowance) ToolRefusal() string {
	const sumUp = ". Call no more tools. Sum up what is done, what is left and what you recommend, then stop."
	// The transcript may already show the call that is being asked about.
	if reason, _ := a.overBudget(max(a.meter.Admitted, a.meter.Used.ToolCalls-1)); reason != "" {
		return "ralph-loop: " + reason + sumUp
	}
	if allowed := a.terms.PassTime(); allowed > 0 && a.clock.Elapsed-a.clock.PassBegan >= allowed {
		return "ralph-loop: this pass has had its " + ShortDuration(allowed) + sumUp
	}
	return ""
}

func (a Allowance) hasRoomFor(passes int) bool {
	spent, _ := a.Spent()
	return spent == "" && (a.limit.Max == 0 || a.pass+passes <= a.limit.Max)
}

// PassLabel names the pass under way, such as "2 of 5".
func (a Allowance) PassLabel() string {
	if a.limit.Max == 0 {
		return strconv.Itoa(a.pass+1) + " (no limit)"
	}
	return strconv.Itoa(a.pass+1) + " of " + strconv.Itoa(a.limit.Max)
}
