package queue

import (
	"slices"
	"strings"
	"unicode/utf8"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// box is a checkbox. Its mark is the text between the brackets.
type box struct {
	mark, title string
	indent      int
	// line is its index among the document's lines.
	line int
	// optional means Kiro's "- [ ]*".
	optional bool
	// group keeps the answer of isGroup, which each of its children asks for.
	group   bool
	state   state
	section *section
	// label is the line above it that serves as a heading, such as "**Acceptance criteria:**".
	label    string
	parent   *box
	children []*box
	// row is nil for a real checkbox.
	row *row
}

func checkboxIn(line text.Line) *box {
	item, listed := cutListMarker(strings.TrimLeft(line.Text, "> "))
	bold := listed && strings.HasPrefix(item, "**[")
	if bold {
		item = item[len("**"):]
	}
	mark, title, found := text.CutBox(item)
	// [P] is spec-kit's tag for a task that can run beside others.
	found = found && mark != "P"
	if bold {
		title = strings.Replace(title, "**", "", 1)
	}
	isLink := strings.IndexAny(title, "([:") == 0
	// With no bullet, "[!] text" is more likely a tag than a checkbox.
	if state := boxState(mark); !found || isLink || state == unknown || !listed && state != open && state != done {
		return nil
	}
	return &box{
		mark: mark, title: strings.TrimSpace(title), indent: line.Indent, state: boxState(mark),
		optional: strings.HasPrefix(title, "* ") || strings.HasPrefix(title, `\* `),
	}
}

func boxState(mark string) state {
	switch mark = strings.TrimSuffix(mark, "\uFE0F"); strings.TrimSpace(mark) {
	case "":
		return open
	case "x", "X", "✓", "✔", "✅":
		return done
	case "-":
		return skipped
	case "!":
		return blocked
	}
	// Any other one sign, such as [~] or [/], is work that must not be lost. [1] is a footnote.
	if utf8.RuneCountInString(mark) == 1 && !strings.Contains(digits, mark) {
		return started
	}
	return unknown
}

// tick returns the file with marks made in the items' boxes.
func (p *plan) tick(marks []placedMark) ([]byte, error) {
	updated := map[*box]state{}
	for _, mark := range marks {
		e := p.entries[mark.index]
		if mark.reopens() {
			e.boxes = tickedSince(e.boxes, mark.steps)
		}
		for _, b := range e.boxes {
			switch {
			case slices.Contains(mark.Ticks, b.title):
				updated[b] = done
			case mark.finishes() && b.state == done:
				delete(updated, b)
			case mark.finishes() && (b.state != skipped || e.Skipped):
				updated[b] = done
			case mark.reopens() && (b.state == done || updated[b] != unknown), mark.Unblock && b.state == blocked:
				updated[b] = open
			}
		}
	}
	return p.encoding.Encode(p.withMarks(updated)), nil
}

// firstMark captures what is in the first brackets of a line. The bracket of a colour code is none of them.
var firstMark = text.Pattern(`^(?:\x1b\[|[^[])*\[([^]]*)`)

// withMarks returns the document with new marks in some boxes, and no other byte changed.
func (doc *outline) withMarks(states map[*box]state) []byte {
	ticks, words := map[state]string{done: "x", open: " "}, map[state]string{}
	if slices.ContainsFunc(doc.boxes, func(b *box) bool { return b.mark == "X" }) {
		ticks[done] = "X"
	}
	boxAt := map[int]*box{}
	for b := range states {
		boxAt[b.line+1] = b
	}
	out, copied := make([]byte, 0, len(doc.content)+len(states)), 0
	for line := range text.Lines(doc.content) {
		b := boxAt[line.Number]
		if b == nil {
			continue
		}
		var old []int
		mark := ticks[states[b]]
		if b.row == nil {
			old = firstMark().FindStringSubmatchIndex(line.Whole)[2:]
		} else if old = b.markInRow(line.Whole); old == nil {
			continue
		} else if mark = words[states[b]]; mark == "" {
			mark = doc.rowMark(b, states[b])
			words[states[b]] = mark
		}
		out = append(append(out, doc.content[copied:line.Start+old[0]]...), mark...)
		copied = line.Start + old[1]
	}
	return append(out, doc.content[copied:]...)
}

// tickedSince returns the boxes that are some steps, with their parents, or all of them if it finds none.
func tickedSince(boxes []*box, steps []string) (since []*box) {
	titles, left := make([]string, len(boxes)), map[*box]bool{}
	for i, b := range boxes {
		titles[i], left[b] = b.title, true
	}
	for _, i := range loop.Match(steps, titles) {
		if i >= 0 && boxes[i].state == done {
			for b := boxes[i]; left[b]; b = b.parent {
				since, left[b] = append(since, b), false
			}
		}
	}
	if len(since) == 0 {
		return boxes
	}
	return since
}
