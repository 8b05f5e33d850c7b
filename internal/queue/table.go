package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// A row of a table of work is a box whose mark is a word in its status column.

const (
	statusColumns = " status state 状态 状態 ステータス estado "
	taskColumns   = " task taskid taskname story storyid step item workitem todo ticket issue feature 任务 タスク "
	phaseColumns  = " phase stage milestone sprint epic "
	titleColumns  = " title name description what summary 内容 "
)

// cell is the text between two bars.
var cell = text.Pattern(`\|((?:\\.|[^|\\])*)`)

func cellsOf(line string) (cells []string) {
	for _, match := range cell().FindAllStringSubmatch(strings.TrimSuffix(line, "|"), -1) {
		cells = append(cells, strings.TrimSpace(match[1]))
	}
	return cells
}

func columnOf(header []string, names string) int {
	return slices.IndexFunc(header, func(name string) bool { return among(names, fold(name)) })
}

// rows returns those of the tables of tasks or, if there are none, of the tables of phases.
func (doc *outline) rows() []*box {
	var tasks, phases []*box
	for _, s := range doc.sections {
		var header []string
		for i := s.line + 1; i < s.textEnd(); i++ {
			line := doc.lines[i]
			switch {
			case line.Kind != text.Prose || !strings.HasPrefix(line.Text, "|"):
				header = nil
			case header == nil:
				header = cellsOf(line.Text)
			case columnOf(header, statusColumns) < 0 || strings.Trim(line.Text, "|-: \t") == "":
			case columnOf(header, taskColumns) >= 0,
				columnOf(header, " id ") >= 0 && columnOf(header, titleColumns) >= 0:
				tasks = appendRow(tasks, header, line, s, columnOf(header, taskColumns))
			case columnOf(header, phaseColumns) >= 0:
				phases = appendRow(phases, header, line, s, columnOf(header, phaseColumns))
			}
		}
	}
	if len(tasks) > 0 {
		return tasks
	}
	return phases
}

// rowID is "3", "1.2", "T3" or "US-1".
var rowID = text.Pattern(`^[A-Z-]*\d[\w.-]*$`)

// appendRow reads a row. named is the column that says what a row is, such as "Task", or -1.
func appendRow(rows []*box, header []string, line text.MarkdownLine, in *section, named int) []*box {
	cells := cellsOf(line.Text)
	b := &box{line: line.Number - 1, section: in, row: &row{column: columnOf(header, statusColumns)}}
	if len(cells) == len(header) {
		b.mark, b.state = readStatus(cells[b.row.column])
	}
	cells = append(cells, make([]string, len(header))...)
	take := func(column int) (taken string) {
		if column >= 0 && column != b.row.column {
			taken, cells[column] = cells[column], ""
		}
		return taken
	}
	id := ""
	if i := slices.IndexFunc(cells[:2], func(c string) bool { return rowID().MatchString(plain(c)) }); i >= 0 &&
		(i == named || among("  id no ", fold(header[i]))) {
		id = plain(take(i))
	}
	if b.title = take(named); b.title == "" {
		b.title = take(cmp.Or(max(columnOf(header, titleColumns), 0), min(named+1, len(header)-1)))
	}
	if named >= 0 {
		b.row.kind = strings.TrimSuffix(strings.TrimSuffix(fold(header[named]), "id"), "name")
	}
	if id != "" && strings.Trim(id, digits) == "" && b.row.kind != "" {
		id = plain(header[named]) + " " + id
	}
	b.title = strings.Trim(id+": "+b.title, ": ")
	for i, name := range header {
		if i != b.row.column && !meansNothing(cells[i]) {
			b.row.details = append(b.row.details, name+": "+cells[i])
		}
		if among(dependencyKeys, fold(name)) {
			b.row.after = strings.Fields(strings.ReplaceAll(cells[i], ",", " "))
		}
	}
	if b.title == "" {
		return rows
	}
	return append(rows, b)
}

// row is what a box has if it is in a table.
type row struct {
	// column is that of the status, and kind says what the table lists, such as "task".
	column int
	kind   string
	// details are the other cells, and after the words of the one that lists dependencies.
	details, after []string
}

// lacksPlace is true for a row whose cells do not match its table's, so that none is known to be the status.
func (b *box) lacksPlace() bool { return b.row != nil && b.state == unknown && b.mark == "" }

// markInRow returns where a row's mark starts and ends in its line, or nil if the row has no place for one.
func (b *box) markInRow(line string) []int {
	cells := cell().FindAllStringSubmatchIndex(line, -1)
	if b.row.column >= len(cells) || b.lacksPlace() {
		return nil
	}
	from, to := cells[b.row.column][2], cells[b.row.column][3]
	at := strings.Index(line[from:to], b.mark)
	if b.mark == "" {
		at = min(1, to-from)
	} else if at < 0 {
		return []int{from, to}
	}
	return []int{from + at, from + at + len(b.mark)}
}

// rowMark returns what says done or open in a table: the words of another row, or else ones in the style of this.
func (doc *outline) rowMark(like *box, want state) string {
	for _, b := range doc.boxes {
		if b.row != nil && b.state == want && !meansNothing(b.mark) {
			return b.mark
		}
	}
	marks := map[state]string{done: "Done", open: "Todo"}
	switch {
	case strings.Contains(like.mark, "cc:"):
		marks[done], marks[open] = "cc:完了", "cc:TODO"
	case strings.HasPrefix(like.mark, "["):
		marks[done], marks[open] = "[x]", "[ ]"
	case fold(like.mark) == "" && !meansNothing(like.mark):
		marks[done], marks[open] = "✅", "⬜"
	}
	return marks[want]
}
