package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"ralph-loop/internal/text"
)

const (
	space = " \t\r\n"
	// wordEnds are what stands before and after a value that has no quotes.
	wordEnds = space + `,:[]}"`
)

// checkSyntax has encoding/json find a fault, and words it for someone who must mend the file.
func checkSyntax(standard []byte) error {
	if json.Valid(standard) {
		return nil
	}
	source := string(standard)
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(standard, new(any)))
	if !ok || strings.Trim(source, space) == "" {
		return text.ErrorAt(1, "it is empty")
	}
	at, cause := explain(source, int(syntax.Offset)-1, syntax.Error())
	return text.ErrorAt(text.LineAt(source, at), cause)
}

// explain returns the place and cause of the fault that encoding/json met at an offset.
func explain(source string, at int, complaint string) (int, string) {
	says := func(words string) bool { return strings.Contains(complaint, words) }
	// At the end of the input it tries a space, to finish a word.
	if says("unexpected end") || says("' '") && source[at] != ' ' {
		end := len(strings.TrimRight(source, space))
		return end, "the JSON is truncated: it ends before its closing quote or bracket"
	}
	if says("literal") && !says("string") {
		at = strings.LastIndexAny(source[:at], wordEnds) + 1
	}
	rest, wanted := source[at:], "a JSON value"
	switch {
	case says("max depth"):
		return at, "it is nested too deeply"
	case says("escape"):
		return at, `a backslash in a string starts no valid escape; write \\ for a backslash`
	case says("string literal") && text.LineEnd(rest) != "":
		return at, `a string has a raw newline or no closing quote; write \n for a line break`
	case says("string literal"):
		return at, fmt.Sprintf(`a string has a raw tab or control character; write \u%04x`, rest[0])
	case strings.HasPrefix(rest, "<<<<<<<"), strings.HasPrefix(rest, "======="), strings.HasPrefix(rest, ">>>>>>>"):
		return at, "a merge conflict is not resolved"
	case strings.HasPrefix(rest, "/*"):
		return at, "a comment is never closed"
	case text.VariableAt(rest) != "":
		return at, excerpt(text.VariableAt(rest)) + " is an unexpanded variable; write its value instead"
	case says("top-level"):
		wanted = "nothing more after the end of the JSON"
	case says("key string"):
		wanted = "a key in double quotes"
	case says("key:value pair"):
		wanted = "a comma or }"
	case says("object key"):
		wanted = "a colon after the key"
	case says("array element"):
		wanted = "a comma or ]"
	case strings.HasPrefix(rest, "'"):
		wanted = "double quotes around a string"
	}
	return at, "expected " + wanted + ", but found " + excerpt(rest)
}

// excerpt shortens source to the start of its first line, and makes it safe to print.
func excerpt(source string) string {
	const limit = 40
	for line := range text.Lines(source) {
		return text.OneLine(text.Visible(line.Whole[:min(len(line.Whole), 8*limit)]), limit)
	}
	return ""
}
