package host

import "bytes"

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
		if s.short = append(s.short, part...); len(s.short) <= longestLine {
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
