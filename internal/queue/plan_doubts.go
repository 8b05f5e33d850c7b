package queue

import (
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// A plan is read only if one kind of mark accounts for all of its work. These rules find the signs of another.

func (p *plan) findDoubts(kiro bool) {
	p.doubtRows()
	p.doubtHiddenTasks()
	if p.underway {
		return
	}
	// Tasks that a tool has numbered are all of the work, whatever else its template has.
	hasNoID := func(e entry) bool { return e.ID == "" }
	if !kiro && (p.byRows || len(p.stories) > 0 || hasNoID(p.entries[0]) || hasNoID(p.entries[len(p.entries)/2])) {
		p.doubtUnmarkedWork()
	}
	if len(p.unmarked) > 0 {
		p.doubtSections()
	}
	if len(p.stories) == 0 && !kiro {
		p.doubtStrayBoxes()
	}
	p.doubtHeadings()
}

// doubtHeadings finds a heading that its marks contradict, and one that has a second set of boxes elsewhere.
func (p *plan) doubtHeadings() {
	isMarked := slices.ContainsFunc(p.entries, func(e entry) bool { return e.Done }) &&
		!slices.ContainsFunc(p.entries, func(e entry) bool { return e.MarkInState && !e.Done && !e.Skipped })
	seen := map[string]*section{}
	for _, s := range p.sections {
		isWhole := s.parent == nil || s.isTitle()
		isTicked := slices.ContainsFunc(s.boxes, func(b *box) bool { return b.state == done })
		if s.status == done && (isWhole && !isMarked || s.id != "" && len(s.boxes) > 0 && !isTicked) {
			p.doubt("line %d: this is said to be done, but its work is not marked", max(s.line+1, 1))
		}
		if _, id, name := cutNumberedWord(plain(s.title)); id != "" && len(s.boxes) > 0 && s.parent.id == "" {
			if first := seen[id+name]; first != nil && first.parent != s.parent {
				p.doubt("line %d: %s has boxes here, and others below line %d", s.line+1, id, first.line+1)
			}
			seen[id+name] = s
		}
	}
}

// doubtRows wants a known status in each row of one kind of table or, beside boxes, no open task in any.
func (p *plan) doubtRows() {
	for _, b := range p.rows {
		switch {
		case !p.byRows:
			if b.state != done && b.state != unknown && b.row.kind == "task" && p.storyAround(b.section) == nil {
				p.doubt("line %d: there are open tasks in this table, and others in boxes", b.line+1)
			}
		case b.state == unknown:
			p.doubt("line %d: the row has no status that we know, such as Done or Todo: %s", b.line+1, p.quote(b.line))
		case b.row.kind != p.rows[0].row.kind:
			p.doubt("line %d: this table lists another kind of work than the one on line %d", b.line+1, p.rows[0].line)
		}
	}
}

func (doc *outline) quote(line int) string { return `"` + text.OneLine(doc.lines[line].Text, 80) + `"` }

// doubtHiddenTasks finds a task that a stray or nested code fence has turned into code.
func (p *plan) doubtHiddenTasks() {
	known, levels := map[string]bool{}, map[int]bool{}
	for s := range p.stories {
		known[s.id], levels[s.level] = true, true
	}
	for _, line := range p.lines {
		if level, title := text.Heading(line.Whole); line.Kind == text.Code && line.Indent == 0 && levels[level] {
			if r, id, _ := roleOf(title); r == task && !known[id] {
				p.doubt("line %d: %s is inside the code block that starts on line %d", line.Number, id, line.OpenedAt)
			}
		}
	}
}

// doubtUnmarkedWork finds a phase, a step or an open bullet that is in no item.
func (p *plan) doubtUnmarkedWork() {
	covered, holds := map[string]bool{}, map[*section]bool{}
	for _, s := range slices.Backward(p.sections) {
		if holds[s] = holds[s] || len(s.boxes) > 0 || p.stories[s]; holds[s] {
			holds[s.parent], covered[s.key()] = true, true
		}
	}
	for _, s := range p.sections[1:] {
		isWork := s.role == group || s.role == step && !strings.Contains(s.id, "-") ||
			s.role == numbered && s.parent.role == group
		isOver := s.inheritedStatus() == done || s.inheritedStatus() == skipped || s.isAside()
		isCovered := holds[s] || s.role == group && covered[s.key()] || p.storyAround(s) != nil
		if isWork && !isOver && !isCovered {
			p.doubt("line %d: %s reads as work, but is not marked as the other work is", s.line+1, p.quote(s.line))
		}
	}
	bullets, _ := p.bullets()
	for _, b := range bullets {
		line := p.lines[b.line]
		// ❌ is as often a drawback as a task.
		isOpen := (b.status == open || b.status == started) && !strings.Contains(line.Text, "❌")
		isLegend := stateOf(b.title) != unknown
		if isOpen && !isLegend && checkboxIn(line.Line) == nil && p.storyAround(b.section) == nil &&
			!b.section.isAside() {
			p.doubt("line %d: %s reads as open work, but has no box", b.line+1, p.quote(b.line))
		}
	}
}

var signAmongWords = text.Pattern(`\d.*[✅✔✓☑] +\p{Ll}+ \p{Ll}`)

// doubtSections wants the items that are bare headings to be of one kind, with no mark that we do not read.
func (p *plan) doubtSections() {
	first := p.unmarked[0]
	for _, s := range p.unmarked {
		around := s.aroundPhases()
		// With no heading to say that they are the work, they must be much of the document.
		isPlaced := around.holdsWork() ||
			(around.parent == nil || around.isTitle()) && 5*len(p.unmarked) >= 2*len(around.children)
		switch {
		case s.strangeStatus > 0:
			p.doubt("line %d: the status is none that we know, such as Done or Todo: %s",
				s.strangeStatus+1, p.quote(s.strangeStatus))
		case strings.HasPrefix(s.name, "<") && strings.HasSuffix(s.name, ">"):
			p.doubt("line %d: %s is a template that was not filled in", s.line+1, p.quote(s.line))
		case signAmongWords().MatchString(p.lines[s.line].Text):
			p.doubt("line %d: the sign in %s may not be its status", s.line+1, p.quote(s.line))
		case s.role == task && s.word() != first.word(), s.role != task && around != first.aroundPhases():
			p.doubt("line %d: either %s or %s may start the tasks", s.line+1, p.quote(s.line), p.quote(first.line))
		case s.role != task && (!isPlaced || s.role == group && !among(phaseColumns+"m ", s.word())):
			p.doubt("line %d: %s may be a task, or only a part of the text", s.line+1, p.quote(s.line))
		case len(p.stories) == len(p.unmarked) && len(p.entries) > len(p.stories):
			p.doubt("line %d: %s has no box, and the boxes elsewhere may not be the tasks", s.line+1, p.quote(s.line))
		}
	}
	if !slices.ContainsFunc(p.entries, func(e entry) bool { return !e.Done }) {
		return
	}
	for _, s := range p.sections {
		story := p.storyAround(s)
		if s.role >= criteria || s.inheritedStatus() == done || story != nil && len(story.boxes) > 0 {
			continue
		}
		for i := max(s.line, 0); i < s.textEnd(); i++ {
			// The text of a task often has a ✅ in what it expects to see.
			if story == nil || story.role != task || i == s.line || strings.HasPrefix(p.lines[i].Text, "**") {
				p.doubtUnreadMark(p.lines[i])
			}
		}
	}
}

var doneMark = text.Pattern(`[✅✔✓☑🟢]|~~|\b(DONE|COMPLETED?)\b|已完成|完了|^[xX] |` +
	`(?i)[(\[—–|] ?(done|completed?|x) ?([^\pL ]|in |on |$)|^\W*(completed|progress)\W*:.*\d|` +
	`^#+\W*(completion (notes|summary|report)|implementation summary|outcome$|retrospective)`)

// doubtUnreadMark finds a line that may say that some work is done, where we have not read it so.
func (l *list) doubtUnreadMark(line text.MarkdownLine) {
	if !l.underway && l.unclear == nil && line.Kind == text.Prose && checkboxIn(line.Line) == nil &&
		doneMark().MatchString(line.Text) {
		l.doubt("line %d: %q may mark some work as done, in a way that we do not read",
			line.Number, text.OneLine(line.Text, 80))
	}
}

// doubtStrayBoxes finds a document whose only boxes are beside the point, as a list of things to test is.
func (p *plan) doubtStrayBoxes() {
	balance := 0
	for _, s := range p.sections[1:] {
		if len(s.children) == 0 && len(s.boxes) == 0 && !s.isAside() {
			balance++
		} else if len(s.children) == 0 {
			balance--
		}
	}
	isWork := func(e entry) bool {
		b := e.boxes[0]
		return b.section.holdsWork() || namesWork(b.label) || entryFor(b.title, 0).ID != "" ||
			b.row != nil && b.row.kind != "feature" && b.row.kind != "item"
	}
	if balance > 1 && !slices.ContainsFunc(p.entries, isWork) {
		p.doubt("line %d: the marks here may not be the plan's tasks, and most of its sections have none",
			p.entries[0].Line)
	}
}
