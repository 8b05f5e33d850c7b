package queue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const howToList = `; give each task a box, as in "- [ ] Fit the lid", or a heading, as in "### Task 1: Lid"`

// readPlanWithoutBoxes reads a Markdown document by its task headings, or else as a list. It refuses one
// that could be read in several ways.
func (l *list) readPlanWithoutBoxes(doc *outline) error {
	tasks := doc.taskSections()
	for _, s := range tasks {
		l.entries = append(l.entries, l.sectionEntry(s, doc, nil))
	}
	if len(tasks) == 0 {
		return l.readBullets(doc)
	}
	l.markable, l.context = true, doc.preamble()
	l.reading = "a Markdown plan with no boxes, by its task headings and status words" + marksInState
	hasStatus := slices.ContainsFunc(tasks, func(s *section) bool { return s.inheritedStatus() != unknown })
	switch line := doc.doneInTable(); {
	case line > 0 && !hasStatus && tasks[0].role != task:
		return text.ErrorAt(line, "the plan keeps what is done in a table, which is not read"+howToList)
	case line > 0 && !hasStatus:
		l.warn("the table on line %d says that something is done, but a task's status is read from its heading", line)
	case tasks[0].role != task:
		l.warn("the plan has no boxes, so headings such as %q are taken as its tasks", tasks[0].title)
	}
	return nil
}

// doneInTable returns the number of the first line of a table with a cell that says "done", or 0.
func (doc *outline) doneInTable() int {
	for _, line := range doc.lines {
		if line.Kind == text.Prose && strings.HasPrefix(line.Text, "|") {
			for cell := range strings.SplitSeq(line.Text, "|") {
				if rest, status := cutStatus(cell); status == done || stateOfPhrase(plain(rest)) == done {
					return line.Number
				}
			}
		}
	}
	return 0
}

// sectionEntry makes an item of a section, by its status words alone.
func (l *list) sectionEntry(s *section, doc *outline, hidden map[int]bool) entry {
	item := loop.Item{ID: s.id, Title: cmp.Or(s.name, s.title), Line: s.line + 1, MarkInState: true}
	if s.role == numbered && !strings.Contains(s.id, ".") {
		item.ID, item.Title = "", s.title
	}
	// "Task 3" becomes "Task 4" when another is put in before it, and US-003 stays.
	id, _ := cutMarkedID(s.id + ": title")
	item.ByWording = id == ""
	item.Headings, item.Description = s.parent.headings(), doc.textOf(s.line+1, s.end, hidden)
	setState(&item, s.inheritedStatus())
	return entry{Item: item}
}

// inheritedStatus is a section's own status, or that of a heading above it such as "Completed" or "Phase 1 ✅".
func (s *section) inheritedStatus() state {
	for ; s.parent != nil; s = s.parent {
		// The status of a whole document is about the document.
		isTitle := s.level == 1 && len(s.parent.children) == 1
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(fold(s.title), "recently"), "tasks"), "work")
		if status := cmp.Or(s.status, stateOfPhrase(name)); status != unknown && !isTitle {
			return status
		}
	}
	return unknown
}

func (doc *outline) hasTaskHeadings() bool {
	return slices.ContainsFunc(doc.sections, func(s *section) bool { return s.role == task && s.level > 1 })
}

// isOnlyJSON is true for JSON that was pasted into a Markdown file, which is an error and no list.
func (doc *outline) isOnlyJSON() bool { return len(doc.sections) == 1 && holdsJSON(doc.content) }

