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

// Status is the loop as `ralph-loop status` shows it. It ends in a newline.
func Status(view View, now time.Time) string {
	if isNone(view) {
		return noLoop + "\n"
	}
	var out labelled
	headline := view.Status.Label() + " " + position(view)
	if view.Status.Active() {
		headline = string(view.Status) + ", " + position(view) + ", " + strconv.Itoa(view.Iteration) + " finished"
	}
	out.add("Status", headline)
	out.add("Doubt", view.Doubts...)
	out.add("Question", view.Questions...)
	out.add("Reason", view.Reason)
	out.add("Result", view.Assurance)
	out.add("Task", text.OneLine(taskOf(view), 400))
	out.add("Promise", view.Promise)
	out.add("Owner", owner(view, now))
	out.add("Used", strings.Join(spending(view.Used, view.Left), ", "))
	out.add("Reviewer", reviewSpending(view))
	out.checks(view.Checks)
	var criteria []string
	for _, criterion := range view.Criteria {
		state, tone := criterionState(criterion)
		state += inBrackets(criterionBasis(criterion)) + prefixed(": ", criterion.Blocker)
		criteria = append(criteria, tone.mark()+" "+criterion.Name+": "+state)
	}
	out.add("Criteria", criteria...)
	out.add("Score", scoreText(view.Score))
	if queue := view.Queue; queue != nil {
		out.add("Queue", queueText(queue))
		out.add("Current", currentItem(queue))
		out.add("Failed", loop.List(failedItems(queue)))
	}
	out.add("Worker", workerLines(view, now)...)
	for _, message := range view.Messages {
		out.add("You said", text.OneLine(message.Text, 200))
	}
	out.commands("Denied", view.Denied)
	if len(view.Approvals) > 0 {
		out.add("Approval", "`ralph-loop allow"+view.LoopFlag+"` is needed for:")
		out.commands("", view.Approvals)
	}
	out.add("Warning", view.Warnings...)
	if view.NextStep == "" && len(view.Questions) > 0 {
		view.NextStep = "answer with `ralph-loop tell" + view.LoopFlag + " --item ID \"your answer\"`."
	} else if view.NextStep == "" && view.Status.Active() {
		view.NextStep = "nothing is needed; /cancel-ralph or `ralph-loop cancel` ends it."
		if view.Worktree != "" {
			view.NextStep = "nothing is needed; `ralph-loop cancel --loop " + view.ID + "` ends it."
		}
	}
	out.add("Next", view.NextStep)
	return out.String()
}

// failedItems are those left undone, but for the ones that only wait for an answer.
func failedItems(queue *QueueView) []string {
	return slices.DeleteFunc(slices.Clone(queue.Failed), func(id string) bool {
		asks := func(item ItemView) bool { return item.ID == id && item.Question != "" }
		return slices.ContainsFunc(queue.Items, asks)
	})
}

// workerLines says what each parallel worker is doing.
func workerLines(view View, now time.Time) (lines []string) {
	for _, worker := range view.Workers {
		lines = append(lines, strconv.Itoa(worker.Number)+": "+cmp.Or(worker.Item, "the task")+", for "+
			loop.ShortDuration(max(now.Sub(worker.Since), 0))+prefixed(", ", worker.Waiting))
	}
	return lines
}

func owner(view View, now time.Time) string {
	who := "no session yet"
	if view.Runner {
		who = "`ralph-loop run`"
	} else if view.SessionID != "" {
		who = "session " + view.SessionID
	}
	who += prefixed(" in ", view.Host)
	if view.StartedAt.IsZero() {
		return who
	}
	age := loop.ShortDuration(now.Sub(view.StartedAt))
	return who + ", since " + view.StartedAt.In(now.Location()).Format(timeAndZone) + inBrackets(age+" ago")
}

