// Package text decodes text, reads Markdown lines, words errors, and keeps untrusted text from acting on a
// terminal or a shell. It touches no file.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
)

// Printable drops escape sequences, control and bidi-override characters, and invalid UTF-8.
// It keeps newlines and tabs.
func Printable(s string) string {
	var out strings.Builder
	kept := 0
	for i := 0; i < len(s); {
		if c := s[i]; (c >= ' ' && c < 0x7f) || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == escape {
			size = sequenceLength(s[i:])
		} else if !unicode.IsControl(r) && !reordersText(r) && (r != utf8.RuneError || size > 1) {
			i += size
			continue
		}
		out.WriteString(s[kept:i])
		i += size
		kept = i
	}
	if kept == 0 {
		return s
	}
	out.WriteString(s[kept:])
	return out.String()
}

// AsShown drops from a file what a reader cannot see, and would hide the start of a line from us: colour codes,
// spaces of no width, and the byte order mark where two files were joined. Every line keeps its number.
func AsShown(content string) string {
	shown := Printable(WithLF(content))
	return strings.ReplaceAll(strings.ReplaceAll(shown, "\uFEFF", ""), "\u200B", "")
}

func reordersText(r rune) bool {
	return (r >= 0x202a && r <= 0x202e) || (r >= 0x2066 && r <= 0x2069)
}

// sequenceLength measures the escape sequence that s starts with.
func sequenceLength(s string) int {
	if len(s) == 1 {
		return 1
	}
	start, lastMiddleByte := 1, byte('/')
	switch s[1] {
	case ']', 'P', 'X', '^', '_':
		return stringSequenceLength(s)
	case '[':
		start, lastMiddleByte = 2, '?'
	}
	i := start
	for i < len(s) && s[i] >= ' ' && s[i] <= lastMiddleByte {
		i++
	}
	if i < len(s) && s[i] > lastMiddleByte && s[i] <= '~' {
		i++
	}
	return i
}

// stringSequenceLength measures a sequence with a payload, such as a window title.
// One that is never closed ends with its line, so that it cannot hide what follows.
func stringSequenceLength(s string) int {
	for i := 2; i < len(s); i++ {
		switch s[i] {
		case bell:
			return i + 1
		case escape, '\n':
			return i
		}
	}
	return len(s)
}

// OneLine is Printable on one line, cut with an ellipsis to at most maxRunes. Zero or less means no limit.
func OneLine(s string, maxRunes int) string {
	s = strings.Join(strings.Fields(Printable(strings.ReplaceAll(s, "\r", "\n"))), " ")
	if maxRunes <= 0 || utf8.RuneCountInString(s) <= maxRunes {
		return s
	}
	end := 0
	for range maxRunes - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return strings.TrimRight(s[:end], " ") + "…"
}

// Visible shows a command for approval, on one line.
// Nothing is cut, and what would be invisible is spelled as an escape.
func Visible(s string) string {
	var out strings.Builder
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		char := s[i : i+size]
		if !unicode.IsPrint(r) || (r == utf8.RuneError && size == 1) || isBlankGlyph(r) {
			quoted := strconv.QuoteToASCII(char)
			char = quoted[1 : len(quoted)-1]
		}
		out.WriteString(char)
		i += size
	}
	return out.String()
}

// isBlankGlyph reports characters that count as printable but draw nothing.
func isBlankGlyph(r rune) bool {
	const blankBraille = 0x2800
	return r == blankBraille || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// ShellWord quotes s as one word for sh, if it needs quoting.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:,+@%", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
