package host

import "unicode/utf8"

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

// write takes the next bytes, and reports whether the result is still within longestLine.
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
	return len(a.out) <= longestLine
}

// cut notes a place to cut, and drops the middle once the string has three full parts.
func (a *abridger) cut() {
	if len(a.cuts) == 3 {
		a.out = append(a.out[:a.cuts[1]], a.out[a.cuts[2]:]...)
		a.cuts = a.cuts[:2]
	}
	a.cuts = append(a.cuts, len(a.out))
}