// taskSections returns the sections of the clearest kind that the document has.
func (doc *outline) taskSections() []*section {
	inGroup := func(s *section) bool { return s.parent.role == group }
	hasStatus := func(s *section) bool { return s.status != unknown }
	holdsStatus := doc.parentsOf(hasStatus)
	amongStatuses := func(s *section) bool { return s.id != "" && holdsStatus[s.parent] }
	// Whole sections are moved under a heading such as "Completed".
	holdsFinished := doc.parentsOf(func(s *section) bool {
		return len(s.children) > 0 && s.status == unknown && s.inheritedStatus() == done
	})
	isPart := func(s *section) bool {
		return s.role == step && !strings.Contains(s.id, "-") || (s.role == numbered || s.role == step) &&
			(inGroup(s) || amongStatuses(s))
	}
	for _, isTask := range []func(*section) bool{
		func(s *section) bool { return s.role == task },
		func(s *section) bool { return isPart(s) || s.role == group && !slices.ContainsFunc(s.children, isPart) },
		func(s *section) bool { return s.parent.level > 1 && holdsFinished[s.parent.parent] },
		func(s *section) bool { return hasStatus(s) && !holdsStatus[s] },
	} {
		var found []*section
		var visit func(*section)
		visit = func(within *section) {
			for _, s := range within.children {
				isTitle := s.level == 1 && len(within.children) == 1
				if s.isInNotes() {
					continue
				}
				if !isTitle && isTask(s) {
					found = append(found, s)
				} else if s.role != unwanted {
					visit(s)
				}
			}
		}
		if visit(doc.sections[0]); len(found) > 1 || len(found) == 1 && found[0].role == task {
			return found
		}
	}
	return nil
}

// parentsOf returns the sections that have a child of some kind, so that no section has to search its siblings.
func (doc *outline) parentsOf(is func(*section) bool) map[*section]bool {
	parents := map[*section]bool{}
	for _, s := range doc.sections[1:] {
		if is(s) {
			parents[s.parent] = true
		}
	}
	return parents
}

// bullet is a line of a list that is not nested in another, with what it says of itself.
type bullet struct {
	title     string
	status    state
	line, end int
	section   *section
}

// readBullets reads a document that is a list, or whose list has status words.
func (l *list) readBullets(doc *outline) error {
	bullets, prose, table := doc.bullets()
	withStatus := map[*section]bool{}
	for _, b := range bullets {
		withStatus[b.section] = withStatus[b.section] || b.status != unknown
	}
	sections := len(withStatus)
	hasStatus := slices.ContainsFunc(bullets, func(b bullet) bool { return b.status != unknown })
	switch {
	case table > 0:
		return text.ErrorAt(table, "the plan has a table, and no boxes or task headings"+howToList)
	case len(bullets) == 0 && len(doc.sections) <= 2:
		return l.readLines(doc.content, true)
	case len(bullets) == 0, sections > 1 && prose > 0 && !hasStatus:
		return text.ErrorAt(max(prose, 1), "this is a document with "+strconv.Itoa(len(doc.sections)-1)+
			" sections, and no boxes or task headings"+howToList)
	}
	l.reading = "a Markdown list with no boxes" + marksInState
	for _, b := range bullets {
		isNote := among(" notes note references links overview context learnings resources ", fold(b.section.title))
		if sections > 1 && (isNote || b.section.role >= criteria || prose > 0 && !withStatus[b.section]) {
			l.leaveOut(loop.LeftOut{Why: "notes"}, b.title)
			continue
		}
		if len(l.entries) == maxItems {
			return errTooMany(b.line + 1)
		}
		e := entryFor(b.title, b.line+1)
		e.Headings, e.Description = b.section.headings(), doc.textOf(b.line+1, b.end, nil)
		setState(&e.Item, cmp.Or(b.status, b.section.inheritedStatus()))
		l.entries = append(l.entries, e)
	}
	return nil
}

// bullets also returns the number of the first line of text below the first section, and of the first table.
func (doc *outline) bullets() (all []bullet, prose, table int) {
	for n, s := range doc.sections {
		indent := -1
		for i := s.line + 1; i < s.textEnd(); i++ {
			line := doc.lines[i]
			title, listed := cutListMarker(line.Text)
			switch {
			case line.Kind == text.Comment || strings.Trim(title, "-=*_ ") == "":
			case indent >= 0 && isIndented(line.Line, indent):
				last := &all[len(all)-1]
				status, _ := statusLine(line.Text)
				last.end, last.status = i+1, cmp.Or(last.status, status)
			case listed && line.Kind == text.Prose:
				b := bullet{line: i, end: i + 1, section: s}
				b.title, b.status = cutStatus(title)
				if b.title != "" {
					all, indent = append(all, b), line.Indent
				}
			case line.Kind == text.Prose && strings.HasPrefix(line.Text, "|"):
				indent, table = -1, cmp.Or(table, line.Number)
			case n > 1:
				indent, prose = -1, cmp.Or(prose, line.Number)
			default:
				indent = -1
			}
		}
	}
	return all, prose, table
}
