package queue

import (
	"cmp"
	"slices"
	"strings"
)

// isStory is true for a section that is one item, with its boxes as steps.
func isStory(s *section) bool {
	holdsTasks := slices.ContainsFunc(s.children, func(child *section) bool { return child.role == task })
	onlyCriteria := len(s.boxes) > 0 && !slices.ContainsFunc(s.boxes, func(b *box) bool { return b.roleIn(s) == other })
	switch {
	case s.role >= criteria, holdsTasks && (s.role != task || s.parent.withID == 1):
		return false
	case s.role == task || s.role == step && len(s.boxes) > 0:
		// Boxes with ids of their own are tasks, and the heading only groups them.
		return !slices.ContainsFunc(s.boxes, func(b *box) bool {
			id := entryFor(b.title, 0).ID
			isTask := strings.HasPrefix(id, "T") && !strings.Contains(id, ".") ||
				s.word() == "" && id != "" || b.row != nil && s.role != task
			return b.roleIn(s) == other && b.parent == nil && isTask
		})
	case !onlyCriteria || s.isTitle():
		return false
	}
	// Whatever has acceptance criteria and nothing else is a story, unless they are those of stories within it.
	hasOwn := func(b *box) bool {
		return b.roleIn(s) == criteria && (b.section == s || b.section.outermostNote(s).parent == s)
	}
	isAcceptance := func(b *box) bool { return strings.HasPrefix(fold(cmp.Or(b.label, b.section.title)), "acceptance") }
	return slices.ContainsFunc(s.boxes, hasOwn) && (s.id != "" || slices.ContainsFunc(s.boxes, isAcceptance))
}

// outermostNote returns the outermost section below top that makes this one's boxes no items, or else this one.
func (s *section) outermostNote(top *section) *section {
	found := s
	for ; s != top; s = s.parent {
		if s.role >= criteria {
			found = s
		}
	}
	return found
}

// roleIn says whether a box is a criterion, manual or unwanted, by its label and its headings below top.
func (b *box) roleIn(top *section) role {
	if r := roleOfWords(b.label); r != other {
		return r
	}
	for s := b.section; s != top && s.parent != nil && s.role != task; s = s.parent {
		if s.role >= criteria {
			return s.role
		}
	}
	return other
}

func (p *plan) storyAround(s *section) *section {
	for s != nil && !p.stories[s] {
		s = s.parent
	}
	return s
}
