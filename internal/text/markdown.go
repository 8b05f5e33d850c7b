package text

import (
	"iter"
	"strings"
	"unicode"
)

// Kind is the part that a line plays in Markdown.
type Kind int

// Prose is any line outside code blocks and HTML comments, be it a heading, a list item or blank.
const (
	Prose Kind = iota
	OpeningFence
	Code
	ClosingFence
	Comment
)

// Comments says where an HTML comment may start.
type Comments int

const (
	// NoComments reads "<!--" as text.
	NoComments Comments = iota
	// LineComments start a line, and take the whole of each line that they touch.
	LineComments
	// InlineComments start anywhere outside code. A line that one starts or ends in is Prose with the comment
	// cut out, so its Text is no longer found at Start+Indent.
	InlineComments
)

const commentStart, commentEnd = "<!--", "-->"

// MarkdownLine is a line, and the block that it is in.
type MarkdownLine struct {
	Line
	Kind Kind
	// Closer is what would end the code block or comment that is open after this line, or "" if none is.
	// OpenedAt is the number of that block's first line.
	Closer   string
	OpenedAt int
}

// Markdown yields every line of source. If the last one has a Closer, a block is never closed.
// It is our own, since mapping a CommonMark tree back to lines takes more code than this, and holds them all at once.
func Markdown(source string, comments Comments) iter.Seq[MarkdownLine] {
	return func(yield func(MarkdownLine) bool) {
		var fence Fence
		var line MarkdownLine
		for line.Line = range Lines(source) {
			if line.Closer == "" {
				line.OpenedAt = line.Number
			}
			if line.Closer == commentEnd {
				line.readComment(comments, "", line.Whole)
			} else {
				line.Kind = fence.Read(line.Text)
				line.Closer = fence.Closer
				if at := line.commentAt(comments); at >= 0 {
					line.readComment(comments, line.Whole[:at], line.Whole[at+len("<!"):])
				}
			}
			if !yield(line) {
				return
			}
		}
	}
}

// commentAt returns the offset in Whole at which a comment starts, or -1.
func (l *MarkdownLine) commentAt(comments Comments) int {
	switch {
	case l.Kind == Prose && comments == InlineComments:
		return IndexOutsideCode(l.Whole, commentStart)
	case l.Kind == Prose && comments == LineComments && strings.HasPrefix(l.Text, commentStart):
		return l.Indent
	}
	return -1
}

// readComment takes the line in two parts: what is before the comment, and the rest, in which it may end.
func (l *MarkdownLine) readComment(comments Comments, before, rest string) {
	_, after, closed := strings.Cut(rest, commentEnd)
	l.Kind, l.Closer = Comment, commentEnd
	if closed {
		l.Closer = ""
	}
	if comments == InlineComments && before+after != "" {
		l.Kind = Prose
		l.set(before + after)
	}
}

// Fence follows fenced code blocks by CommonMark's rules, except that a fence may have any indentation:
// people and agents seldom line up the ones in a list.
type Fence struct {
	// Closer is the shortest fence that would end the open block, or "" outside one.
	Closer string
}

// Read takes the next line, and returns its kind.
func (f *Fence) Read(line string) Kind {
	line = strings.TrimSpace(line)
	if f.Closer != "" {
		if !strings.HasPrefix(line, f.Closer) || strings.Trim(line, f.Closer[:1]) != "" {
			return Code
		}
		f.Closer = ""
		return ClosingFence
	}
	// Most lines are ruled out here, which keeps a reply of megabytes cheap.
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return Prose
	}
	line, _ = CutBullet(line)
	info := strings.TrimLeft(line, line[:1])
	opens := strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(info, "`")
	if !opens {
		return Prose
	}
	f.Closer = line[:len(line)-len(info)]
	return OpeningFence
}

// Heading returns the level and title of a line such as "## Title", and level 0 for "#12 fix the lid".
func Heading(line string) (level int, title string) {
	line = strings.TrimSpace(line)
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	if level == 0 || title != "" && title[0] != ' ' && title[0] != '\t' {
		return 0, ""
	}
	return level, strings.TrimSpace(strings.TrimSuffix(title, " "+line[:level]))
}

// CutBullet removes the list marker that s starts with, such as "-" or "12.", and the space that must follow it.
func CutBullet(s string) (rest string, found bool) {
	unnumbered := strings.TrimLeftFunc(s, func(r rune) bool { return '0' <= r && r <= '9' })
	markers := []string{".", ")"}
	if len(unnumbered) == len(s) {
		markers = []string{"-", "*", "+", "•"}
	}
	for _, marker := range markers {
		rest, found = strings.CutPrefix(unnumbered, marker)
		if found && strings.IndexFunc(rest, unicode.IsSpace) == 0 {
			return strings.TrimLeftFunc(rest, unicode.IsSpace), true
		}
	}
	return s, false
}

// CutBox splits "[mark] rest". Which marks make a checkbox is for the caller to say.
func CutBox(s string) (mark, rest string, found bool) {
	if !strings.HasPrefix(s, "[") {
		return "", "", false
	}
	return strings.Cut(s[1:], "]")
}

// CutCodeSpan splits s after the code span that it starts with. Only as many backticks as opened it close it.
func CutCodeSpan(s string) (code, rest string, found bool) {
	inner := strings.TrimLeft(s, "`")
	width := len(s) - len(inner)
	for rest = inner; width > 0 && strings.Contains(rest, "`"); {
		fromTicks := rest[strings.IndexByte(rest, '`'):]
		rest = strings.TrimLeft(fromTicks, "`")
		if len(fromTicks)-len(rest) == width {
			return strings.TrimSpace(inner[:len(inner)-len(fromTicks)]), rest, true
		}
	}
	return "", "", false
}

// IndexOutsideCode is strings.Index for what is in no code span. A span that is never closed takes the rest of s.
func IndexOutsideCode(s, wanted string) int {
	for rest := s; rest != ""; {
		switch {
		case strings.HasPrefix(rest, wanted):
			return len(s) - len(rest)
		case rest[0] == '`':
			_, rest, _ = CutCodeSpan(rest)
		default:
			rest = rest[1:]
		}
	}
	return -1
}

// CutFrontMatter splits a document at its second "---". front has the first one too, so its lines keep their numbers.
func CutFrontMatter(source string) (front, body string, found bool) {
	opened := false
	for line := range Lines(source) {
		switch isRule := line.Text == "---" && line.Indent == 0; {
		case isRule && opened:
			return source[:line.Start], source[line.End:], true
		case !isRule && !opened && line.Text != "":
			return "", source, false
		case isRule:
			opened = true
		}
	}
	return "", source, false
}
