package queue

import (
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// outline is a Markdown document as sections and boxes, before anything is decided about items.
type outline struct {
	content  string
	encoding text.Encoding
	lines    []text.MarkdownLine
	// sections and boxes are in file order. The first section is the whole document.
	sections []*section
	boxes    []*box
}

const (
	// boldLevel is that of a task which is headed by a bold line.
	boldLevel = 7
	// deepestNesting bounds the cost of a list that is indented without end.
	deepestNesting = 32
	// maxLines bounds the memory, since every line is kept.
	maxLines = 1_000_000
)

func readOutline(content string, encoding text.Encoding) (*outline, error) {
	doc := &outline{content: content, encoding: encoding}
	doc.lines = make([]text.MarkdownLine, 0, min(strings.Count(content, "\n")+1, maxLines))
	// A comment after a checkbox is part of its title, and so of the item's key.
	for line := range text.Markdown(text.AsShown(content), text.LineComments) {
		if len(doc.lines) == maxLines {
			return nil, text.ErrorAt(line.Number, "there are more than a million lines of items; split the list")
		}
		doc.lines = append(doc.lines, line)
	}
	in := &section{line: -1}
	doc.sections = []*section{in}
	var last *box
	label, labelIndent, labelUsed, lastHiddenBox := "", 0, false, 0
	for i, line := range doc.lines {
		b := checkboxIn(line.Line)
		level, title := doc.headingAt(i)
		switch {
		case line.Text == "":
		case strings.HasPrefix(line.Text, "<<<<<<< "):
			return nil, text.ErrorAt(line.Number, "a merge conflict is not resolved")
		case line.Kind != text.Prose:
			// A checkbox in code or in a comment is an example, and not work.
			if b != nil {
				lastHiddenBox = line.Number
			}
		case b != nil && len(doc.boxes) == maxItems, level > 0 && len(doc.sections) > maxItems:
			return nil, errTooMany(line.Number)
		case b != nil && b.title != "":
			if b.indent < labelIndent {
				label = ""
			}
			b.line, b.label, labelUsed = i, label, true
			doc.addBox(b, last, in)
			last = b
		case level > 0:
			in, last, label = doc.addSection(level, title, i, in), nil, ""
		default:
			for last != nil && last.indent >= line.Indent {
				last = last.parent
			}
			if title, indent := labelIn(line.Line); last == nil && (title != "" || labelUsed && line.Indent == 0) {
				label, labelIndent, labelUsed = title, indent, false
			}
			if status, found := statusLine(line.Text); found && in.status == unknown && !doc.endsWithBoxOf(in) {
				if in.status = status; status == unknown {
					in.strangeStatus = i
				}
			}
		}
	}
	if n := len(doc.lines); n > 0 && doc.lines[n-1].Closer != "" && lastHiddenBox > doc.lines[n-1].OpenedAt {
		cause := "this is never closed with " + doc.lines[n-1].Closer + ", so it hides the checkboxes after it"
		return nil, text.ErrorAt(doc.lines[n-1].OpenedAt, cause)
	}
	for ; in != nil; in = in.parent {
		in.end = len(doc.lines)
	}
	doc.setBoxes(doc.boxes)
	return doc, nil
}

func (doc *outline) endsWithBoxOf(s *section) bool {
	return len(doc.boxes) > 0 && doc.boxes[len(doc.boxes)-1].section == s
}

// headingAt reads "## Title", a title that is underlined, and a bold line that names a task.
func (doc *outline) headingAt(i int) (level int, title string) {
	line := doc.lines[i]
	if line.Kind != text.Prose || line.Text == "" || line.Indent > 3 {
		return 0, ""
	}
	line.Text = strings.ReplaceAll(line.Text, "\u00a0", " ")
	if level, title = text.Heading(line.Text); level > 0 {
		return min(level, boldLevel-1), title
	}
	if _, listed := cutListMarker(line.Text); listed {
		return 0, ""
	}
	if i+1 < len(doc.lines) && len(doc.lines[i+1].Text) >= 3 && (i == 0 || doc.lines[i-1].Text == "") {
		for at, sign := range []string{"=", "-"} {
			if strings.Trim(doc.lines[i+1].Text, sign) == "" {
				return at + 1, line.Text
			}
		}
	}
	if bold, _ := cutStatus(line.Text); strings.HasPrefix(line.Text, "**") && isAllBold(bold) {
		if r, _, name := roleOf(bold); r == task && name != "" {
			return boldLevel, line.Text
		}
	}
	return 0, ""
}

func isAllBold(title string) bool {
	inner := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSuffix(title, ":"), "**"), "**")
	return !strings.Contains(inner, "**")
}

