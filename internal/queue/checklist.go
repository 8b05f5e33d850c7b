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
func parseChecklist(text string, encoding text.Encoding) (*list, error) {
	found := &list{markable: true}
	var boxes []box
	var hidden hiddenBlock
	inItem := false
	for l := range lines(text) {
		if strings.HasPrefix(l.text, "<<<<<<< ") {
			return nil, l.fault("a merge conflict is not resolved")
		}
		b, title, isBox := cutBox(l)
		switch {
		case hidden.covers(l, isBox):
		case isBox && len(boxes) == maxItems:
			return nil, errTooMany(l.number)
		case isBox && title != "":
			e := entryFor(title)
			state := boxState(b.mark)
			e.Done, e.Skipped, e.Blocked = state == done, state == skipped, state == blocked
			found.entries, boxes, inItem = append(found.entries, e), append(boxes, b), true
		case inItem && l.indent > boxes[len(boxes)-1].indent:
			if last := &boxes[len(boxes)-1]; len(last.details) < maxDetailLines {
				last.details = append(last.details, l.text)
			}
		default:
			inItem = false
		}
	}
	if hidden.closer != "" && hidden.hidesBox {
		return nil, hidden.start.fault("this is never closed with " + hidden.closer + ", so it hides the checkboxes after it")
	}
	if len(boxes) == 0 {
		return nil, nil
	}
	for i, b := range boxes {
		found.entries[i].Description = strings.Join(b.details, "\n")
	}
	found.rewrite = func(marks []placedMark) []byte { return encoding.Encode(tick(text, boxes, marks)) }
	return found, nil
}

func cutBox(l line) (b box, title string, ok bool) {
	rest, listed := cutBullet(strings.TrimLeft(l.text, "> "))
	if !strings.HasPrefix(rest, "[") {
		return b, "", false
	}
	inner, title, closed := strings.Cut(rest[1:], "]")
	isLink := strings.HasPrefix(title, "(") || strings.HasPrefix(title, "[") || strings.HasPrefix(title, ":")
	// With no bullet, "[!] text" is more likely a tag than a checkbox.
	if state := boxState(inner); !closed || isLink || state == unknown || !listed && state != open && state != done {
		return b, "", false
	}
	return box{mark: inner, offset: l.offset + len(l.text) - len(rest) + 1, indent: l.indent}, strings.TrimSpace(title), true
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

// hiddenBlock follows code fences and HTML comments, whose checkboxes are examples and not work.
type hiddenBlock struct {
	closer   string
	start    line
	hidesBox bool
}

func (h *hiddenBlock) covers(l line, isBox bool) bool {
	if h.closer != "" {
		h.hidesBox = h.hidesBox || isBox
		if h.closer == "-->" && strings.Contains(l.text, "-->") ||
			strings.HasPrefix(l.text, h.closer) && strings.Trim(l.text, h.closer[:1]) == "" {
			h.closer = ""
		}
		return true
	}
	if strings.HasPrefix(l.text, "<!--") {
		if !strings.Contains(l.text, "-->") {
			*h = hiddenBlock{closer: "-->", start: l}
		}
		return true
	}
	text, _ := cutBullet(l.text)
	if strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
		if info := strings.TrimLeft(text, text[:1]); !strings.Contains(info, text[:1]) {
			*h = hiddenBlock{closer: text[:len(text)-len(info)], start: l}
			return true
		}
	}
	return false
}

func tick(text string, boxes []box, marks []placedMark) []byte {
	doneMark := "x"
	updated := make([]string, len(boxes))
	for i, b := range boxes {
		if updated[i] = b.mark; b.mark == "X" {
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
