package config

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"ralph-loop/internal/text"
)

// flagUse is one of our flags in typed text, with its value. Offsets are into that text.
type flagUse struct {
	flag                   *option
	start, valueStart, end int
	value                  string
	hasValue               bool
	// wrapped means that quotes enclose flag and value together, as OpenCode passes them on.
	wrapped bool
	// unclosed means that the value opens a quote and never closes it.
	unclosed bool
}

// mayRunOn reports whether the words after this flag could be the rest of its value.
func (u flagUse) mayRunOn(text string) bool {
	return u.hasValue && !u.wrapped && u.flag.takesWords() && closersOf(firstRune(text[u.valueStart:])) == ""
}

// dashedName returns the name in "--name", and where it ends. A long dash stands for two hyphens.
func dashedName(text string) (name string, end int) {
	rest := strings.TrimLeft(text, "-‐‑‒–—―−")
	dashes := text[:len(text)-len(rest)]
	if len(dashes) < 2 || utf8.RuneCountInString(dashes) > 2 {
		return "", 0
	}
	inName := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	after := strings.TrimLeftFunc(rest, inName)
	return rest[:len(rest)-len(after)], len(text) - len(after)
}

// flagAt reads the flag that starts at an offset, if it is ours.
func flagAt(text string, at int) (flagUse, bool) {
	if opener, size := utf8.DecodeRuneInString(text[at:]); closersOf(opener) != "" {
		name, end := dashedName(text[at+size:])
		if lookup(name) == nil || !strings.HasPrefix(text[at+size+end:], "=") {
			return flagUse{}, false
		}
		word, length, ok := shellWord(text[at:])
		u := flagUse{flag: lookup(name), start: at, end: at + length, hasValue: true, wrapped: true, unclosed: !ok}
		_, u.value, _ = strings.Cut(word, "=")
		return u, true
	}
	name, end := dashedName(text[at:])
	u := flagUse{flag: lookup(name), start: at, end: at + end}
	switch {
	case u.flag == nil:
		return flagUse{}, false
	case strings.HasPrefix(text[u.end:], "="):
		u.valueStart = u.end + 1
	case !atBreak(text[u.end:]):
		return flagUse{}, false
	default:
		u.valueStart = skipSpace(text, u.end)
		next, _ := dashedName(text[u.valueStart:])
		if u.flag.value == "" || u.valueStart == len(text) || lookup(next) != nil {
			return u, true
		}
	}
	value, length, ok := shellWord(text[u.valueStart:])
	u.value, u.hasValue, u.unclosed = value, true, !ok
	u.end = u.valueStart + length
	return u, true
}

// runAt reads an unbroken run of our flags, and returns where the next word starts.
func runAt(text string, at int) (run []flagUse, next int) {
	for {
		u, ok := flagAt(text, at)
		if !ok {
			return run, at
		}
		run = append(run, u)
		at = skipSpace(text, u.end)
	}
}

// layout is typed text taken apart: flags, the task, flags.
type layout struct {
	text               string
	leading, trailing  []flagUse
	taskStart, taskEnd int
	// strays are runs of our flags inside the task.
	strays [][]flagUse
	// suspect is the first word in the task that looks like an attempt at a flag, and meant our name for it.
	suspect, meant string
}

func (l *layout) task() string { return strings.TrimSpace(l.text[l.taskStart:l.taskEnd]) }

func takeApart(text string) *layout {
	l := &layout{text: text, taskEnd: len(text)}
	l.leading, l.taskStart = runAt(text, 0)
	// Remembering the marks that never close keeps the scan linear.
	var unclosed []rune
	for at := l.taskStart; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsSpace(r) && (at == 0 || unicode.IsSpace(lastRune(text[:at]))) {
			if run, next := runAt(text, at); len(run) > 0 {
				if next == len(text) {
					l.trailing, l.taskEnd = run, at
				} else if slices.ContainsFunc(run, func(u flagUse) bool { return !u.wrapped }) {
					l.strays = append(l.strays, run)
				}
				at = next
				continue
			}
			if l.suspect == "" {
				l.inspect(at)
			}
		}
		if (r == '`' || closersOf(r) != "") && mayOpen(text[:at]) && !slices.Contains(unclosed, r) {
			if length := quotation(text[at:]); length > 0 {
				size = length
			} else {
				unclosed = append(unclosed, r)
			}
		}
		at += size
	}
	return l
}

// inspect notes the word at an offset if it is more likely a slip than a part of the task.
func (l *layout) inspect(at int) {
	rest := l.text[at:]
	name, end := dashedName(rest)
	if name == "" && strings.HasPrefix(rest, "-") {
		// One hyphen is how other programs spell flags, so only our longer names are suspect.
		name, end = dashedName("-" + rest[:min(len(rest), 40)])
		if strings.Contains(name, "-") && lookup(name) != nil {
			l.suspect, l.meant = rest[:end-1], name
		}
		return
	}
	if name == "" {
		return
	}
	placed := at == l.taskStart || endsTask(l.text, at+end)
	if meant := misspelt(name, placed); meant != "" {
		l.suspect, l.meant = rest[:end], meant
	} else if placed && l.followsQuotedTask(at) {
		l.suspect = rest[:end]
	}
}

func (l *layout) followsQuotedTask(at int) bool {
	before := strings.TrimSpace(l.text[l.taskStart:at])
	if !strings.ContainsRune(`"'”’“`, lastRune(before)) {
		return false
	}
	_, quoted := unquoteTask(before)
	return quoted
}

// endsTask reports whether no more than one value comes between an offset and the next flag or the end.
func endsTask(text string, at int) bool {
	at = skipSpace(text, at)
	if name, _ := dashedName(text[at:]); name != "" {
		return true
	}
	_, length, _ := shellWord(text[at:min(len(text), at+1024)])
	at = skipSpace(text, at+length)
	name, _ := dashedName(text[at:])
	return at == len(text) || name != ""
}

// misspelt returns the flag of ours that name was probably meant to be. placed says that it stands
// where a flag could, which makes a looser likeness enough.
func misspelt(name string, placed bool) string {
	switch name {
	// Common flags of other programs, which happen to resemble ours.
	case "prod", "project", "protocol", "stats", "state", "states", "static", "files", "filter", "fill", "find",
		"fix", "result", "rescue", "replica", "target", "min", "minify", "minimal", "minimum", "store", "scope",
		"stop", "plain", "play", "query", "quiet", "unit", "util", "roll",
		"max-size", "max-line", "max-lines", "max-items", "max-count":
		return ""
	}
	if meant := synonym(name); meant != "" && placed {
		return meant
	}
	var names []string
	for _, f := range loopOptions() {
		if rune(f.name[0]) == unicode.ToLower(firstRune(name)) {
			names = append(names, f.name)
		}
	}
	meant := text.Closest(name, names)
	if !placed && len(meant) > len(name)+2 {
		return ""
	}
	return meant
}
