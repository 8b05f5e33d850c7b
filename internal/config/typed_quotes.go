package config

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// closersOf returns the marks that can end a quotation which opens with mark, or "" if it opens none.
// Phones and chat programs turn straight quotes into curly ones, often only one of a pair.
func closersOf(mark rune) string {
	switch mark {
	case '"':
		return `"`
	case '\'':
		return `'`
	case '“', '„', '”':
		return `”“"`
	case '‘':
		return `’'`
	}
	return ""
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func atBreak(text string) bool { return text == "" || unicode.IsSpace(firstRune(text)) }

func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
}

// mayOpen reports whether a quotation can begin after this text, as it cannot in user's or 5".
func mayOpen(before string) bool {
	last := lastRune(before)
	return before == "" || unicode.IsSpace(last) || strings.ContainsRune("([{=", last)
}

// quotation returns the length of the quotation that prose begins with, or 0 if it is never closed.
// Unlike a shell's, it may hold apostrophes and further quotations.
func quotation(prose string) int {
	if ticks := len(prose) - len(strings.TrimLeft(prose, "`")); ticks > 0 {
		if end := strings.Index(prose[ticks:], prose[:ticks]); end >= 0 {
			return end + 2*ticks
		}
		return 0
	}
	opener, at := utf8.DecodeRuneInString(prose)
	closers, depth := closersOf(opener), 1
	single := strings.Contains(closers, "'")
	for at < len(prose) {
		r, size := utf8.DecodeRuneInString(prose[at:])
		after := prose[at+size:]
		switch {
		case single && strings.HasPrefix(prose[at:], shellApostrophe):
			size = len(shellApostrophe)
		case !single && r == '\\' && (strings.HasPrefix(after, `"`) || strings.HasPrefix(after, `\`)):
			size++
		case r != opener && !strings.ContainsRune(closers, r):
		case mayOpen(prose[:at]) && !atBreak(after):
			depth++
		case single && unicode.IsLetter(firstRune(after)):
		default:
			depth--
		}
		at += size
		if depth == 0 {
			return at
		}
	}
	return 0
}

const shellApostrophe = `'\''`

// unquoteTask strips the quotes from a task that is one quotation. Backslashes stay, as in
// C:\temp or \\server, except those that stand before a double quote.
func unquoteTask(task string) (text string, quoted bool) {
	opener, size := utf8.DecodeRuneInString(task)
	if closersOf(opener) == "" || quotation(task) != len(task) {
		return task, false
	}
	text = task[size : len(task)-utf8.RuneLen(lastRune(task))]
	if strings.Contains(closersOf(opener), "'") {
		return strings.TrimSpace(strings.ReplaceAll(text, shellApostrophe, "'")), true
	}
	pieces := strings.Split(text, `"`)
	for i, piece := range pieces {
		slashes := trailingSlashes(piece)
		pieces[i] = piece[:len(piece)-slashes+slashes/2]
	}
	return strings.TrimSpace(strings.Join(pieces, `"`)), true
}

// quoteTask is the inverse of unquoteTask.
func quoteTask(task string) string {
	pieces := strings.Split(task, `"`)
	for i, piece := range pieces {
		pieces[i] += strings.Repeat(`\`, trailingSlashes(piece))
	}
	inner := strings.Join(pieces, `\"`)
	if _, isFlag := flagAt(`"`+inner+`"`, 0); isFlag {
		inner = " " + inner
	}
	return `"` + inner + `"`
}

func trailingSlashes(text string) int { return len(text) - len(strings.TrimRight(text, `\`)) }

// quoteValue is the inverse of shellWord.
func quoteValue(value string) string {
	if !strings.ContainsAny(value, `"\`) {
		return `"` + value + `"`
	}
	return "'" + strings.ReplaceAll(value, "'", shellApostrophe) + "'"
}

// shellWord reads one word as a shell would, but expands nothing, and keeps a backslash that escapes
// nothing, so that Windows paths survive. ok is false if a quote is left open.
func shellWord(text string) (word string, length int, ok bool) {
	var out strings.Builder
	closers := ""
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		after := text[length+size:]
		switch {
		case r == '\\' && after != "" && strings.Contains(escapable(closers), after[:1]):
			out.WriteByte(after[0])
			size++
		case strings.ContainsRune(closers, r) && (r != '’' || !unicode.IsLetter(firstRune(after))):
			closers = ""
		case closers == "" && unicode.IsSpace(r):
			return out.String(), length, true
		case closers == "" && closersOf(r) != "":
			closers = closersOf(r)
			// A straight quote ends a curly one only for want of a curly one nearby.
			near := after[:min(len(after), 1024)]
			if r > unicode.MaxASCII && strings.ContainsRune(near, firstRune(closers)) {
				closers = strings.Trim(closers, `"'`)
			}
		default:
			out.WriteString(text[length : length+size])
		}
		length += size
	}
	return out.String(), length, closers == ""
}

func escapable(closers string) string {
	switch {
	case closers == "":
		return " \"'*$"
	case strings.ContainsAny(closers, "'’"):
		return ""
	}
	return "\"\\$`"
}
