package text

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// Line is one line of a text.
type Line struct {
	// Whole is the line without its line end, and Text is that without the space around it.
	Whole, Text string
	// Number counts from 1, and Indent is the bytes of space before Text.
	Number, Indent int
	// Start and End are the offsets of this line and of the next one.
	Start, End int
}

// Lines yields every line of source. LF, CRLF and CR each end one.
func Lines(source string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for line := (Line{}); line.End < len(source); {
			line.Number++
			line.Start = line.End
			whole := source[line.Start:]
			if length := strings.IndexAny(whole, "\r\n"); length >= 0 {
				whole = whole[:length]
			}
			line.End += len(whole) + len(LineEnd(source[line.Start+len(whole):]))
			line.set(whole)
			if !yield(line) {
				return
			}
		}
	}
}

func (l *Line) set(whole string) {
	unindented := strings.TrimLeftFunc(whole, unicode.IsSpace)
	l.Whole, l.Text, l.Indent = whole, strings.TrimSpace(unindented), len(whole)-len(unindented)
}

// LineEnd returns the line end that s starts with, or "".
func LineEnd(s string) string {
	for _, end := range [...]string{"\n", "\r\n", "\r"} {
		if strings.HasPrefix(s, end) {
			return end
		}
	}
	return ""
}

// LineAt returns the number of the line that holds text[offset].
func LineAt(text string, offset int) int {
	before := text[:offset]
	return 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
}

// WithLF turns CRLF and CR line ends into LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// LineError is a fault at a known line of a file. Lines count from 1.
type LineError struct {
	Line  int
	Cause string
}

// ErrorAt returns a *LineError.
func ErrorAt(line int, cause string) error { return &LineError{line, cause} }

// ErrorAtf is ErrorAt with a format.
func ErrorAtf(line int, format string, args ...any) error {
	return ErrorAt(line, fmt.Sprintf(format, args...))
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }
