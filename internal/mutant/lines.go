package mutant

import (
	"strings"

	"ralph-loop/internal/text"
)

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

// Each of these finds a comment as its first group, or a string's content as a later one.
const (
	slashComment = `//.*|/\*(?s:.*?)(?:\*/|$)`
	// A string in plain quotes ends with its line, since the quote may have been part of a pattern.
	inQuotes = `"""((?s:\\.|[^\\])*?)(?:"""|$)|"((?s:\\.|[^\\"\n])*)"?|'((?s:\\.|[^\\'\n])*)'?`
)

var (
	likeC      = text.Pattern(`(` + slashComment + `)|` + inQuotes + "|`([^`]*)`?")
	likePython = text.Pattern(`\$#|(#.*)|'''((?s:\\.|[^\\])*?)(?:'''|$)|` + inQuotes)
	likeLua    = text.Pattern(`(--.*)|` + inQuotes)
	// A character is blanked as a comment is, since no fault can lengthen it.
	likeRust = text.Pattern(`(` + slashComment + `|'(?:\\.[^']*|[^'\\])')|"((?s:\\.|[^\\"])*)"|` +
		`r"([^"]*)"|r#"((?s:.*?))"#|r##"((?s:.*?))"##|r###+"((?s:.*?))"###+`)
)

// Masked is a source without its comments, and with its strings' contents as dots, so that what is found in it is
// code. Every place stays as it was.
func Masked(source, language string) string {
	literals := likeC
	switch language {
	case "py", "rb", "sh", "pl", "t", "ex", "exs":
		literals = likePython
	case "lua":
		literals = likeLua
	case "rs":
		literals = likeRust
	}
	code := []byte(source)
	for _, places := range literals().FindAllStringSubmatchIndex(source, -1) {
		for group, with := 1, byte(' '); 2*group < len(places); group, with = group+1, '.' {
			for at := places[2*group]; at < places[2*group+1]; at++ {
				if code[at] != '\n' {
					code[at] = with
				}
			}
		}
	}
	return string(code)
}