// Line is the loop in a few words for a status line, with no newline. It is empty when there is no loop.
func Line(view View) string {
	if isNone(view) {
		return ""
	}
	passes := strconv.Itoa(view.Iteration)
	if view.Status.Active() {
		passes = "pass " + strconv.Itoa(view.Iteration+1)
	}
	if view.MaxIterations > 0 {
		passes += "/" + strconv.Itoa(view.MaxIterations)
	}
	parts := []string{"ralph-loop " + string(view.Status) + " " + passes, view.Status.InWords()}
	if len(view.Doubts) > 0 {
		parts = append(parts, loop.Count(len(view.Doubts), "doubt"))
	}
	if view.Verified {
		parts = append(parts, "verified")
	}
	if queue := view.Queue; queue != nil {
		parts = append(parts, "items "+strconv.Itoa(queue.Done)+"/"+strconv.Itoa(queue.Total))
	}
	if passing, _ := countPassing(view.Checks); !view.Verified {
		parts = append(parts, prefixed("checks ", passing))
	}
	if view.Score != nil {
		parts = append(parts, prefixed("score ", view.Score.Current))
	}
	if view.Used.Cost > 0 {
		parts = append(parts, loop.Dollars(view.Used.Cost))
	}
	return text.OneLine(joined(" · ", parts...), 120)
}

// Log is the journal, one paragraph to a pass. It ends in a newline.
func Log(records []loop.Record) string {
	if len(records) == 0 {
		return "No pass has finished yet.\n"
	}
	out := labelled{indent: "  "}
	for at := range records {
		if at > 0 {
			out.WriteString("\n")
		}
		out.pass(records, at)
	}
	return out.String()
}

// Pass is the paragraph of the pass at some place in the journal, with all that the agent was sent and answered.
func Pass(records []loop.Record, at int, prompt, reply string) string {
	out := labelled{indent: "  "}
	out.pass(records, at)
	for _, message := range []fact{{"Prompt", prompt}, {"Reply", reply}} {
		if message.Text == "" {
			out.WriteString("\n" + message.Label + ": none is kept.\n")
			continue
		}
		out.WriteString("\n" + message.Label + ":\n")
		// The indent keeps a message from passing for our own lines.
		for line := range strings.Lines(text.Printable(message.Text)) {
			out.WriteString(strings.TrimRight(out.indent+line, " \n") + "\n")
		}
	}
	return out.String()
}

func (l *labelled) pass(records []loop.Record, at int) {
	record := records[at]
	pass, when := "Pass "+strconv.Itoa(record.Pass), record.At.Format(timeAndZone)
	l.WriteString(oneLine(joined(" · ", pass, record.Item, whoDid(record), decisionOf(record), when)) + "\n")
	l.add("Summary", record.Summary)
	for _, note := range notesOf(record) {
		l.add(note.Label, note.Text)
	}
	if count := fileCount(record); count > 0 {
		l.add("Changed", loop.Count(count, "file")+prefixed(": ", firstFiles(record)))
	}
	l.checks(record.Checks)
	l.add("Score", scoreChange(record))
	l.add("Used", strings.Join(Spending(loop.OwnSpend(records, at)), ", "))
	l.add("So far", strings.Join(spending(record.Used, record.Left), ", "))
}

// whoDid names the host and the worker of a pass.
func whoDid(record loop.Record) string {
	if record.Worker == 0 {
		return record.Host
	}
	return joined(" ", record.Host, "worker "+strconv.Itoa(record.Worker))
}

func firstFiles(record loop.Record) string {
	var names []string
	for _, change := range record.Files[:min(len(record.Files), 8)] {
		names = append(names, change.Path)
	}
	if len(names) > 0 && len(names) < fileCount(record) {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// labelled writes values in a column beside their labels.
type labelled struct {
	strings.Builder
	indent string
}

func (l *labelled) row(label, safe string) {
	if label != "" {
		label += ":"
	}
	_, _ = fmt.Fprintf(l, "%s%-11s %s\n", l.indent, label, safe)
}

func (l *labelled) add(label string, values ...string) {
	for _, value := range values {
		value = oneLine(value)
		if value != "" {
			l.row(label, value)
			label = ""
		}
	}
}

func (l *labelled) commands(label string, commands []string) {
	for _, command := range commands {
		l.row(label, text.Visible(command))
		label = ""
	}
}

func (l *labelled) checks(checks []loop.Check) {
	var lines []string
	for _, check := range checks {
		lines = append(lines, checkTone(check).mark()+" "+check.Command+": "+checkResult(check))
	}
	l.add("Checks", lines...)
}
