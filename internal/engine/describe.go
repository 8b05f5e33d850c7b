package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/history"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// describe shows a loop's terms. It names every command that the loop will run, in full, since being
// shown is what lets them run. origins say where the terms came from.
func (c Caller) describe(verb string, store *state.Store, s loop.State, notes []string, origins ...string) string {
	terms := s.Terms
	lines := []string{"ralph-loop: " + verb + ", pass " + s.Allowance().PassLabel() + "."}
	if s.Owner.Runner {
		lines[0] += " Ctrl-C pauses, and `ralph-loop cancel` in another terminal ends it."
	}
	add := func(label, text string) {
		if label != "" && text != "" {
			lines = append(lines, fmt.Sprintf("%-9s %s", label+":", text))
		}
	}
	if terms.Queue == nil || terms.Task != assignment.DefaultTask(*terms.Queue) {
		add("Task", text.OneLine(terms.Task, 300))
	}
	if terms.TaskFile != "" {
		add("File", terms.TaskFile+" (read again on each pass)")
	}
	if terms.Promise == "" {
		add("Promise", "none")
	} else if !s.Owner.Runner || terms.PromiseOnly {
		add("Promise", terms.Tag())
	}
	add("Limit", limits(s))
	view := history.View(store, s)
	if queue := view.Queue; queue != nil {
		items := loop.Count(queue.Total, "item")
		if list := cmp.Or(terms.Queue.File, terms.Queue.Each); list != "" {
			items += " in " + list
		}
		add("Queue", fmt.Sprintf("%d pending of %s, up to %s each", queue.Pending, items,
			loop.Count(cmp.Or(terms.MaxAttempts, loop.DefaultAttempts), "attempt")))
		if !terms.Queue.PRD {
			add("Read as", queue.Reading)
		}
		for _, left := range queue.LeftOut {
			add("Left out", left.String())
		}
	}
	if terms.Criteria != nil {
		for _, criterion := range terms.Criteria.List {
			add("Criteria", criterion.Name+": "+cmp.Or(text.Visible(criterion.Command), "the agent's assessment"))
		}
	}
	for _, command := range s.Commands() {
		add(roleOf(s, command), text.Visible(command))
	}
	if len(s.Commands()) > 0 {
		add("Shell", s.Shell)
	}
	if score := view.Score; score != nil && score.Current+score.Target != "" {
		add("Scores", "now "+cmp.Or(score.Current, "unknown")+", target "+cmp.Or(score.Target, "none"))
	}
	if terms.Review != nil && terms.Review.Command == "" {
		reviewer := review.Reviewer(s)
		add("Review", strings.TrimSuffix(cmp.Or(reviewer.Host, "the loop's own host")+":"+reviewer.Model, ":"))
		add("Provider", s.Providers[reviewer.Host])
	}
	add("May edit", strings.Join(terms.MayEdit, ", "))
	if terms.RequireVerified {
		add("Required", "it completes only if verified, or if you accept it")
	}
	add("Baseline", baselineLine(s.Progress))
	if len(s.Commands()) > 0 && view.Worktree == "" && !disk.Same(c.Dir, store.Root) {
		add("Folder", "commands run in "+store.Root+", the project's root, and not in "+c.Dir)
	}
	if where := ", committed with your hooks and never pushed"; view.Worktree != "" {
		add("Branch", terms.Branch+where+"; in "+view.Worktree)
	} else if terms.Branch != "" {
		add("Branch", terms.Branch+where)
	}
	if terms.Rollback {
		add("Rollback", "a pass that makes things worse is undone")
	}
	if len(terms.Protect) > 0 {
		add("Protect", strings.Join(terms.Protect, ", ")+" ("+loop.Count(len(s.Protected), "file")+")")
	}
	if deny := strings.Join(terms.Deny, ", "); deny != "external" || !s.Owner.Runner {
		// That is every run's, unless the user has said otherwise.
		add("Deny", deny)
	}
	for _, origin := range origins {
		add("From", origin)
	}
	if !s.Owner.Runner {
		add("Cancel", hosts.TypedForm(s.Owner.Host, host.CancelCommand)+", or `ralph-loop cancel` in a terminal")
	}
	if len(view.Approvals) > 0 {
		const waits = "this has no effect until the user runs `ralph-loop allow` in a terminal: "
		notes = append(notes, waits+loop.List(view.Approvals))
	}
	for _, note := range slices.Concat(notes, bashOnly(s), []string{strayTag(terms)}) {
		add("Warning", note)
	}
	return text.Printable(strings.Join(lines, "\n"))
}

