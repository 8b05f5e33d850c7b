package host

import (
	"bytes"
	"unicode/utf8"
)

// Stream splits a host's live output into lines, in bounded memory. A line that is too long to hold
// loses the middle of its long strings, and one that is still too long is dropped.
type Stream struct {
	// Line gets each line without its end. The bytes are valid only during the call.
	Line func([]byte)

	short   []byte
	long    *abridger
	dropped bool
}

// Write never fails.
func (s *Stream) Write(output []byte) (int, error) {
	for part := range bytes.Lines(output) {
		part, ended := bytes.CutSuffix(part, []byte("\n"))
		s.add(part)
		if ended {
			s.Flush()
		}
	}
	return len(output), nil
}

func (s *Stream) add(part []byte) {
	if s.long == nil {
		s.short = append(s.short, part...)
		if len(s.short) <= LongestLine {
			return
		}
		s.long, part = &abridger{}, s.short
	}
	s.dropped = s.dropped || !s.long.write(part)
}

// Flush ends the line under way.
func (s *Stream) Flush() {
	line := s.short
	if s.long != nil {
		line = s.long.out
	}
	if len(line) > 0 && !s.dropped {
		s.Line(line)
	}
	s.short, s.long, s.dropped = s.short[:0], nil, false
}

// stringEdge is the least that is kept of each end of a long string.
const stringEdge = 32 << 10

// abridger copies JSON and leaves out the middle of long strings, so that a huge record keeps its
// shape, its numbers and the end of its text, where a promise stands.
type abridger struct {
	out      []byte
	inString bool
	// escape counts the bytes still to come of an escape, and is -1 right after its backslash.
	escape int
	// cuts are places between two characters of the open string: its start, then about one in every
	// stringEdge bytes.
	cuts []int
}

// write takes the next bytes, and reports whether the result is still within LongestLine.
func (a *abridger) write(chunk []byte) bool {
	for _, c := range chunk {
		switch {
		case !a.inString:
			if c == '"' {
				a.inString, a.cuts = true, append(a.cuts[:0], len(a.out))
			}
		case a.escape < 0 && c == 'u':
			a.escape = 4
		case a.escape != 0:
			a.escape = max(a.escape-1, 0)
		case c == '"':
			a.inString = false
		default:
			if len(a.out)-a.cuts[len(a.cuts)-1] >= stringEdge && utf8.RuneStart(c) {
				a.cut()
			}
			if c == '\\' {
				a.escape = -1
			}
		}
		a.out = append(a.out, c)
	}
	return len(a.out) <= LongestLine
}

// cut notes a place to cut, and drops the middle once the string has three full parts.
func (a *abridger) cut() {
	if len(a.cuts) == 3 {
		a.out = append(a.out[:a.cuts[1]], a.out[a.cuts[2]:]...)
		a.cuts = a.cuts[:2]
	}
	a.cuts = append(a.cuts, len(a.out))
}
