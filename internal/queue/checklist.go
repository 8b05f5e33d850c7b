package queue

import (
	"strings"

	"ralph-loop/internal/text"
)

// maxDetailLines bounds how much of the text under a checkbox becomes the item's description.
const maxDetailLines = 40

// readEveryBox makes an item of every checkbox, nested or not, as release 0.1.0 did.
func (l *list) readEveryBox(doc *outline) {
	var boxesOf [][]*box
	for i, b := range doc.boxes {
		end := len(doc.lines)
		if i+1 < len(doc.boxes) {
			end = doc.boxes[i+1].line
		}
		var details []string
		for _, line := range doc.lines[b.line+1 : end] {
			if line.Text == "" || line.Kind != text.Prose {
				continue
			}
			if line.Indent <= b.indent || len(details) == maxDetailLines {
				break
			}
			details = append(details, line.Text)
		}
		e := l.entryFor(b.title, 0)
		e.Description = strings.Join(details, "\n")
		setState(&e.Item, b.state)
		l.entries, boxesOf = append(l.entries, e), append(boxesOf, []*box{b})
	}
	l.markable, l.reading = true, "a Markdown checklist, in which every box is an item"
	l.rewrite = l.ticker(doc, boxesOf)
}