// CutWarnings parts a start's notice into the terms, and the warnings that end it.
func CutWarnings(notice string) (terms, warnings string) {
	terms, _, _ = strings.Cut(notice, "\nWarning: ")
	return terms, strings.TrimSpace(notice[len(terms):])
}

// beforeChecks names the checks that a start is about to run, since it shows its terms only after them.
func beforeChecks(s loop.State) string {
	var shown []string
	for _, command := range s.Checks().Commands() {
		if quoted := "`" + text.Visible(command) + "`"; slices.Contains(s.Allowed, command) &&
			!slices.Contains(shown, quoted) {
			shown = append(shown, quoted)
		}
	}
	return "ralph-loop: running the checks, to see what fails before the work: " + strings.Join(shown, ", ")
}

// baselineLine shows where the score was read, since the last number printed may not be the one that was meant.
func baselineLine(progress loop.Progress) string {
	for _, check := range progress.Checks {
		if check.Role == loop.RoleScore && check.Line != "" {
			return check.Number + ", read from the line: " + check.Line
		}
	}
	if failing := progress.Scores.Failing; failing.Number != "" {
		return "the command failed, so " + failing.Number + " counts only once it has moved. " +
			"It was read from the line: " + failing.Line
	}
	return ""
}

// bashOnly warns of commands that need more than sh has.
func bashOnly(s loop.State) (warnings []string) {
	for _, command := range s.Commands() {
		if word, instead := shell.NeedsBash(command); word != "" {
			warnings = append(warnings, "`"+text.Visible(command)+"` runs in sh, which may lack `"+word+"`; "+instead)
		}
	}
	return warnings
}

// roleOf labels a command. It is empty for a criterion's, which is shown with its criterion.
func roleOf(s loop.State, command string) string {
	terms := s.Terms
	runsIt := func(c loop.Criterion) bool { return c.Command == command }
	switch {
	case slices.Contains(terms.Until, command):
		return "Until"
	case terms.Score != nil && terms.Score.Command == command:
		return "Score"
	case slices.Contains(terms.Verify, command):
		return "Check"
	case terms.Review != nil && terms.Review.Command == command:
		return "Review"
	case terms.Branch != "" && command == loop.CommitCommand,
		slices.Contains(slices.Collect(maps.Values(s.Providers)), command):
		return ""
	case terms.OnPause == command:
		return "On pause"
	case terms.OnPass == command:
		return "On pass"
	case terms.OnEnd == command:
		return "On end"
	case terms.Criteria != nil && slices.ContainsFunc(terms.Criteria.List, runsIt):
		return ""
	}
	return "Check"
}

func limits(s loop.State) string {
	parts := []string{loop.Count(s.Limit.Max, "pass")}
	if s.Limit.Max == 0 {
		parts[0] = "unlimited passes"
	}
	budget := s.Terms.Budget
	if budget.Time > 0 {
		parts = append(parts, loop.ShortDuration(budget.Time))
	}
	if budget.Tokens > 0 {
		parts = append(parts, loop.ShortCount(budget.Tokens)+" tokens")
	}
	if budget.Cost > 0 {
		parts = append(parts, "$"+strconv.FormatFloat(budget.Cost, 'f', -1, 64))
	}
	if budget.ToolCalls > 0 {
		parts = append(parts, loop.Count(int(budget.ToolCalls), "tool call"))
	}
	if patience := s.Patience(); patience > 0 {
		parts = append(parts, loop.Count(patience, "pass")+" without progress")
	}
	return strings.Join(parts, ", ")
}

// strayTag warns of a task that asks for a tag which is not the loop's promise.
func strayTag(terms loop.Terms) string {
	_, rest, _ := strings.Cut(terms.Task, "<promise>")
	named, _, closed := strings.Cut(rest, "</promise>")
	if !closed || strings.TrimSpace(named) == terms.Promise {
		return ""
	}
	return "the task asks for the tag <promise>" + text.OneLine(named, 60) + "</promise>, " +
		"which can never match this loop's promise; --completion-promise sets that at a start"
}
