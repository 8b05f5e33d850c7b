package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

func checkTone(check loop.Check) tone {
	switch check.Result {
	case loop.Passed:
		return good
	case loop.Failed:
		return bad
	}
	return caution
}

// checkResult is the result with its detail, such as "fail (exit 1)".
func checkResult(check loop.Check) string {
	switch {
	case check.Result == loop.Failed:
		return "fail (exit " + strconv.Itoa(check.Exit) + ")"
	case check.Result != loop.Passed:
		return "unavailable" + inBrackets(check.Cause)
	case check.Flaky:
		return "pass (flaky)"
	}
	return "pass" + inBrackets(check.Number)
}

func checkName(check loop.Check) string {
	if check.Role == loop.RoleCriterion && check.Name != "" {
		return check.Name
	}
	return check.Command
}

// countPassing counts the checks that pass, such as "2/3". It is empty when there are none.
func countPassing(checks []loop.Check) (string, tone) {
	if len(checks) == 0 {
		return "", plain
	}
	passed, worst := 0, plain
	for _, check := range checks {
		worst = worse(worst, checkTone(check))
		if check.Result == loop.Passed {
			passed++
		}
	}
	return strconv.Itoa(passed) + "/" + strconv.Itoa(len(checks)), worst
}

func worse(a, b tone) tone {
	order := []tone{good, caution, bad}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}

func criterionState(criterion loop.CriterionState) (string, tone) {
	if criterion.Met {
		return "met", good
	}
	return "not met", bad
}

func criterionBasis(criterion loop.CriterionState) string {
	if criterion.Checked {
		return byCommand
	}
	if criterion.Reviewed {
		return byReviewer
	}
	return byAgent
}

// recommendation is our next step and, for unfinished work, the agent's.
func recommendation(view View, records []loop.Record) []string {
	var lines []string
	if step := cmp.Or(view.advice, view.NextStep); step != "" {
		lines = append(lines, capitalized(loop.Sentence(step)))
	}
	if len(records) > 0 && view.Status != loop.Complete {
		if next := records[len(records)-1].NextAction; next != "" {
			lines = append(lines, "The agent's next action: "+next)
		}
	}
	return lines
}

// finding is a list of things that need the reader's attention.
type finding struct {
	Title string
	Lines []string
	// Commands means that the lines are to be shown exactly, for running.
	Commands bool
}

func findings(view View, records []loop.Record) []finding {
	return slices.DeleteFunc([]finding{
		{Title: "Gaps: checks that were unavailable", Lines: gaps(view)},
		{Title: "Flaky checks", Lines: flaky(records)},
		{Title: "Denied in the loop, for you to run once", Lines: view.Denied, Commands: true},
		{Title: "Waiting for ralph-loop allow", Lines: view.Approvals, Commands: true},
		{Title: "Warnings", Lines: warnings(view, records)},
	}, func(f finding) bool { return len(f.Lines) == 0 })
}

func inBackticks(command string) string { return "`" + text.Visible(command) + "`" }

func gaps(view View) []string {
	var lines []string
	for _, check := range view.Checks {
		if checkTone(check) == caution {
			gap := inBackticks(check.Command) + " could not run" + inBrackets(check.Cause)
			lines = append(lines, gap+", so what it covers is unchecked.")
		}
	}
	return lines
}

// byPass groups the passes under each of their keys, in order of first appearance.
func byPass(records []loop.Record, keysOf func(loop.Record) []string) (keys []string, passes map[string][]string) {
	passes = map[string][]string{}
	for _, record := range records {
		for _, key := range keysOf(record) {
			if passes[key] == nil {
				keys = append(keys, key)
			}
			passes[key] = append(passes[key], strconv.Itoa(record.Pass))
		}
	}
	return keys, passes
}

func flaky(records []loop.Record) []string {
	commands, passes := byPass(records, func(record loop.Record) (commands []string) {
		for _, check := range record.Checks {
			if check.Flaky {
				commands = append(commands, check.Command)
			}
		}
		return commands
	})
	for i, command := range commands {
		when := loop.List(passes[command])
		commands[i] = inBackticks(command) + " failed, then passed on a retry (pass " + when + ")."
	}
	return commands
}

// warnings are the loop's own, then those of single passes.
func warnings(view View, records []loop.Record) []string {
	const mostShown = 50
	lines := slices.Clone(view.Warnings)
	texts, passes := byPass(records, func(record loop.Record) []string { return record.Warnings })
	texts = slices.DeleteFunc(texts, func(text string) bool { return slices.Contains(view.Warnings, text) })
	for _, text := range texts[:min(len(texts), mostShown)] {
		lines = append(lines, text+" (pass "+loop.List(passes[text])+")")
	}
	if len(texts) > mostShown {
		lines = append(lines, "and "+strconv.Itoa(len(texts)-mostShown)+" more, which `ralph-loop log` shows")
	}
	return lines
}

func scoreChange(record loop.Record) string {
	delta := record.Delta
	if strings.Trim(delta, "0.") != "" && !strings.ContainsAny(delta[:1], "+-") {
		delta = "+" + delta
	}
	return record.Score + inBrackets(delta)
}

func fileCount(record loop.Record) int { return max(record.FileCount, len(record.Files)) }

// notesOf is what was decided about a pass and what the agent said of it, but for its summary.
func notesOf(record loop.Record) []fact {
	return nonEmpty(
		fact{"Reason", record.Reason}, fact{"Hypothesis", record.Hypothesis}, fact{"Evidence", record.NewEvidence},
		fact{"Next", record.NextAction}, fact{"Left undone", loop.List(record.Residuals)},
		fact{"Review", reviewText(record.Review)}, fact{"Warning", strings.Join(record.Warnings, "; ")},
	)
}

// decisionOf marks a pass whose promise did not end the loop.
func decisionOf(record loop.Record) string {
	if record.Promised && record.Decision != loop.Complete {
		return record.Decision.Label() + ", promise refused"
	}
	return cmp.Or(record.Decision.Label(), "unknown")
}

// codeSpans splits a line at its backticks, so that the odd parts are code. If they do not pair up
// plainly, the line is one part.
func codeSpans(line string) []string {
	if strings.Count(line, "`")%2 == 1 || strings.Contains(line, "``") {
		return []string{line}
	}
	return strings.Split(line, "`")
}
