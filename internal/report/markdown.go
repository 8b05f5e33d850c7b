package report

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Markdown is the final report, verdict first.
func Markdown(view View, records []loop.Record, work Work) string {
	if isNone(view) {
		return noLoop + "\n"
	}
	var doc markdown
	doc.block("# " + markdownText(verdict(view)))
	status := codeSpan(string(view.Status)) + inBrackets(view.Status.InWords())
	reason := markdownText(capitalized(loop.Sentence(view.Reason)))
	doc.block(joined(" ", status, position(view)+".", reason, view.Assurance))
	tests := work.ChangedTestLines()
	doc.list(finding{Title: "Doubts", Lines: view.Doubts})
	doc.list(finding{Title: "Questions", Lines: view.Questions})
	doc.list(finding{Title: "Changed tests", Lines: tests})
	if len(view.Doubts)+len(view.Questions)+len(tests) > 0 {
		doc.block("## Summary")
	}
	facts := nonEmpty(fact{"Used", passesUsed(view)}, fact{"Spent", strings.Join(spending(view.Used, view.Left), ", ")},
		fact{"Of that, the reviewer", reviewSpending(view)},
		fact{"Score", scoreText(view.Score)}, fact{"Queue", queueText(view.Queue)},
		fact{"Changed", work.size()}, fact{"Commits", work.commitIDs()})
	var lines []string
	for _, f := range append(facts, overview(view)...) {
		lines = append(lines, "- **"+f.Label+":** "+markdownText(f.Text))
	}
	doc.block(strings.Join(lines, "\n"))
	doc.list(finding{Title: "Recommendation", Lines: recommendation(view, records)})
	for _, f := range findings(view, records) {
		doc.list(f)
	}
	if task := taskOf(view); task != "" {
		doc.block("## Task")
		doc.block(codeBlock(task))
	}
	doc.criteria(view.Criteria)
	doc.checks(view.Checks)
	doc.queue(work.Items)
	doc.passes(records)
	return doc.String()
}

type markdown struct{ strings.Builder }

func (m *markdown) block(text string) {
	if m.Len() > 0 {
		m.WriteString("\n")
	}
	m.WriteString(text + "\n")
}

func (m *markdown) list(f finding) {
	if len(f.Lines) == 0 {
		return
	}
	m.block("## " + f.Title + "\n")
	for _, line := range f.Lines {
		if f.Commands {
			m.WriteString("- " + codeSpan(line) + "\n")
		} else {
			m.WriteString("- " + markdownText(line) + "\n")
		}
	}
}

// table writes rows of ready Markdown under a heading, leaving out columns that are empty throughout.
func (m *markdown) table(heading string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.block(heading + "\n")
	used := make([]bool, len(header))
	for i := range header {
		used[i] = slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" })
	}
	for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		for i, cell := range row {
			if used[i] {
				m.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
			}
		}
		m.WriteString("|\n")
	}
}

func (m *markdown) criteria(criteria []loop.CriterionState) {
	for _, basis := range []string{byCommand, byReviewer, byAgent} {
		var rows [][]string
		for _, criterion := range criteria {
			if state, _ := criterionState(criterion); criterionBasis(criterion) == basis {
				rows = append(rows, []string{markdownText(criterion.Name), state, markdownText(criterion.Blocker)})
			}
		}
		m.table("## Criteria: "+basis, []string{"Criterion", "State", "Blocker"}, rows)
	}
}

func (m *markdown) checks(checks []loop.Check) {
	if len(checks) == 0 {
		return
	}
	m.block("## Checks\n")
	for _, check := range checks {
		m.WriteString("- " + codeSpan(check.Command) + ": " + markdownText(checkResult(check)) + "\n")
	}
	for _, check := range checks {
		if check.Result != loop.Passed && strings.TrimSpace(check.Output) != "" {
			log := inBrackets(prefixed("in full: ", markdownText(check.Log)))
			m.block("Output of " + codeSpan(check.Command) + log + ":")
			m.block(codeBlock(check.Output))
		}
	}
}

func (m *markdown) queue(items []Item) {
	var outcomes, work [][]string
	cells := func(texts ...string) []string {
		for i := range texts {
			texts[i] = markdownText(texts[i])
		}
		return texts
	}
	for _, item := range items {
		outcomes = append(outcomes,
			cells(item.ID, item.Title, outcomeOf(item.ItemView), strconv.Itoa(item.Attempts), item.Cause))
		if basis, _ := item.basis(); len(item.Passes) > 0 {
			files := joined("; ", joined(": ", item.size(), item.paths()), item.sharing())
			work = append(work, cells(item.ID, item.commitIDs(), files, item.time(), item.spend(), basis))
		}
	}
	m.table("## Queue", []string{"Item", "Title", "Outcome", "Attempts", "Cause"}, outcomes)
	m.table("## Work by item", []string{"Item", "Commit", "Files", "Time", "Spend", "Rests on"}, work)
}

func (m *markdown) passes(records []loop.Record) {
	var rows [][]string
	for _, record := range records {
		passing, _ := countPassing(record.Checks)
		files := ""
		if count := fileCount(record); count > 0 {
			files = strconv.Itoa(count)
		}
		rows = append(rows, []string{
			strconv.Itoa(record.Pass), markdownText(record.Item), markdownText(decisionOf(record)), passing,
			markdownText(scoreChange(record)), files, markdownText(record.Summary),
		})
	}
	header := []string{"Pass", "Item", "Decision", "Checks passing", "Score", "Files", "The agent's summary"}
	m.table("## Passes", header, rows)
}

// markdownText returns one line in which nothing but plain code spans is markup.
func markdownText(text string) string {
	var out strings.Builder
	for i, part := range codeSpans(oneLine(text)) {
		// In a table, renderers disagree on where a span with a pipe in it ends.
		if i%2 == 1 && !strings.ContainsAny(part, "|<[") {
			out.WriteString("`" + part + "`")
			continue
		}
		if i%2 == 1 {
			part = "`" + part + "`"
		}
		for at, r := range part {
			insideWord := at > 0 && at+1 < len(part) && isAlphanumeric(part[at-1]) && isAlphanumeric(part[at+1])
			opensBlock := out.Len() == 0 && strings.ContainsRune("#>+-", r) &&
				(len(part) == 1 || !isAlphanumeric(part[1]))
			opensEntity := r == '&' && !strings.HasPrefix(part[at:], "& ")
			switch {
			case r == '<':
				out.WriteString("&lt;")
			case strings.ContainsRune("\\`*[]~", r) || opensBlock || r == '_' && !insideWord || opensEntity:
				out.WriteString(`\` + string(r))
			default:
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

func isAlphanumeric(c byte) bool {
	return c <= unicode.MaxASCII && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
}

func codeSpan(command string) string {
	command = text.Visible(command)
	fence := loop.FenceFor(command, "`")
	if len(fence) > 1 || command == "" {
		command = " " + command + " "
	}
	return fence + command + fence
}

func codeBlock(code string) string {
	code = strings.Trim(text.Printable(code), "\n")
	fence := loop.FenceFor(code, "```")
	return fence + "text\n" + code + "\n" + fence
}
