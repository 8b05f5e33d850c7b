package queue

import (
	"strings"

	"ralph-loop/internal/text"
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// jsonStart is a bracket, and what follows it in JSON but not in "[ ] task" or "[tag] task".
var jsonStart = text.Pattern(`^(` +
	`[{[][\s\pZ]*([\r\n]|.?$)|` + // nothing more on its line
	`\{[\s\pZ]*(["']|[A-Za-z_]*:)|` + // a key
	`\[[\s\pZ]*["'{[])`) // a value

var jsonLine = text.Pattern(`^(` +
	`[{[]$|\{ ?"|\[[{"]|` + // the start of an object or a list
	`"[^"]*":.*[,[{]$)`) // a key, with more to follow

// startsLikeJSON is true for the start of a JSON file, whole or broken.
func startsLikeJSON(content string) bool { return jsonStart().MatchString(strings.TrimSpace(content)) }

// holdsJSON finds JSON that follows something else, such as a comment, a path or a code fence.
func holdsJSON(content string) bool {
	for line := range text.Lines(content) {
		if jsonLine().MatchString(line.Text) {
			return true
		}
	}
	return false
}

// readLines reads one item from each line.
func (l *list) readLines(content string) error {
	l.Reading = "one item on each line" + marksInState
	for line := range text.Lines(text.AsShown(content)) {
		title, _ := cutListMarker(line.Text)
		if level, _ := text.Heading(line.Text); level > 0 || strings.Trim(title, "-=*_ ") == "" {
			continue
		}
		if len(l.entries) == maxItems {
			return errTooMany(line.Number)
		}
		if l.entries = append(l.entries, entryFor(title, line.Number)); strings.HasSuffix(title, ":") {
			l.doubt("line %d: %q reads as a heading, and not as an item", line.Number, text.OneLine(title, 80))
		}
		l.doubtUnreadMark(text.MarkdownLine{Line: line})
	}
	if len(l.entries) == 0 {
		return text.ErrorAt(1, "it has no items; write one on each line")
	}
	return nil
}

// cutListMarker is text.CutBullet for items. It also takes "-[ ]", so that no work is lost to a missing space.
// It leaves "•" in a title, from which the key of an item in a running loop was made.
func cutListMarker(line string) (string, bool) {
	if strings.HasPrefix(line, "•") {
		return line, false
	}
	if at := strings.IndexByte(line, '['); at > 0 {
		if rest, _ := text.CutBullet(line[:at] + " "); rest == "" {
			return line[at:], true
		}
	}
	return text.CutBullet(line)
}
