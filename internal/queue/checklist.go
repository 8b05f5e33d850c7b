package queue

import (
	"strings"
	"unicode/utf8"

	"ralph-loop/internal/text"
)

// maxDetailLines bounds how much of the text under a checkbox becomes the item's description.
const maxDetailLines = 40

// box is a checkbox. Its mark, the text between the brackets, starts at offset.
type box struct {
	mark           string
	offset, indent int
	details        []string
}

// parseChecklist makes an item of every checkbox, nested or not. It returns nil if there is none.
func parseChecklist(content string, encoding text.Encoding) (*list, error) {
	found := &list{markable: true}
	var boxes []box
	inItem, lastHiddenBox := false, 0
	var line text.MarkdownLine
	// A comment after a checkbox is part of its title, and so of the item's key.
	for line = range text.Markdown(content, text.LineComments) {
		b, title, isBox := checkboxIn(line.Line)
		switch {
		case line.Text == "":
		case strings.HasPrefix(line.Text, "<<<<<<< "):
			return nil, text.ErrorAt(line.Number, "a merge conflict is not resolved")
		case line.Kind != text.Prose:
			// A checkbox in code or in a comment is an example, and not work.
			if isBox {
				lastHiddenBox = line.Number
			}
		case isBox && len(boxes) == maxItems:
			return nil, errTooMany(line.Number)
		case isBox && title != "":
			e := entryFor(title)
			state := boxState(b.mark)
			e.Done, e.Skipped, e.Blocked = state == done, state == skipped, state == blocked
			found.entries, boxes, inItem = append(found.entries, e), append(boxes, b), true
		case inItem && line.Indent > boxes[len(boxes)-1].indent:
			if last := &boxes[len(boxes)-1]; len(last.details) < maxDetailLines {
				last.details = append(last.details, line.Text)
			}
		default:
			inItem = false
		}
	}
	if line.Closer != "" && lastHiddenBox > line.OpenedAt {
		cause := "this is never closed with " + line.Closer + ", so it hides the checkboxes after it"
		return nil, text.ErrorAt(line.OpenedAt, cause)
	}
	if len(boxes) == 0 {
		return nil, nil
	}
	for i, b := range boxes {
		found.entries[i].Description = strings.Join(b.details, "\n")
	}
	found.rewrite = func(marks []placedMark) []byte { return encoding.Encode(tick(content, boxes, marks)) }
	return found, nil
}

func checkboxIn(line text.Line) (b box, title string, ok bool) {
	item, listed := cutListMarker(strings.TrimLeft(line.Text, "> "))
	mark, title, found := text.CutBox(item)
	isLink := strings.IndexAny(title, "([:") == 0
	// With no bullet, "[!] text" is more likely a tag than a checkbox.
	if state := boxState(mark); !found || isLink || state == unknown || !listed && state != open && state != done {
		return b, "", false
	}
	bracket := line.Start + line.Indent + len(line.Text) - len(item)
	return box{mark: mark, offset: bracket + 1, indent: line.Indent}, strings.TrimSpace(title), true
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

func tick(text string, boxes []box, marks []placedMark) []byte {
	doneMark := "x"
	updated := make([]string, len(boxes))
	for i, b := range boxes {
		updated[i] = b.mark
		if b.mark == "X" {
			doneMark = b.mark
		}
	}
	for _, mark := range marks {
		switch was := boxState(updated[mark.index]); {
		case mark.Done != nil && *mark.Done && was != done:
			updated[mark.index] = doneMark
		case mark.Done != nil && !*mark.Done && was == done, mark.Unblock && was == blocked:
			updated[mark.index] = " "
		}
	}
	out, copied := make([]byte, 0, len(text)+len(marks)), 0
	for i, b := range boxes {
		out = append(append(out, text[copied:b.offset]...), updated[i]...)
		copied = b.offset + len(b.mark)
	}
	return append(out, text[copied:]...)
}
