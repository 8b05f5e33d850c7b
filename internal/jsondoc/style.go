package jsondoc

import (
	"strings"

	"ralph-loop/internal/text"
)

// style is how a document is laid out.
type style struct {
	lineEnd string
	// unit is one level of indentation.
	unit string
	// oneLine means that the document has content, but no line break within it.
	oneLine bool
}

func styleOf(d *Doc) style {
	s := style{lineEnd: "\n", unit: "  "}
	if at := strings.IndexAny(d.text, "\r\n"); at >= 0 {
		s.lineEnd = text.LineEnd(d.text[at:])
	}
	root := d.Root()
	if children := root.children(); len(children) > 0 {
		s.oneLine = !strings.ContainsAny(d.text[root.start:root.end], "\r\n")
		if _, indent, ownLine := cutIndent(d.text[:children[0].head]); ownLine {
			if unit := strings.TrimPrefix(indent, d.indentAt(root.start)); unit != "" {
				s.unit = unit
			}
		}
	}
	return s
}

// fit lays out new JSON: on one line, or at a depth with the document's indentation and line ends.
func (s style) fit(raw, indent string, mayBreak bool) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(raw), "\r", ""), "\n")
	if len(lines) == 1 {
		return lines[0]
	}
	if !mayBreak {
		return compact(raw)
	}
	base := len(leadingBlanks(lines[len(lines)-1]))
	step := max(len(leadingBlanks(lines[1]))-base, 1)
	for i := 1; i < len(lines); i++ {
		blanks := len(leadingBlanks(lines[i]))
		lines[i] = indent + strings.Repeat(s.unit, max(blanks-base, 0)/step) + lines[i][blanks:]
	}
	return strings.Join(lines, s.lineEnd)
}

func leadingBlanks(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func (d *Doc) indentAt(offset int) string {
	return leadingBlanks(d.text[strings.LastIndexAny(d.text[:offset], "\r\n")+1:])
}

// cutIndent takes the blanks off the end of a text, and the line end before them if there is one.
func cutIndent(before string) (rest, blanks string, ownLine bool) {
	trimmed := strings.TrimRight(before, " \t")
	rest = strings.TrimSuffix(strings.TrimSuffix(trimmed, "\n"), "\r")
	return rest, before[len(trimmed):], len(rest) < len(trimmed)
}
