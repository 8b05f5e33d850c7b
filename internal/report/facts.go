// Package report shows a loop to people: as a status, a log, a Markdown or HTML report, and a live view.
// Whatever an agent, a check or a file wrote stays text in each of them.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const (
	noLoop       = `No loop here. Start one with /ralph-loop "task".`
	byCommand    = "checked by a command"
	byReviewer   = "judged by the reviewer"
	byAgent      = "the agent says so"
	leftUndone   = "left undone"
	timeAndZone  = "2006-01-02 15:04 MST"
	longestTitle = 100
)

// tone is how good a piece of news is. Its values are the page's class names.
type tone string

const (
	plain   tone = "plain"
	good    tone = "good"
	bad     tone = "bad"
	caution tone = "caution"
	busy    tone = "busy"
)

func (t tone) mark() string {
	return cmp.Or(map[tone]string{good: "✓", bad: "✗", caution: "!"}[t], "·")
}

// fact is a labelled value. Its Text is not yet safe to show.
type fact struct{ Label, Text string }

func oneLine(words string) string { return text.OneLine(words, 0) }

func isNone(view View) bool { return view.Status == loop.None || view.Status == "" }

func statusTone(status loop.Status) tone {
	switch status {
	case loop.Complete:
		return good
	case loop.SafetyStop:
		return bad
	case loop.Running, loop.Waiting:
		return busy
	case loop.Continue, loop.Cancelled:
		return plain
	}
	return caution
}

// verdict says in a few words how the loop came out.
func verdict(view View) string {
	switch view.Status {
	case loop.Complete:
		switch {
		case view.Verified:
			return "Complete and verified"
		case view.Verdict == loop.Doubted:
			return "Complete, with " + loop.Count(len(view.Doubts), "doubt")
		case view.Verdict == loop.ChecksPass:
			return "Complete, and the checks pass"
		}
		return "Complete, but not checked"
	case loop.Running:
		return "Still running"
	case loop.Waiting:
		return "Waiting"
	case loop.Paused:
		return "Paused"
	case loop.Cancelled:
		return "Cancelled"
	case loop.SafetyStop:
		return "Stopped for safety"
	case loop.HumanEscalation:
		return "Stopped: it needs you"
	case loop.PlateauStop:
		return "Stopped: no more progress"
	case loop.BudgetStop:
		return "Stopped at a limit"
	}
	return string(view.Status)
}

func passesUsed(view View) string {
	if view.MaxIterations == 0 {
		return loop.Count(view.Iteration, "pass")
	}
	return strconv.Itoa(view.Iteration) + " of " + loop.Count(view.MaxIterations, "pass")
}

// position names the pass under way, or else the passes used.
func position(view View) string {
	switch {
	case !view.Status.Active():
		return "after " + passesUsed(view)
	case view.MaxIterations == 0:
		return "pass " + strconv.Itoa(view.Iteration+1) + " (no limit)"
	}
	return fmt.Sprintf("pass %d of %d", min(view.Iteration+1, view.MaxIterations), view.MaxIterations)
}

func taskOf(view View) string {
	if view.File == "" {
		return view.Prompt
	}
	return strings.TrimSpace(view.Prompt + "\n(see " + view.File + ")")
}

// measure is one kind of spending. key is its name in View.Left.
type measure struct {
	label, key, unit string
	of               func(loop.Spend) float64
	format           func(float64) string
}

func measures() []measure {
	count := func(n float64) string { return loop.ShortCount(int64(n)) }
	inChecks := func(s loop.Spend) float64 { return float64(s.CheckMillis) / 1e3 }
	return []measure{
		{"Time", "seconds", "", func(s loop.Spend) float64 { return s.Seconds }, seconds},
		{"Tokens", "tokens", " tokens", func(s loop.Spend) float64 { return float64(s.Tokens) }, count},
		{"Cost", "cost", "", func(s loop.Spend) float64 { return s.Cost }, loop.Dollars},
		{"Tool calls", "toolCalls", " tool calls", func(s loop.Spend) float64 { return float64(s.ToolCalls) }, count},
		{"Cache reads", "", " cache reads", func(s loop.Spend) float64 { return float64(s.CacheReads) }, count},
		{"Time in checks", "", " in checks", inChecks, seconds},
	}
}