// labelIn returns a line that can head the boxes after it, and the indentation that they must have.
func labelIn(line text.Line) (label string, indent int) {
	const longest = 80
	title, listed := cutListMarker(line.Text)
	switch bare := strings.TrimRight(title, "*_ "); {
	case listed:
		indent = line.Indent + 1
	case !strings.HasSuffix(bare, ":") && !strings.HasSuffix(bare, "：") &&
		(!strings.HasPrefix(title, "**") || !isAllBold(title)):
		return "", 0
	}
	if len(title) > longest {
		return "", 0
	}
	return strings.TrimRight(plain(title), ":： "), indent
}

func (doc *outline) addSection(level int, heading string, line int, in *section) *section {
	for ; in.level >= level; in = in.parent {
		in.end = line
	}
	s := &section{level: level, line: line, parent: in}
	if s.setTitle(heading); s.role == numbered && in.level > 1 && in.id == "" && namesWork(in.title) {
		// "1. Lid" is a step under "Tasks", and a chapter elsewhere.
		s.role = step
	}
	if s.id != "" {
		in.withID++
		doc.takeBoxAbove(s)
	}
	in.children, doc.sections = append(in.children, s), append(doc.sections, s)
	return s
}

// takeBoxAbove gives a section the box that stands just above its heading, and has its id.
func (doc *outline) takeBoxAbove(s *section) {
	if len(doc.boxes) == 0 {
		return
	}
	b := doc.boxes[len(doc.boxes)-1]
	if _, id, _ := roleOf(b.title); id == s.id && b.parent == nil && s.line-b.line <= 2 && b.section.id != id {
		b.section, b.label = s, ""
	}
}

// addBox puts a box under its parent: the nearest that is indented less, or whose number its own extends.
func (doc *outline) addBox(b, last *box, in *section) {
	number, _ := cutBareID(strings.TrimLeft(b.title, `\* `))
	depth := 0
	for above := last; above != nil; above = above.parent {
		own, _ := cutWord(plain(above.title))
		indented := isIndented(doc.lines[b.line].Line, above.indent)
		if b.parent == nil && (indented || strings.HasPrefix(number, strings.TrimSuffix(own, ".")+".")) {
			b.parent = above
		}
		depth++
	}
	if depth >= deepestNesting && b.parent != nil {
		b.parent = b.parent.parent
	}
	if b.parent != nil {
		b.parent.children = append(b.parent.children, b)
	}
	b.section, doc.boxes = in, append(doc.boxes, b)
}

// isIndented reports whether a line is nested in one with some indentation. One space more is a slip, and a tab is not.
func isIndented(line text.Line, above int) bool {
	return line.Indent > above+1 || line.Indent > above && strings.HasPrefix(line.Whole, "\t")
}

// setBoxes gives the document other boxes. Each knows its section.
func (doc *outline) setBoxes(boxes []*box) {
	slices.SortFunc(boxes, func(a, b *box) int { return a.line - b.line })
	for _, s := range doc.sections {
		s.boxes = nil
	}
	for _, b := range boxes {
		for in := b.section; in != nil; in = in.parent {
			in.boxes = append(in.boxes, b)
		}
	}
	doc.boxes = boxes
}

func (doc *outline) hasTasks() bool {
	return slices.ContainsFunc(doc.sections, func(s *section) bool { return s.role == task && s.level > 1 })
}

// family is a box and all that are nested in it.
func (b *box) family() []*box {
	all := []*box{b}
	for _, child := range b.children {
		all = append(all, child.family()...)
	}
	return all
}

// preamble is what a plan says before its first section or box, and in its sections on constraints.
func (doc *outline) preamble() string {
	var parts []string
	for i, s := range doc.sections {
		isTitle := s.isTitle() && s.id == ""
		end := s.textEnd()
		if len(s.boxes) > 0 {
			end = min(end, s.boxes[0].line)
			for s.boxes[0].row != nil && end > 0 && strings.HasPrefix(doc.lines[end-1].Text, "|") {
				end--
			}
		}
		if i == 0 || isTitle || s.level == 2 && strings.HasSuffix(fold(s.title), "constraints") {
			parts = append(parts, doc.textOf(s.line+1, end, nil))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// textOf returns some lines as they are written, without their common indentation and without some that are hidden.
func (doc *outline) textOf(from, to int, hidden map[int]bool) string {
	var kept []text.MarkdownLine
	indent := len(doc.content)
	for i := from; i < to; i++ {
		line := doc.lines[i]
		if !hidden[i] && line.Kind != text.Comment && (line.Text != "" || len(kept) > 0) {
			kept = append(kept, line)
			if line.Text != "" {
				indent = min(indent, len(line.Whole)-len(strings.TrimLeft(line.Whole, " \t")))
			}
		}
	}
	for len(kept) > 0 && strings.Trim(kept[len(kept)-1].Text, "-*_=") == "" {
		kept = kept[:len(kept)-1]
	}
	lines := make([]string, len(kept))
	for i, line := range kept {
		lines[i] = line.Whole[min(indent, len(line.Whole)):]
	}
	return strings.Join(lines, "\n")
}
