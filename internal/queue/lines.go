package queue

import (
	"iter"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// line is one line of a text, without its indentation, trailing space and line end.
type line struct {
	text           string
	number, indent int
	// offset is where text starts in the file.
	offset int
}

func (l line) fault(cause string) error { return &text.LineError{Line: l.number, Cause: cause} }

// lines yields the lines that are not blank.
func lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		for at, number := 0, 1; at < len(text); number++ {
			whole := text[at:]
			if end := strings.IndexAny(whole, "\r\n"); end >= 0 {
				whole = whole[:end]
			}
			content := strings.TrimSpace(whole)
			indent := strings.Index(whole, content)
			if content != "" && !yield(line{content, number, indent, at + indent}) {
				return
			}
			if at += len(whole) + 1; strings.HasPrefix(text[at-1:], "\r\n") {
				at++
			}
		}
	}
}

// startsLikeJSON tells the start of a JSON file, whole or broken, from "[ ] task" and "[tag] task".
func startsLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '{' && text[0] != '[' {
		return false
	}
	rest := strings.TrimSpace(text[1:])
	if len(rest) <= 1 || strings.ContainsAny(text[1:len(text)-len(rest)], "\r\n") {
		return true
	}
	if text[0] == '{' {
		word := strings.TrimLeft(rest, capitals+"abcdefghijklmnopqrstuvwxyz_")
		return strings.ContainsAny(rest[:1], `"'`) || strings.HasPrefix(word, ":")
	}
	return strings.ContainsAny(rest[:1], `{["'`)
}

// holdsJSON finds JSON that follows something else, such as a comment, a path or a code fence.
func holdsJSON(text string) bool {
	for l := range lines(text) {
		if l.text == "{" || l.text == "[" || strings.HasPrefix(l.text, `{"`) || strings.HasPrefix(l.text, `{ "`) ||
			strings.HasPrefix(l.text, "[{") || strings.HasPrefix(l.text, `["`) {
			return true
		}
		if key, _, found := strings.Cut(l.text, `":`); found && strings.LastIndexByte(key, '"') == 0 && strings.ContainsAny(l.text[len(l.text)-1:], ",[{") {
			return true
		}
	}
	return false
}

// parsePlain reads one item from each line. In Markdown that has a list, only the list counts.
func parsePlain(text string, markdown bool) (*list, error) {
	found := &list{}
	listed := false
	for l := range lines(text) {
		title, isBullet := cutBullet(l.text)
		switch {
		case isHeading(l.text) || strings.Trim(title, "-=*_ ") == "":
			continue
		case markdown && isBullet && !listed:
			listed, found.entries = true, nil
		case listed && !isBullet:
			continue
		case len(found.entries) == maxItems:
			return nil, errTooMany(l.number)
		}
		found.entries = append(found.entries, entryFor(title))
	}
	if len(found.entries) == 0 {
		return nil, line{number: 1}.fault("it has no items; write one on each line")
	}
	return found, nil
}

// isHeading is true for a Markdown heading or a comment, and false for "#12 fix the lid".
func isHeading(text string) bool {
	rest := strings.TrimLeft(text, "#")
	return rest != text && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// cutBullet removes a list marker such as "-" or "12.".
func cutBullet(text string) (string, bool) {
	rest, markers := strings.TrimLeft(text, digits), ".)"
	if rest == text {
		markers = "-*+"
	}
	if len(rest) < 2 || !strings.ContainsAny(rest[:1], markers) || rest[1] != '[' && strings.IndexFunc(rest[1:], unicode.IsSpace) != 0 {
		return text, false
	}
	return strings.TrimSpace(rest[1:]), true
}

// entryFor takes an id from the start of a line that has one: "US-1: text", "[US-1] text" or "**US-1** text".
func entryFor(text string) entry {
	first, rest := strings.Trim(text, "~"), ""
	if at := strings.IndexFunc(first, unicode.IsSpace); at >= 0 {
		first, rest = first[:at], first[at:]
	}
	id := strings.Trim(first, "*[]:")
	number := strings.TrimLeft(id, capitals+"-")
	if id != first && number != id && number != "" && strings.Trim(number, digits+".-") == "" && rest != "" {
		return entry{Item: loop.Item{ID: id, Title: strings.TrimSpace(rest)}}
	}
	return entry{Item: loop.Item{Title: text}}
}
