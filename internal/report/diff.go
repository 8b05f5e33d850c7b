package report

import (
	"io"
	"iter"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"ralph-loop/internal/text"
)

// lineKind is a line's part in a unified diff. Its values are the page's class names.
type lineKind string

const (
	headerLine  lineKind = "header"
	hunkLine    lineKind = "hunk"
	addedLine   lineKind = "added"
	removedLine lineKind = "removed"
	sameLine    lineKind = "same"
)

// diffLines reads a patch. Its lines have no newline.
func diffLines(patch string) iter.Seq2[lineKind, string] {
	return func(yield func(lineKind, string) bool) {
		kind := headerLine
		for line := range strings.Lines(patch) {
			switch {
			case strings.HasPrefix(line, "@@"):
				kind = hunkLine
			case strings.HasPrefix(line, "diff --git "), kind == headerLine:
				kind = headerLine
			case line[0] == '+':
				kind = addedLine
			case line[0] == '-':
				kind = removedLine
			default:
				kind = sameLine
			}
			if !yield(kind, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

// visibleCode spells out what a line of code would hide. Dropping that would hide a change from its reader.
// The CR at its end is shown only if showCR.
func visibleCode(line string, showCR bool) string {
	// These are part of ordinary writing after a letter or an emoji, and the wide space is plain to see.
	const joiners, wideSpace = "\u200c\u200d\ufe0f", '\u3000'
	if !showCR {
		line = strings.TrimSuffix(line, "\r")
	}
	var out strings.Builder
	from, before := 0, ' '
	for at, r := range line {
		if r == '\t' || r == wideSpace || before > unicode.MaxASCII && unicode.IsPrint(before) &&
			strings.ContainsRune(joiners, r) {
			out.WriteString(text.Visible(line[from:at]) + string(r))
			from = at + utf8.RuneLen(r)
		}
		before = r
	}
	return out.String() + text.Visible(line[from:])
}

// mixesEndings reports whether some of a patch's lines end in CRLF and some in LF. Only then is a CR news.
func mixesEndings(patch string) bool {
	seen := map[bool]bool{}
	for kind, line := range diffLines(patch) {
		if kind == addedLine || kind == removedLine {
			seen[strings.HasSuffix(line, "\r")] = true
		}
	}
	return len(seen) > 1
}

// IsTerminal reports whether a person reads out, and no program.
func IsTerminal(out *os.File) bool { return term.IsTerminal(int(out.Fd())) }

// PrintDiff writes a patch as it is or, to a terminal, in colour and with no control sequence of its own.
func PrintDiff(out *os.File, patch string) error {
	if IsTerminal(out) {
		screen := NewScreen(out)
		patch = forTerminal(patch, screen.Terminal() && screen.color)
	}
	_, err := io.WriteString(out, patch)
	return err
}

func forTerminal(patch string, color bool) string {
	out := frame{color: color}
	tones := map[lineKind]tone{hunkLine: busy, addedLine: good, removedLine: bad}
	for kind, line := range diffLines(patch) {
		out.paint(tones[kind].ansi(), visibleCode(line, false))
		out.WriteString("\n")
	}
	return out.String()
}
