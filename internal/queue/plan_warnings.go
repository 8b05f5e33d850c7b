package queue

import (
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// warnOfOpenBullets finds work that is in no item, since it has a status in place of a box.
func (p *plan) warnOfOpenBullets() {
	bullets, _, _ := p.bullets()
	isTicked := map[*section]bool{}
	for _, b := range bullets {
		isTicked[b.section] = isTicked[b.section] || b.status == done
	}
	for _, b := range bullets {
		isOpen := b.status == open || b.status == started
		if isOpen && isTicked[b.section] && len(b.section.boxes) == 0 && p.storyAround(b.section) == nil {
			p.warn("line %d reads as open work, but has no box, so it is no item: %q",
				b.line+1, text.OneLine(b.title, 60))
			return
		}
	}
}

// warnOfHiddenTasks finds a task that a stray or nested code fence has turned into code.
func (p *plan) warnOfHiddenTasks() {
	known, levels := map[string]bool{}, map[int]bool{}
	for s := range p.stories {
		known[s.id], levels[s.level] = true, true
	}
	for _, line := range p.lines {
		if level, title := text.Heading(line.Whole); line.Kind == text.Code && line.Indent == 0 && levels[level] {
			if r, id, _ := roleOf(title); r == task && !known[id] {
				p.warn("%s, on line %d, is inside the code block that starts on line %d, so it is no item",
					id, line.Number, line.OpenedAt)
			}
		}
	}
}

// noteBarePhases names the phases that have no boxes, where others have, and are not said to be done.
func (p *plan) noteBarePhases() {
	besideBoxes := p.parentsOf(func(s *section) bool { return s.role == group && len(s.boxes) > 0 })
	holdsStory := p.parentsOf(func(s *section) bool { return p.stories[s] })
	for _, s := range p.sections[1:] {
		isBare := len(s.boxes) == 0 && p.storyAround(s) == nil && !holdsStory[s]
		if s.role == group && besideBoxes[s.parent] && isBare && s.inheritedStatus() != done {
			p.leaveOut(loop.LeftOut{Why: "phases with no boxes", Undone: true}, s.title)
		}
	}
}
