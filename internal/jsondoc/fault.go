package jsondoc

import (
	"fmt"
	"strings"
	"unicode"

	"ralph-loop/internal/text"
)

func (s *scanner) fault(offset int, cause string) error {
	return text.ErrorAt(text.LineAt(s.text, offset), cause)
}

func (s *scanner) truncated() error {
	end := len(strings.TrimRight(s.text, " \t\r\n"))
	return s.fault(end, "the JSON is truncated: it ends before its closing quote or bracket")
}

func (s *scanner) unexpected(wanted string) error {
	rest := s.text[s.at:]
	switch {
	case rest == "":
		return s.truncated()
	case strings.HasPrefix(rest, "<<<<<<<"), strings.HasPrefix(rest, "======="), strings.HasPrefix(rest, ">>>>>>>"):
		return s.fault(s.at, "a merge conflict is not resolved")
	case !s.strict && strings.HasPrefix(rest, "/*"):
		return s.fault(s.at, "a comment is never closed")
	}
	return s.fault(s.at, "expected "+wanted+", but found "+excerpt(rest))
}

func (s *scanner) notAValue(word string) error {
	rest := s.text[s.at:]
	switch {
	case isPlaceholder(word):
		if strings.HasPrefix(rest[len(word):], "}") && strings.Contains(word, "{") {
			word += "}"
		}
		return s.fault(s.at, excerpt(word)+" is an unexpanded variable; write its value instead")
	case word == rest && len(s.nodes) > 1:
		return s.truncated()
	case strings.HasPrefix(word, "'"):
		return s.unexpected("double quotes around a string")
	}
	return s.unexpected("a JSON value")
}

// isPlaceholder knows the variables of shells and templates.
func isPlaceholder(text string) bool {
	return len(text) > 1 && (text[0] == '$' || text[0] == '%' || strings.HasPrefix(text, "{{"))
}

// excerpt shortens text to the start of its first line, and makes it safe to print.
func excerpt(text string) string {
	const limit = 40
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '\n' || r == '\r':
			return out.String()
		case i >= limit:
			return out.String() + "..."
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}
