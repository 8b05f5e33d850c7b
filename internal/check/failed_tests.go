package check

import (
	"maps"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

const maxFailedTests = 500

// failedTests reads which tests failed, and for what fault, by the table of shapes.
type failedTests struct {
	root           string
	named, guessed map[string]bool
	more           bool
	fault          loop.Fault

	// above is the last line with text, section the last heading's, and file the last that Jest announced.
	above, section, file string
	// title is the start of a name that goes on over several lines.
	title string
	// explained means that a test has been named since the last Go package's verdict.
	explained bool
}

func newFailedTests(root string) failedTests {
	return failedTests{root: root, named: map[string]bool{}, guessed: map[string]bool{}}
}

func (f *failedTests) add(line string) {
	text := strings.TrimSpace(shorten(line))
	if text == "" {
		f.title = ""
		return
	}
	if f.title != "" {
		f.extendTitle(text)
	} else if !isPass(text) {
		f.read(text)
	}
	f.above = text
}

func (f *failedTests) read(text string) {
	for i := range shapes {
		s := &shapes[i]
		if s.in != "" && s.in != f.section {
			continue
		}
		if name, ok := match(s.line, text); ok && (s.under == "" || matches(s.under, f.above)) {
			f.take(s, name)
			break
		}
	}
	if f.fault == "" && containsAny(text, missingNames...) && !containsAny(text, notMissingNames...) {
		f.fault = loop.MissingName
	}
}

func (f *failedTests) take(s *shape, name string) {
	if s.unbuilt {
		f.fault = loop.Unbuilt
	}
	switch s.is {
	case aTest:
		f.keep(f.named, name)
		f.explained = true
	case aGuess:
		f.keep(f.guessed, name)
	case aPackage:
		if !f.explained || s.unbuilt {
			f.keep(f.named, name)
		}
		f.explained = false
	case aFile:
		f.file = name
	case thatFile:
		f.keep(f.named, f.file)
	case aHeading:
		f.section = s.opens
	case aTitle:
		f.extendTitle(name)
	}
}

// extendTitle adds a line to a name that ends at a colon.
func (f *failedTests) extendTitle(text string) {
	f.title = shorten(f.title + " " + text)
	if name, ended := strings.CutSuffix(f.title, ":"); ended {
		f.keep(f.named, name)
		f.title = ""
	}
}

// keep adds a name, without what would differ in a copy of the project or after a test is inserted.
func (f *failedTests) keep(names map[string]bool, name string) {
	if before, after, found := strings.Cut(name, f.root); found && len(f.root) > 2 {
		name = before[:strings.LastIndexAny(before, " [(=")+1] + after
	}
	if group, test, found := strings.Cut(name, "#test_"); found && hasShape(test, "9999_") {
		name = group + " " + test[len("9999_"):] // minitest's specs
	}
	switch name = strings.TrimPrefix(strings.TrimSpace(name), "./"); {
	case name == "", names[name]:
	case len(names) == maxFailedTests:
		f.more = true
	default:
		names[strings.Clone(name)] = true
	}
}

func (f *failedTests) names() []string {
	if len(f.named) == 0 {
		return slices.Sorted(maps.Keys(f.guessed))
	}
	return slices.Sorted(maps.Keys(f.named))
}

func matches(pattern, text string) bool {
	_, ok := match(pattern, text)
	return ok
}

// match reports whether all of text has the pattern, and returns the part in braces. See shape for the signs.
func match(pattern, text string) (name string, ok bool) {
	m := matcher{text: text, steps: maxMatchSteps}
	if !m.from(pattern, 0) {
		return "", false
	}
	return text[m.start:m.end], true
}

// maxMatchSteps bounds the work on a line that nearly has a pattern in many ways.
const maxMatchSteps = 2000

type matcher struct {
	text              string
	start, end, steps int
}

func (m *matcher) from(pattern string, at int) bool {
	for i := range len(pattern) {
		switch c, rest := pattern[i], m.text[at:]; c {
		case '{':
			m.start = at
		case '}':
			m.end = at
		case '$':
			return rest == "" || rest[0] == ' '
		case '*':
			return m.skip(pattern[i+1:], at, len(m.text))
		case '~':
			word, _, _ := strings.Cut(rest, " ")
			return m.skip(pattern[i+1:], at, at+len(word))
		case '9':
			if rest == "" || !isDigit(rest[0]) {
				return false
			}
			at += span(rest, isDecimalByte)
		default:
			if rest == "" || rest[0] != c {
				return false
			}
			at++
		}
	}
	return at == len(m.text)
}

// skip matches the pattern at the first place from at to last where it can.
func (m *matcher) skip(pattern string, at, last int) bool {
	next := strings.TrimLeft(pattern, "{}")
	for ; at <= last && m.steps > 0; at++ {
		if next != "" && !oneOf(next[0], "$*~9") {
			distance := strings.IndexByte(m.text[at:], next[0])
			if at += distance; distance < 0 || at > last {
				return false
			}
		}
		if m.steps--; m.from(pattern, at) {
			return true
		}
	}
	return false
}