func seconds(n float64) string { return loop.ShortDuration(time.Duration(n * float64(time.Second))) }

// applies reports whether there is anything to say: not every host gives every figure.
func (m measure) applies(used loop.Spend, left map[string]float64) bool {
	_, capped := left[m.key]
	return capped || m.of(used) > 0 || m.key == "seconds"
}

// remaining says what is left of a cap, or is empty without one.
func (m measure) remaining(left map[string]float64) string {
	switch amount, capped := left[m.key]; {
	case !capped:
		return ""
	case amount <= 0:
		return "none left"
	default:
		return m.format(amount) + " left"
	}
}

// spending lists what was used, such as "1.2M tokens (800k left)".
func spending(used loop.Spend, left map[string]float64) []string {
	var parts []string
	for _, m := range measures() {
		if m.applies(used, left) {
			unit := m.unit
			if m.of(used) == 1 && m.key != "" {
				unit = strings.TrimSuffix(unit, "s")
			}
			parts = append(parts, m.format(m.of(used))+unit+inBrackets(m.remaining(left)))
		}
	}
	return parts
}

// Spending lists what was used, such as "1.2M tokens".
func Spending(used loop.Spend) []string { return spending(used, nil) }

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// prefixed is empty for empty text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func capitalized(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' || strings.HasPrefix(text, "ralph-loop") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func scoreContext(score *ScoreView) string {
	direction := ""
	if score.Minimize {
		direction = "lower is better"
	}
	return joined(", ", prefixed("best ", score.Best), prefixed("baseline ", score.Baseline),
		prefixed("target ", score.Target), direction)
}

func scoreText(score *ScoreView) string {
	if score == nil {
		return ""
	}
	return cmp.Or(score.Current, "none yet") + inBrackets(scoreContext(score))
}

func queueText(queue *QueueView) string {
	switch {
	case queue == nil:
		return ""
	case queue.Error != "":
		return "cannot be read: " + queue.Error
	}
	done := fmt.Sprintf("%d of %d done (%d%%)", queue.Done, queue.Total, queue.Percent)
	if queue.Claimed > 0 {
		done += fmt.Sprintf(", %d claimed", queue.Claimed)
	}
	return done
}

// outcomeOf is an item's outcome, with plain words beside our term.
func outcomeOf(item ItemView) string {
	if item.Outcome == string(loop.Residual) {
		return item.Outcome + inBrackets(leftUndone)
	}
	return item.Outcome
}

func currentItem(queue *QueueView) string {
	if queue == nil || queue.Current == nil {
		return ""
	}
	for _, item := range queue.Items {
		if item.ID == *queue.Current && item.Title != item.ID {
			return joined(" ", item.ID, text.OneLine(item.Title, longestTitle))
		}
	}
	return *queue.Current
}

// overview is the list of facts at the top of a report.
func overview(view View) []fact {
	started := ""
	if !view.StartedAt.IsZero() {
		started = view.StartedAt.UTC().Format(timeAndZone)
	}
	return nonEmpty(fact{"Promise", view.Promise}, fact{"Started", started},
		fact{"Branch", view.Branch}, fact{"Host", view.Host}, fact{"Loop", view.ID})
}

func nonEmpty(facts ...fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" })
}

// reviewSpending is the reviewer's part of what was used.
func reviewSpending(view View) string {
	var parts []string
	used := view.ReviewUsed
	if used.Tokens > 0 {
		parts = append(parts, loop.ShortCount(used.Tokens)+" tokens")
	}
	if used.Cost > 0 {
		parts = append(parts, loop.Dollars(used.Cost))
	}
	if used.ToolCalls > 0 {
		parts = append(parts, loop.Count(int(used.ToolCalls), "tool call"))
	}
	return strings.Join(parts, ", ")
}

// reviewText is how a pass's review came out.
func reviewText(review *loop.Review) string {
	if review == nil {
		return ""
	}
	parts := []string{string(review.Result) + prefixed(": ", review.Cause)}
	for _, finding := range review.Findings {
		parts = append(parts, finding.String())
	}
	return strings.Join(parts, "; ")
}
