package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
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
	// boxesOf has the boxes of each entry, and hidden the lines of the optional ones.
	boxesOf [][]*box
	hidden  map[int]bool
	// storyCount is how many of the entries are sections.
	storyCount int
}

// readPlan reads a Markdown document that has boxes. path is the file's.
func (l *list) readPlan(doc *outline, path string) {
	p := &plan{list: l, outline: doc, stories: map[*section]bool{}, hidden: map[int]bool{}}
	kiro := p.readMarks(path)
	p.findStories(doc.sections[0])
	p.addItems(false)
	if len(l.entries) == 0 {
		for _, s := range doc.taskSections() {
			p.stories[s] = true
		}
		l.criteria, l.leftOut = nil, nil
		if p.addItems(len(p.stories) == 0); len(p.stories) == 0 {
			l.warn("no task was found but criteria, optional or manual ones, so those are the items")
		} else {
			l.warn("no task has a box, so headings such as %q are taken as the tasks", l.entries[0].Title)
		}
	}
	p.warnOfOpenBullets()
	p.noteBarePhases()
	l.context = doc.preamble()
	p.warnOfHiddenTasks()
	switch p.storyCount {
	case 0:
		l.reading = "a Markdown checklist, with an item for each box and those nested in it"
	case len(l.entries):
		l.reading = "a Markdown plan, with an item for each story or task section"
	default:
		l.reading = "a Markdown plan, with an item for each story or task section, and for each box outside them"
	}
	if kiro {
		l.reading += "; as in Kiro, [-] means in progress"
	}
	l.markable, l.hasBoxes, l.rewrite = true, true, l.ticker(doc, p.boxesOf)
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

// addItems adds the stories and the boxes outside them, in file order. With all, no box is left out.
func (p *plan) addItems(all bool) {
	storyByID, listed := map[string]*section{}, map[*section]*box{}
	for s := range p.stories {
		if other := storyByID[fold(s.id)]; other == nil || s.line < other.line {
			storyByID[fold(s.id)] = s
		}
	}
	var added []item
	for i, b := range p.boxes {
		r, id, _ := roleOf(b.title)
		story, kind := storyByID[fold(id)], b.roleIn(nil)
		switch {
		case p.storyAround(b.section) != nil || b.parent != nil && !b.parent.group || b.group:
		case isPlaceholder(b.title) && len(p.boxes) > 1:
		case !all && kind == other && len(p.stories) > 0 && isFinalCheck(b.section.title):
			p.setAside(b, criteria)
		case !all && (b.optional || kind != other):
			p.setAside(b, kind)
		case r == task && story != nil && listed[story] == nil:
			// A line in a list of the plan's tasks.
			listed[story] = b
		default:
			added = append(added, p.boxItem(i))
		}
	}
	// A section with no boxes is work if those of its kind have some, or if there is no other work.
	kindOf := func(s *section) string { return strings.TrimRight(fold(s.id), digits) }
	withBoxes := map[string]bool{}
	for s := range p.stories {
		if len(s.boxes) > 0 {
			withBoxes[kindOf(s)] = true
		}
	}
	alone := len(added)+len(withBoxes) == 0
	isWork := func(s *section) bool { return alone || withBoxes[kindOf(s)] || strings.HasPrefix(kindOf(s), "task") }
	for _, s := range p.sections {
		switch {
		case !p.stories[s]:
		case len(s.boxes) == 0 && listed[s] == nil && s.isInNotes():
		case len(s.boxes) == 0 && listed[s] == nil && !isWork(s):
			p.leaveOut(loop.LeftOut{Why: "sections with no boxes, beside the tasks"}, s.title)
		default:
			added = append(added, p.storyItem(s, listed[s]))
			p.storyCount++
		}
	}
	slices.SortFunc(added, func(a, b item) int { return a.Line - b.Line })
	for _, it := range added {
		p.entries, p.boxesOf = append(p.entries, it.entry), append(p.boxesOf, it.boxes)
	}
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

// item is an entry with its boxes.
type item struct {
	entry
	boxes []*box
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
			p.criteria = append(p.criteria, b.title)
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
func (p *plan) boxItem(i int) item {
	b := p.boxes[i]
	it := item{entry: entryFor(b.title, b.line+1)}
	family := b.family()
	it.Headings = b.section.headings()
	for _, above := range []string{b.label, cmp.Or(b.parent, &box{}).title} {
		it.Headings = strings.Trim(it.Headings+" > "+above, " >")
	}
	it.Description = p.textOf(b.line+1, p.endOf(i, len(family)), p.hidden)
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
func (p *plan) storyItem(s *section, listed *box) item {
	it := item{entry: p.sectionEntry(s, p.outline, p.hidden)}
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
	it.MarkInState = false
	it.sumUp(listed)
	if s.status == skipped || s.status == blocked {
		it.Skipped, it.Blocked = !it.Done && s.status == skipped, !it.Done && s.status == blocked
	}
	if s.status == done && !it.Done {
		p.warn("%s says that it is done, but has open boxes, so it is not done; tick them", cmp.Or(s.id, s.name))
	}
	return it
}

// sumUp gives an item the state of its boxes. own is the one that stands for all of it, or nil.
func (it *item) sumUp(own *box) {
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
	it.Done = count[open] == 0 && count[done] > 0
	it.Skipped = !it.Done && count[open] == 0
	it.Blocked = !it.Done && count[blocked] > 0
}
