package check

import (
	"bytes"
	"slices"
	"strings"
)

const (
	linesBefore = 2
	linesAfter  = 6
	// maxFailures is the share of the excerpt that the first failures may take.
	maxFailures = maxExcerpt * 6 / 10
)

// verdicts are how test runners and compilers announce a failure.
var verdicts = [...]string{
	"FAIL", "not ok ", "panic:", "panicked at", "Traceback (",
	"Error:", "error:", "error[", "error TS", "✗", "✕", "✖", "● ",
}

// hints may mean a failure, or only a program's own logging. They are used when there is no verdict.
var hints = [...]string{"fail", "error", "fatal", "exception", "assert", "expected", "undefined", "cannot "}

type numberedLine struct {
	number int
	text   string
}

// passage is a bounded selection of lines: failures, each with the lines around it.
type passage struct {
	lines []numberedLine
	size  int
	full  bool
	// until is the number of the first line that the latest failure does not cover.
	until int
}

// failures collects the first failures in a stream of lines.
type failures struct {
	certain, likely passage
	recent          [linesBefore]numberedLine
}

// wants reports whether a chunk of output is worth reading line by line.
func (f *failures) wants(chunk []byte) bool {
	inChunk := func(verdict string) bool { return bytes.Contains(chunk, []byte(verdict)) }
	return !f.certain.full && slices.ContainsFunc(verdicts[:], inChunk)
}

func (f *failures) add(number int, text string) {
	if f.certain.full {
		return
	}
	line := numberedLine{number, text}
	f.certain.add(f.recent[:], line, containsAny(text, verdicts[:]) && !announcesPass(text))
	if len(f.certain.lines) == 0 && !f.likely.full {
		f.likely.add(f.recent[:], line, containsAny(strings.ToLower(text), hints[:]) && !announcesPass(text))
	}
	copy(f.recent[:], f.recent[1:])
	f.recent[linesBefore-1] = line
}

func (f *failures) first() *passage {
	if len(f.certain.lines) > 0 {
		return &f.certain
	}
	return &f.likely
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// announcesPass recognises a passing test whose name speaks of errors.
func announcesPass(text string) bool {
	text = strings.TrimSpace(text)
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	return slices.ContainsFunc([]string{"ok ", "PASS", "--- PASS", "=== RUN", "✓", "✔"}, starts) ||
		strings.HasSuffix(text, "... ok") || strings.Contains(text, " PASSED")
}

func (p *passage) add(recent []numberedLine, line numberedLine, failure bool) {
	if failure {
		for _, earlier := range recent {
			if earlier.number >= max(p.until, line.number-linesBefore) {
				p.keep(earlier)
			}
		}
		p.until = line.number + 1 + linesAfter
	}
	if line.number < p.until {
		p.keep(line)
	}
}

func (p *passage) keep(line numberedLine) {
	if p.full || line.text == "" {
		return
	}
	line.text = shorten(line.text)
	p.size += len(line.text) + 1
	p.full = p.size > maxFailures
	if !p.full {
		p.lines = append(p.lines, line)
	}
}

// before prints the lines that come before line number end.
func (p *passage) before(end int) string {
	var text strings.Builder
	for i, line := range p.lines {
		if line.number >= end {
			break
		}
		if i > 0 && line.number > p.lines[i-1].number+1 {
			text.WriteString("\n")
		}
		text.WriteString(line.text + "\n")
	}
	return text.String()
}
