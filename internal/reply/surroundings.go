package reply

import (
	"strings"
	"unicode"

	"ralph-loop/internal/text"
)

// window is how many bytes around a tag are read as its context.
const window = 600

// surroundings are the text around one tag.
type surroundings struct {
	tag
	// before and after are the rest of the tag's line.
	before, after string
	// above is the nearest line before it that says anything, and below the text after its line.
	above, below string
	// earlier is the text before the line above.
	earlier string
	// isLast means that nothing is said after its line.
	isLast bool
	// inListing means that it is part of a code block which is there to be read.
	inListing bool
}

func (t tag) in(prose string) surroundings {
	s := surroundings{tag: t}
	head, tail := prose[max(0, t.at-window):t.at], prose[t.at+len(hole):]
	lineStart := strings.LastIndexByte(head, '\n') + 1
	head, s.before = head[:lineStart], head[lineStart:]
	s.after, _, _ = strings.Cut(tail[:min(len(tail), window)], "\n")
	tail = tail[len(s.after):]
	// A block that holds only tags and ends the message is there for emphasis.
	if f := t.fence; f != nil && f.close > 0 {
		head, tail = prose[max(0, f.open-window):f.open], prose[f.end:]
		s.inListing = !isSilent(prose[f.body:f.close]) || !isSilent(tail)
	} else if f != nil {
		s.inListing = !isSilent(tail) || hasWords(s.before+s.after)
		if isSilent(prose[f.body:]) {
			head = prose[max(0, f.open-window):f.open]
		}
	}
	s.above, s.isLast = lastLine(strings.TrimRight(head, blank+"-=")), isSilent(tail)
	s.earlier, s.below = head[:strings.LastIndex(head, s.above)], tail
	if len(tail) > 4*window {
		s.below = tail[:2*window] + "\n" + tail[len(tail)-2*window:]
	}
	return s
}

func hasWords(text string) bool { return strings.ContainsFunc(text, isWordRune) }

func isSilent(text string) bool { return len(text) <= window*4 && !hasWords(text) }

func (s surroundings) isAlone() bool { return !hasWords(s.before) && !hasWords(s.after) }

func (s surroundings) endsMessage() bool { return s.isAlone() && s.isLast }

// sequel is the first line of text below the tag, with any headings on the way to it.
func (s surroundings) sequel() string {
	end := 0
	for line := range strings.Lines(s.below) {
		end += len(line)
		if hasWords(line) && !strings.HasPrefix(line, "#") {
			break
		}
	}
	return s.below[:end]
}

// isQuoted reports whether the markup alone shows that the tag is displayed, not said.
func (s surroundings) isQuoted() bool {
	start := strings.TrimLeft(s.before, " \t")
	indented := strings.HasPrefix(s.before, "    ") || strings.HasPrefix(s.before, "\t")
	if s.inListing || indented && !s.isLast && !isListItem(start) {
		return true
	}
	for _, prefix := range []string{">", "&gt;", "//", "$ ", "+" + hole, "-" + hole} {
		if strings.HasPrefix(start+hole, prefix) {
			return true
		}
	}
	// Backticks that hug the tag are emphasis. Ones opened earlier make it part of some code.
	before := strings.TrimRight(s.before, "`*")
	isOpen := func(opener, closer string) bool {
		return strings.LastIndex(before, opener) > strings.LastIndex(before, closer)
	}
	isOdd := func(mark string) bool { return strings.Count(before, mark)%2 == 1 }
	return isOdd(`"`) || isOdd("`") || isOdd("~~") || isOpen("<!--", "-->") || isOpen("<code>", "</code>") ||
		isOpen("“", "”") || isOpen("‘", "’") || isOpen("«", "»") || isOpen("「", "」") ||
		strings.HasSuffix(before, "'") || startsWithAny(strings.TrimLeft(s.after, "`*.!"), `"'”’»`)
}

// isAsked reports whether the tag's sentence is a question.
func (s surroundings) isAsked() bool {
	sentence, _, _ := cutSentence(s.after)
	return !s.startsNewSentence() && (strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？"))
}

// startsNewSentence reports whether what follows the tag on its line begins with a capital.
func (s surroundings) startsNewSentence() bool {
	for _, r := range strings.TrimLeft(s.after, blank+"`*_") {
		return unicode.IsUpper(r)
	}
	return false
}

func startsWithAny(text, runes string) bool { return text != "" && strings.IndexAny(text, runes) == 0 }

func isListItem(line string) bool {
	_, found := text.CutBullet(strings.TrimLeft(line, " \t"))
	return found
}

func withoutBullet(line string) string {
	item, _ := text.CutBullet(line)
	return item
}
