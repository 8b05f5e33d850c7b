package queue

import (
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// readMarks settles what each box says, and reports whether the file is Kiro's.
func (p *plan) readMarks(path string) (kiro bool) {
	kiro = strings.Contains(path, "/.kiro/") || slices.ContainsFunc(p.boxes, func(b *box) bool { return b.optional }) ||
		slices.ContainsFunc(p.lines, pointsToRequirements)
	for i, b := range p.boxes {
		if kiro && b.state == skipped {
			b.state = started
		}
		if b.state == open && isStruck(b.title) {
			b.state = skipped
		}
		if b.optional {
			b.title = strings.TrimSpace(strings.TrimPrefix(b.title, `\`)[1:])
		}
		b.optional = b.optional || b.parent != nil && b.parent.optional
		b.group = b.isGroup()
		if b.optional {
			for line, end := b.line, p.endOf(i, 1); line < end; line++ {
				p.hidden[line] = true
			}
		}
	}
	return kiro
}

// requirements is Kiro's "_Requirements: 1.1_", in any language.
var requirements = text.Pattern(`^_(Requirements.*[:：]|[^_][^:：]*[:：][\d., _]*$)`)

func pointsToRequirements(line text.MarkdownLine) bool {
	rest, _ := text.CutBullet(line.Text)
	return line.Kind == text.Prose && requirements().MatchString(rest)
}
