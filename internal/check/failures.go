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

// sureSigns are how test runners and compilers announce a failure.
var sureSigns = [...]string{
	"FAIL", "not ok ", "panic:", "panicked at", "Traceback (",
	"Error:", "error:", "error[", "error TS", "✗", "✕", "✖", "● ",
}

// weakSigns may mean a failure, or only a program's own logging. They are used when there is no sure sign.
var weakSigns = [...]string{"fail", "error", "fatal", "exception", "assert", "expected", "undefined", "cannot "}

type numberedLine struct {
	number int
	text   string
}

// failureLines is a bounded selection of lines: failures, each with the lines around it.
type failureLines struct {
	lines []numberedLine
	size  int
	full  bool
	// until is the number of the first line that the latest failure does not cover.
	until int
}

// failures collects the first failures in a stream of lines.
type failures struct {
	certain, likely failureLines
	recent          [linesBefore]numberedLine
}

// wants reports whether a chunk of output is worth reading line by line.
func (f *failures) wants(chunk []byte) bool {
	inChunk := func(sign string) bool { return bytes.Contains(chunk, []byte(sign)) }
	return !f.certain.full && slices.ContainsFunc(sureSigns[:], inChunk)
}

func (f *failures) add(number int, text string) {
	if f.certain.full {
		return
	}
	line := numberedLine{number, text}
	f.certain.add(f.recent[:], line, containsAny(text, sureSigns[:]) && !announcesPass(text))
	if len(f.certain.lines) == 0 && !f.likely.full {
		f.likely.add(f.recent[:], line, containsAny(strings.ToLower(text), weakSigns[:]) && !announcesPass(text))
	}
	copy(f.recent[:], f.recent[1:])
	f.recent[linesBefore-1] = line
}

func (f *failures) first() *failureLines {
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

func (p *failureLines) add(recent []numberedLine, line numberedLine, failure bool) {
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

func (p *failureLines) keep(line numberedLine) {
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
func (p *failureLines) before(end int) string {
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
