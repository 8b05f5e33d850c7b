package mutant

import "strings"

// NewLines returns the places of the lines of now that old lacks, wherever they stand and however they are indented.
func NewLines(old string, now []string) (places []int) {
	had := map[string]int{}
	for line := range strings.Lines(old) {
		had[strings.TrimSpace(line)]++
	}
	for at, line := range now {
		line = strings.TrimSpace(line)
		if had[line]--; had[line] < 0 && line != "" {
			places = append(places, at)
		}
	}
	return places
}

// Enclosing returns the places of the lines that open the blocks around a line, by their indents, the nearest first.
func Enclosing(lines []string, at int) (places []int) {
	for depth := len(indentOf(lines[at])); at > 0 && depth > 0; {
		at--
		// A signature may end on a line of its own.
		code := strings.TrimSpace(lines[at])
		if indent := len(indentOf(lines[at])); code != "" && indent < depth && !strings.ContainsAny(code[:1], ")]}") {
			places, depth = append(places, at), indent
		}
	}
	return places
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// masked has each line of a source without its comments, and with its strings' contents as dots, so that what is
// found in it is code. Places in a line stay as they were.
func masked(source, language string) []string {
	lineComment, quotes := "//", []string{`"""`, `"`, `'`, "`"}
	switch language {
	case "py", "rb", "sh", "pl", "t", "ex", "exs":
		lineComment, quotes = "#", []string{`"""`, `'''`, `"`, `'`}
	case "lua":
		lineComment = "--"
	case "rs":
		quotes = []string{`"`}
	}
	code := []byte(source)
	blank := func(from, to int, with byte) {
		for i := from; i < to; i++ {
			if code[i] != '\n' {
				code[i] = with
			}
		}
	}
	for at := 0; at < len(source); at++ {
		rest := source[at:]
		var closer string
		for _, quote := range quotes {
			if closer == "" && strings.HasPrefix(rest, quote) {
				closer = quote
			}
		}
		switch {
		case strings.HasPrefix(rest, lineComment) && (at == 0 || source[at-1] != '$'):
			end := at + len(strings.SplitN(rest, "\n", 2)[0])
			blank(at, end, ' ')
			at = end
		case lineComment == "//" && strings.HasPrefix(rest, "/*"):
			end := at + len(strings.SplitAfterN(rest, "*/", 2)[0])
			blank(at, end, ' ')
			at = end - 1
		case closer != "":
			from := at + len(closer)
			end := from + lengthUpTo(source[from:], closer)
			blank(from, end, '.')
			at = end + len(closer) - 1
		}
	}
	return strings.Split(string(code), "\n")
}

// lengthUpTo measures a string's content. One in plain quotes ends with its line, since the quote may have been
// part of a pattern.
func lengthUpTo(text, closer string) int {
	for at := 0; at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], closer), text[at] == '\n' && (closer == `"` || closer == `'`):
			return at
		case text[at] == '\\' && closer != "`":
			at++
		}
	}
	return len(text)
}
