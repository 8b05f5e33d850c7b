package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// section is a heading and all that is below it.
type section struct {
	level int
	// title is the heading without its status, and name is that without its id.
	title, id, name string
	role            role
	status          state
	// strangeStatus is the index of a line that gives it a status which we do not know, or 0.
	strangeStatus int
	// It takes the document's lines from index line up to end. boxes are all that it holds, its children's too.
	line, end int
	parent    *section
	children  []*section
	boxes     []*box
	// withID is how many of its children have an id.
	withID int
}

func (s *section) setTitle(heading string) {
	s.title, s.status = cutStatus(heading)
	s.role, s.id, s.name = roleOf(s.title)
}

// key is the id in any letter case, and word the "task" of "Task 3".
func (s *section) key() string { return strings.ToLower(s.id) }

func (s *section) word() string {
	word, _, _ := cutNumberedWord(s.id)
	return word
}

// isTitle is true for the heading of the whole document.
func (s *section) isTitle() bool { return s.level == 1 && len(s.parent.children) == 1 }

// textEnd returns the index of the line that ends a section's own text.
func (s *section) textEnd() int {
	if len(s.children) > 0 {
		return s.children[0].line
	}
	return s.end
}

// headings lists those of a section and the ones above it.
func (s *section) headings() string {
	var titles []string
	for ; s.parent != nil; s = s.parent {
		titles = slices.Insert(titles, 0, s.title)
	}
	return strings.Join(titles, " > ")
}

// isAside reports whether a section is out of scope, or a record of the work, such as "Task 1 notes".
func (s *section) isAside() bool {
	const notes = " notes note log progresslog worklog sessionlog changelog learnings implementationnotes " +
		"references links resources "
	return s.parent != nil && (s.role == unwanted || among(notes, fold(s.name)) || s.parent.isAside())
}

// holdsWork reports whether a section, or one around it, is headed as work. Any title may say "plan".
func (s *section) holdsWork() bool {
	if s.parent == nil || s.isTitle() {
		return startsWithAny(fold(s.title), "todo", "tasks", "backlog")
	}
	return s.role == group || s.role == task || namesWork(s.title) || s.parent.holdsWork()
}

// aroundPhases returns the nearest section around this one that is no phase.
func (s *section) aroundPhases() *section {
	for s = s.parent; s.role == group; {
		s = s.parent
	}
	return s
}

// outermost returns the sections of some kind within this one, but not those within them.
func (s *section) outermost(is func(*section) bool) (found []*section) {
	for _, child := range s.children {
		if is(child) && (!child.isTitle() || len(child.children) == 0) {
			found = append(found, child)
		} else {
			found = append(found, child.outermost(is)...)
		}
	}
	return found
}

// inheritedStatus is a section's own status, or that of a heading above it such as "Completed" or "Phase 1 ✅".
func (s *section) inheritedStatus() state {
	for own := s; s.parent != nil && !s.isTitle(); s = s.parent {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(fold(s.title), "recently"), "tasks"), "work")
		if status := stateOfPhrase(name); status != unknown {
			return status
		}
		// In "✅ Tasks" the sign is an ornament.
		if s.status != unknown && (s.id != "" || s == own && !namesWork(s.title)) {
			return s.status
		}
	}
	return unknown
}

// sectionEntry makes an item of a section, by its status words alone.
func sectionEntry(s *section, doc *outline, hidden map[int]bool) entry {
	item := loop.Item{ID: s.id, Title: cmp.Or(s.name, s.title), Line: s.line + 1, MarkInState: true}
	if s.role == numbered && !strings.Contains(s.id, ".") {
		item.ID, item.Title = "", s.title
	}
	// "Task 3" becomes "Task 4" when another is put in before it, and US-003 stays.
	id, _ := cutMarkedID(s.id + ": title")
	item.ByWording = id == ""
	item.Headings, item.Description = s.parent.headings(), doc.textOf(s.line+1, s.end, hidden)
	setState(&item, cmp.Or(s.status, s.inheritedStatus()))
	return entry{Item: item}
}
