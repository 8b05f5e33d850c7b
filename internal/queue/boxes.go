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
	switch strings.TrimSpace(mark) {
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

// ticker returns the function that writes marks. boxesOf has the boxes of each item.
func (l *list) ticker(doc *outline, boxesOf [][]*box) func([]placedMark) ([]byte, error) {
	return func(marks []placedMark) ([]byte, error) {
		doneMark := "x"
		if slices.ContainsFunc(doc.boxes, func(b *box) bool { return b.mark == "X" }) {
			doneMark = "X"
		}
		updated := map[int]string{}
		for _, mark := range marks {
			boxes := boxesOf[mark.index]
			if mark.Done != nil && !*mark.Done {
				boxes = tickedSince(boxes, mark.steps)
			}
			for _, b := range boxes {
				switch {
				case slices.Contains(mark.Ticks, b.title):
					updated[b.line] = doneMark
				case mark.Done != nil && *mark.Done && b.state == done:
					delete(updated, b.line)
				case mark.Done != nil && *mark.Done && (b.state != skipped || l.entries[mark.index].Skipped):
					updated[b.line] = doneMark
				case mark.Done != nil && !*mark.Done && (b.state == done || updated[b.line] != ""),
					mark.Unblock && b.state == blocked:
					updated[b.line] = " "
				}
			}
		}
		return doc.encoding.Encode(withMarks(doc.content, updated)), nil
	}
}

// firstMark captures what is in the first brackets of a line. The bracket of a colour code is none of them.
var firstMark = text.Pattern(`^(?:\x1b\[|[^[])*\[([^]]*)`)

// withMarks returns content with new marks in the boxes of some lines, by index, and no other byte changed.
func withMarks(content string, marks map[int]string) []byte {
	out, copied := make([]byte, 0, len(content)+len(marks)), 0
	for line := range text.Lines(content) {
		if mark, ok := marks[line.Number-1]; ok {
			old := firstMark().FindStringSubmatchIndex(line.Whole)
			out = append(append(out, content[copied:line.Start+old[2]]...), mark...)
			copied = line.Start + old[3]
		}
	}
	return append(out, content[copied:]...)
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
