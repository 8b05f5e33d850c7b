package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// The kinds of boxes that are no items.
var (
	optionalTasks = loop.LeftOut{Why: "optional, and not done", Undone: true}
	forTheUser    = loop.LeftOut{Why: "for you to do", Undone: true}
	planCriteria  = loop.LeftOut{Why: "criteria of the whole plan, still unticked", Undone: true}
	outOfScope    = loop.LeftOut{Why: "out of scope"}
)

// plan is a Markdown document being read as work.
type plan struct {
	*list
	*outline
	// stories are the sections that are one item each.
	stories map[*section]bool
	// hidden has the lines of the optional boxes.
	hidden map[int]bool
	// unmarked are the stories that have no box.
	unmarked []*section
	// rows are those of its tables of work, and byRows means that they serve as its boxes.
	rows   []*box
	byRows bool
}

// readPlan reads a Markdown document by its boxes, or else its rows, its headings or its bullets. path is the file's.
func (l *list) readPlan(doc *outline, path string) error {
	p := &plan{list: l, outline: doc, hidden: map[int]bool{}}
	if l.withoutBoxes {
		doc.setBoxes(nil)
	}
	if !l.withoutRows {
		p.rows = doc.rows()
	}
	if len(p.rows) > maxItems {
		return errTooMany(p.rows[maxItems].line + 1)
	}
	p.byRows = len(p.rows) > 0 && !slices.ContainsFunc(doc.boxes, func(b *box) bool {
		return b.roleIn(nil) == other || isStory(b.section)
	})
	if p.byRows {
		doc.setBoxes(slices.Concat(doc.boxes, p.rows))
		l.MarkWith = doc.rowMark(p.rows[0], done)
	}
	kiro := p.readMarks(path)
	p.addItems(doc.sections[0].outermost(isStory), false)
	if len(l.entries) == 0 {
		if p.addItems(doc.series(), false); len(l.entries) > 0 {
			l.warn("no task has a box, so headings such as %q are taken as its tasks", l.entries[0].Title)
		}
	}
	if len(l.entries) == 0 && len(doc.boxes) > 0 {
		p.addItems(nil, true)
		l.warn("no task was found but criteria, optional or manual ones, so those are the items")
	}
	if len(l.entries) == 0 {
		l.LeftOut = nil
		return l.readBullets(doc)
	}
	p.findDoubts(kiro)
	l.Reading, l.Context = p.howRead(), doc.preamble()
	if kiro {
		l.Reading += "; as in Kiro, [-] means in progress"
	}
	l.Markable, l.hasBoxes, l.rewrite = true, len(doc.boxes) > 0, p.tick
	return nil
}

func (p *plan) howRead() string {
	switch {
	case p.byRows:
		return "a Markdown plan, with an item for each row that has a status"
	case len(p.unmarked) == len(p.entries):
		return "a Markdown plan with no boxes, by its task headings and status words" + marksInState
	case len(p.stories) == 0:
		return "a Markdown checklist, with an item for each box and those nested in it"
	case len(p.stories) == len(p.entries):
		return "a Markdown plan, with an item for each story or task section"
	}
	return "a Markdown plan, with an item for each story or task section, and for each box outside them"
}

// requirements is Kiro's "_Requirements: 1.1_", in any language.
var requirements = text.Pattern(`^([-*+] +)?_(Requirements.*[:：]|[^_][^:：]*[:：][\d., _]*$)`)

