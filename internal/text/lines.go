package text

import (
	"strconv"
	"strings"
)

// LineError is a fault at a known line of a file. Lines count from 1.
type LineError struct {
	Line  int
	Cause string
}

func (e *LineError) Error() string { return "line " + strconv.Itoa(e.Line) + ": " + e.Cause }

// LineAt returns the number of the line that holds text[offset]. LF, CRLF and CR each end a line.
func LineAt(text string, offset int) int {
	before := text[:offset]
	return 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
}

// WithLF turns CRLF and CR line ends into LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
