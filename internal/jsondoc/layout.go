package jsondoc

import (
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// layout turns edits into splices in the document's own style. Each removal undoes exactly what the
// matching addition wrote, so that uninstalling leaves a user's settings as they were.
type layout struct {
	*Doc
	lineEnd string
	// unit is one level of indentation.
	unit string
	// oneLine means that the document has content, but no line break within it.
	oneLine bool
}

func newLayout(d *Doc) layout {
	l := layout{Doc: d, lineEnd: "\n", unit: "  "}
	if at := strings.IndexAny(d.text, "\r\n"); at >= 0 {
		l.lineEnd = text.LineEnd(d.text[at:])
	}
	if len(d.nodes) > 1 {
		root := d.nodes[0]
		l.oneLine = !strings.ContainsAny(d.text[root.start:root.end], "\r\n")
		if _, indent, ownLine := l.spaceBefore(d.nodes[1]); ownLine {
			if unit := strings.TrimPrefix(indent, l.indentAt(root.start)); unit != "" {
				l.unit = unit
			}
		}
	}
	return l
}

func leadingBlanks(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (l layout) indentAt(offset int32) string {
	return leadingBlanks(l.text[strings.LastIndexAny(l.text[:offset], "\r\n")+1:])
}

// spaceBefore describes the blanks before a member. If it starts its line, from is where the line before ends.
func (l layout) spaceBefore(n node) (from int32, blanks string, ownLine bool) {
	before := strings.TrimRight(l.text[:n.key.start], " \t")
	earlier := strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
	return int32(len(earlier)), l.text[len(before):n.key.start], len(earlier) < len(before)
}

func (l layout) replacement(n node, raw string) splice {
	raw = strings.TrimSpace(raw)
	if strings.Contains(raw, "\n") {
		if l.oneLine {
			return splice{n.span, compact(raw)}
		}
		raw = l.reindent(raw, l.indentAt(n.key.start))
	}
	return splice{n.span, raw}
}

// reindent moves JSON to a depth, and gives it the document's indentation and line ends.
func (l layout) reindent(raw, indent string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(raw), "\r", ""), "\n")
	if len(lines) == 1 {
		return lines[0]
	}
	base := len(leadingBlanks(lines[len(lines)-1]))
	step := max(len(leadingBlanks(lines[1]))-base, 1)
	for i := 1; i < len(lines); i++ {
		blanks := len(leadingBlanks(lines[i]))
		lines[i] = indent + strings.Repeat(l.unit, max(blanks-base, 0)/step) + lines[i][blanks:]
	}
	return strings.Join(lines, l.lineEnd)
}

func (l layout) rearrange(splices []splice, container Value, queued *change) []splice {
	children := slices.Collect(container.children())
	if len(children) == 0 {
		return append(splices, l.fill(container, queued.added))
	}
	var kept *node
	for i, child := range children {
		if queued.removed[child.index] {
			splices = l.cut(splices, *child.node(), kept == nil && i < len(children)-1)
		} else {
			kept = child.node()
		}
	}
	last := *children[len(children)-1].node()
	needsComma := last.comma != 0 || len(queued.added) > 0
	switch {
	case kept == nil && len(queued.added) == 0:
		return append(splices, l.collapseEmpty(*container.node(), last))
	case kept != nil && needsComma && kept.comma == 0:
		splices = append(splices, splice{span{kept.end, kept.end}, ","})
	case kept != nil && !needsComma && kept.comma != 0:
		splices = append(splices, splice{span: span{kept.comma, kept.comma + 1}})
	}
	if len(queued.added) > 0 {
		splices = append(splices, l.extend(container, last, len(children), queued.added))
	}
	return splices
}

// cut removes a member with the space before it, and its comma. Leading means that it is now the first of several.
func (l layout) cut(splices []splice, n node, leading bool) []splice {
	from, _, ownLine := l.spaceBefore(n)
	if leading && !ownLine {
		// "[a, b]" becomes "[b]": the space after the comma goes instead.
		after := n.comma + 1 + int32(len(leadingBlanks(l.text[n.comma+1:])))
		return append(splices, splice{span: span{n.key.start, n.end}}, splice{span: span{n.comma, after}})
	}
	splices = append(splices, splice{span: span{from, n.end}})
	if n.comma != 0 {
		splices = append(splices, splice{span: span{n.comma, n.comma + 1}})
	}
	return splices
}

// extend writes new members after the last one, in its style.
func (l layout) extend(container Value, last node, count int, added []addition) splice {
	at := max(last.end, last.comma+1)
	colon := l.text[last.key.end:last.start]
	if strings.Trim(colon, " \t") != ":" {
		colon = ": "
	}
	_, blanks, ownLine := l.spaceBefore(last)
	switch {
	case ownLine:
		// A comment on the last member's line stays with it.
		for {
			start := int(at) + len(leadingBlanks(l.text[at:]))
			end := commentEnd(l.text, start)
			if end == start {
				break
			}
			at = int32(end)
		}
	case count == 1 && colon != ":":
		blanks = " "
	}
	text := l.members(container, added, colon, blanks, ownLine)
	if last.comma != 0 {
		text += ","
	}
	return splice{span{at, at}, text}
}

// fill writes the first members of an empty container.
func (l layout) fill(container Value, added []addition) splice {
	n := container.node()
	at := int32(len(strings.TrimRight(l.text[:n.end-1], " \t\r\n")))
	comments := l.extrasIn(n.span)
	if len(comments) > 0 {
		at = comments[len(comments)-1].end
	}
	if l.oneLine || len(added) == 0 {
		return splice{span{at, at}, l.members(container, added, ":", "", false)}
	}
	indent := l.indentAt(n.start)
	text := l.members(container, added, ": ", indent+l.unit, true)
	if len(comments) == 0 {
		text += l.lineEnd + indent
	}
	return splice{span{at, at}, text}
}

// collapseEmpty removes the line break that fill wrote before the closing bracket.
func (l layout) collapseEmpty(container, last node) splice {
	at := max(last.end, last.comma+1)
	outside := len(l.extrasIn(container.span)) - len(l.extrasIn(last.span))
	if end := text.LineEnd(l.text[at:]); end != "" && outside == 0 {
		if closing := end + l.indentAt(container.start); strings.HasPrefix(l.text[at:], closing) {
			return splice{span: span{at, at + int32(len(closing))}}
		}
	}
	return splice{span: span{at, at}}
}

func (l layout) members(container Value, added []addition, colon, blanks string, ownLine bool) string {
	var out strings.Builder
	for i, member := range added {
		if i > 0 {
			out.WriteByte(',')
		}
		raw := member.raw
		if ownLine {
			out.WriteString(l.lineEnd)
			raw = l.reindent(raw, blanks)
		} else if strings.Contains(raw, "\n") {
			raw = compact(raw)
		}
		out.WriteString(blanks)
		if container.IsObject() {
			out.WriteString(Quote(member.key) + colon)
		}
		out.WriteString(raw)
	}
	return out.String()
}