// readMarks settles what each box says, and reports whether the file is Kiro's.
func (p *plan) readMarks(path string) (kiro bool) {
	kiro = strings.Contains(path, "/.kiro/") || slices.ContainsFunc(p.boxes, func(b *box) bool { return b.optional }) ||
		slices.ContainsFunc(p.lines, func(line text.MarkdownLine) bool {
			return line.Kind == text.Prose && requirements().MatchString(line.Text)
		})
	for i, b := range p.boxes {
		if kiro && b.state == skipped && b.row == nil {
			b.state = started
		}
		if b.state == open && isStruck(b.title) {
			b.state = skipped
		}
		if b.optional {
			b.title = strings.TrimSpace(strings.TrimPrefix(b.title, `\`)[1:])
		}
		b.optional = b.optional || b.parent != nil && b.parent.optional
		b.group = b.isGroup()
		if b.optional {
			for line, end := b.line, p.endOf(i, 1); line < end; line++ {
				p.hidden[line] = true
			}
		}
	}
	return kiro
}

// endOf returns the index of the line after the text of count boxes, the first of which is the document's ith.
func (p *plan) endOf(i, count int) int {
	end := p.boxes[i].section.textEnd()
	if i+count < len(p.boxes) {
		end = min(end, p.boxes[i+count].line)
		// A label belongs to the boxes after it.
		for above := end - 1; above > p.boxes[i+count-1].line && p.boxes[i+count].label != ""; above-- {
			if label, _ := labelIn(p.lines[above].Line); label == p.boxes[i+count].label {
				return above
			}
		}
	}
	return end
}

// addItems adds some stories and the boxes outside them, in file order. With all, no box is left out.
func (p *plan) addItems(stories []*section, all bool) {
	p.stories, p.Criteria, p.LeftOut = map[*section]bool{}, nil, nil
	for _, s := range stories {
		p.stories[s] = true
	}
	listed, summaries := p.listings()
	var added []entry
	for i, b := range p.boxes {
		switch kind := b.roleIn(nil); {
		case p.storyAround(b.section) != nil || b.parent != nil && !b.parent.group || b.group || summaries[b]:
		case isPlaceholder(b.title) && len(p.boxes) > 1:
		case !all && kind == other && len(stories) > 0 && isFinalCheck(b.section.title):
			p.setAside(b, criteria)
		case !all && (b.optional || kind != other):
			p.setAside(b, kind)
		default:
			added = append(added, p.boxItem(i))
		}
	}
	// A section with no boxes is work if those of its kind have some, or if there is no other work.
	withBoxes := map[string]bool{}
	for s := range p.stories {
		if len(s.boxes) > 0 || listed[s] != nil {
			withBoxes[s.word()] = true
		}
	}
	alone := len(added)+len(withBoxes) == 0
	for _, s := range p.sections {
		switch {
		case !p.stories[s]:
		case len(s.boxes) > 0 || listed[s] != nil:
			added = append(added, p.storyItem(s, listed[s]))
		case s.isAside():
			delete(p.stories, s)
		case alone || withBoxes[s.word()] || s.word() == "task":
			added, p.unmarked = append(added, p.storyItem(s, nil)), append(p.unmarked, s)
		default:
			delete(p.stories, s)
			p.leaveOut(loop.LeftOut{Why: "sections with no boxes, beside the tasks"}, s.title)
		}
	}
	slices.SortFunc(added, func(a, b entry) int { return a.Line - b.Line })
	ids := map[string]bool{}
	for _, it := range added {
		// A column of dependencies has prose too, and only an earlier row is sure to be meant.
		it.DependsOn = slices.DeleteFunc(it.DependsOn, func(name string) bool { return !ids[name] })
		ids[it.ID] = true
		p.entries = append(p.entries, it)
	}
}

// listings finds the boxes that only name a section, in a list of a plan's tasks or a roadmap's phases. Such a box
// is the mark of its section, unless that is a phase with boxes of its own.
func (p *plan) listings() (listed map[*section]*box, summaries map[*box]bool) {
	listed, summaries = map[*section]*box{}, map[*box]bool{}
	named := map[string]*section{}
	for _, s := range slices.Backward(p.sections) {
		if p.stories[s] || (s.role == group || s.role == step) && p.storyAround(s) == nil {
			named[s.key()] = s
		}
	}
	for _, b := range p.boxes {
		r, id, _ := roleOf(b.title)
		s := named[strings.ToLower(id)]
		if id == "" || s == nil || listed[s] != nil || b.group || b.parent != nil && !b.parent.group || b.optional ||
			b.roleIn(nil) != other || p.storyAround(b.section) != nil || r != task && b.row == nil && b.line > s.line {
			continue
		}
		summaries[b] = true
		isOpen := func(b *box) bool { return b.state == open && b.roleIn(nil) == other }
		// A phase that the loop took for an item stays one when the agent gives it boxes.
		wasItem := p.known[fingerprint(cmp.Or(s.name, s.title))]
		switch {
		case p.stories[s] || (len(s.boxes) == 0 || wasItem) && len(s.outermost(isStory)) == 0:
			p.stories[s], listed[s] = true, b
		case b.state == done && slices.ContainsFunc(s.boxes, isOpen):
			p.doubt("line %d: %s is marked done, but has open work below line %d", b.line+1, id, s.line+1)
		}
	}
	return listed, summaries
}

// isPlaceholder is true for the "None" that keeps an empty list's place.
func isPlaceholder(title string) bool {
	first, _, _ := strings.Cut(title, " - ")
	return meansNothing(strings.Trim(first, "()_*. "))
}

// isFinalCheck is true for a heading whose boxes, in a plan of task sections, are about the result of them all.
func isFinalCheck(heading string) bool {
	return startsWithAny(fold(heading), "selfreview", "verificationchecklist", "validationchecklist",
		"completionchecklist", "finalchecklist")
}

// isGroup is true for a box such as "Phase 2", whose children are the items.
func (b *box) isGroup() bool {
	if len(b.children) == 0 || b.parent != nil && !b.parent.group {
		return false
	}
	r, id, _ := roleOf(b.title)
	return r == group && strings.Contains(id, " ")
}

// setAside notes a box that is no item, with those nested in it.
func (p *plan) setAside(top *box, kind role) {
	for _, b := range top.family() {
		if kind == criteria && !b.optional {
			p.Criteria = append(p.Criteria, b.title)
		}
		switch {
		case b.state == done || b.state == skipped:
		case b.optional:
			p.leaveOut(optionalTasks, b.title)
		case kind == criteria:
			p.leaveOut(planCriteria, b.title)
		case kind == manual:
			p.leaveOut(forTheUser, b.title)
		default:
			p.leaveOut(outOfScope, b.title)
		}
	}
}

// boxItem makes an item of the document's ith box.
func (p *plan) boxItem(i int) entry {
	b := p.boxes[i]
	it := entryFor(b.title, b.line+1)
	family := b.family()
	it.Headings = b.section.headings()
	for _, above := range []string{b.label, cmp.Or(b.parent, &box{}).title} {
		it.Headings = strings.Trim(it.Headings+" > "+above, " >")
	}
	it.Description = p.textOf(b.line+1, p.endOf(i, len(family)), p.hidden)
	if b.row != nil {
		it.Description, it.DependsOn = strings.Join(b.row.details, "\n"), b.row.after
	}
	it.boxes = []*box{b}
	for _, child := range family[1:] {
		if !child.optional || b.optional {
			it.boxes = append(it.boxes, child)
		} else if !child.parent.optional {
			p.setAside(child, other)
		}
	}
	it.sumUp(b)
	return it
}

// storyItem makes an item of a section. listed is its line in a list of the plan's tasks, or nil.
func (p *plan) storyItem(s *section, listed *box) entry {
	it := sectionEntry(s, p.outline, p.hidden)
	hasWork := slices.ContainsFunc(s.boxes, func(b *box) bool { return b.roleIn(s) <= criteria && !b.optional })
	for _, b := range s.boxes {
		switch kind := b.roleIn(s); {
		case !hasWork || !b.optional && kind <= criteria:
			it.boxes = append(it.boxes, b)
			if kind == criteria {
				it.Acceptance = append(it.Acceptance, b.title)
			}
		case b.parent == nil || b.optional && !b.parent.optional:
			p.setAside(b, kind)
		}
	}
	if listed != nil {
		it.boxes = slices.Concat(listed.family(), it.boxes)
	}
	if len(it.boxes) == 0 {
		return it
	}
	it.sumUp(listed)
	if s.status == skipped || s.status == blocked {
		it.Skipped, it.Blocked = !it.Done && s.status == skipped, !it.Done && s.status == blocked
	}
	return it
}

// sumUp gives an item the state of its boxes. own is the one that stands for all of it, or nil.
func (it *entry) sumUp(own *box) {
	count, has := map[state]int{}, map[*box]bool{}
	for _, b := range it.boxes {
		has[b.parent] = true
	}
	for _, b := range it.boxes {
		switch {
		case b.state == blocked:
			count[blocked]++
		case b.parent != nil && b.parent.state == skipped && b.state != done:
			b.state = skipped
		}
		// A parent is done when its children are.
		if has[b] || b == own && len(it.boxes) > 1 {
			it.Steps = append(it.Steps, loop.Step{Title: b.title, Done: b.state == done, Parent: true})
			continue
		}
		if b.state != done && b.state != skipped {
			count[open]++
		} else {
			count[b.state]++
		}
		if b != own && b.state != skipped {
			it.Steps = append(it.Steps, loop.Step{Title: b.title, Done: b.state == done})
		}
	}
	it.MarkInState = slices.ContainsFunc(it.boxes, (*box).lacksPlace)
	it.Done = count[open] == 0 && count[done] > 0
	it.Skipped = !it.Done && count[open] == 0
	it.Blocked = !it.Done && count[blocked] > 0
}
