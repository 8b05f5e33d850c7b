package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"ralph-loop/internal/text"

	"golang.org/x/text/unicode/norm"

	"ralph-loop/internal/loop"
)

const (
	ticks   = "✅✓✔☑🟢"
	crosses = "❌✗✘✖❎☐⬜🔴🟡⚠⏳⛔🚫❓"
	// dividers part a name from its state, and a state from its note.
	dividers   = ":|—–-(,;.=→"
	decoration = " \t*_`#\ufe0f"
)

// readTicks returns the agent's word on each criterion that has a checklist line, in the criteria's order.
func readTicks(prose string, criteria []loop.Criterion) []loop.Tick {
	names := make([]string, len(criteria))
	for i, criterion := range criteria {
		names[i] = strings.Map(foldRune, norm.NFC.String(criterion.Name))
	}
	found := make([]loop.Tick, len(criteria))
	for line := range strings.Lines(prose) {
		line = strings.Trim(line[:min(len(line), 4*longestNote)], blank)
		if line == "" || line[0] == '>' {
			continue
		}
		state, rest := cutState(withoutRowNumber(withoutBullet(norm.NFC.String(line))))
		best := -1
		var after string
		for i, name := range names {
			if tail, ok := cutName(rest, name); ok && (best < 0 || len(name) > len(names[best])) {
				best, after = i, tail
			}
		}
		if best < 0 {
			continue
		}
		after = strings.TrimLeft(after, decoration)
		named := after == "" || startsWithAny(after, dividers+ticks+crosses)
		stated, note := stateIn(after, named)
		state = max(state, stated)
		// "[x] tests for the parser" may be about something else, so it does not overrule a line that is not.
		if state == neutral || state == good && !named && found[best].Criterion != "" && stated == neutral {
			continue
		}
		found[best] = loop.Tick{Criterion: criteria[best].Name, Met: state == good, Note: note}
	}
	var list []loop.Tick
	for _, tick := range found {
		if tick.Criterion != "" {
			tick.Note = clip(strings.Trim(tick.Note, decoration+":|—–-,;"), longestNote)
			list = append(list, tick)
		}
	}
	return list
}

func foldRune(r rune) rune {
	if !isWordRune(r) || r == '\ufe0f' {
		return -1
	}
	return unicode.ToLower(r)
}

// withoutRowNumber strips the start of a table row, with its number if it has one.
func withoutRowNumber(line string) string {
	row, ok := strings.CutPrefix(line, "|")
	if cell, rest, _ := strings.Cut(row, "|"); ok && strings.Trim(cell, " 0123456789") == "" {
		return rest
	}
	return row
}

// cutName strips a folded name from the start of text, if text has it there as whole words.
func cutName(text, name string) (rest string, ok bool) {
	for i, r := range text {
		if name == "" {
			return text[i:], i > 0 && foldRune(r) < 0
		}
		r = foldRune(r)
		if r >= 0 {
			name, ok = strings.CutPrefix(name, string(r))
			if !ok {
				return "", false
			}
		}
	}
	return "", name == ""
}

// cutState strips a box, an emoji or a word such as PASS from the start of line.
func cutState(line string) (state mood, rest string) {
	line = strings.TrimLeft(line, decoration)
	first, size := utf8.DecodeRuneInString(line)
	switch {
	case strings.ContainsRune(ticks, first):
		return good, line[size:]
	case strings.ContainsRune(crosses, first):
		return bad, line[size:]
	case first == '[':
		box, rest, closed := text.CutBox(line)
		box = strings.Trim(box, decoration)
		if closed && utf8.RuneCountInString(box) <= 1 {
			return goodIf(box == "x" || box == "X" || startsWithAny(box, ticks)), rest
		}
		if state := stateWord(box); closed && state != neutral {
			return state, rest
		}
	}
	// In lower case the word must stand by itself, or "passing through" would be a tick.
	end := strings.IndexAny(line+":", dividers)
	if state := stateWord(line[:end]); state != neutral {
		return state, line[end:]
	}
	if word, rest, _ := strings.Cut(line, " "); word == strings.ToUpper(word) && stateWord(word) != neutral {
		return stateWord(word), rest
	}
	return neutral, line
}

func stateWord(word string) mood {
	switch strings.ToLower(strings.Trim(word, decoration+ticks+")")) {
	case "pass", "passed", "passes", "passing", "met", "yes", "ok", "done", "satisfied":
		return good
	case "fail", "failed", "fails", "failing", "unmet", "not met", "not yet", "not run", "not done",
		"not", "no", "partial", "partly", "pending", "blocked", "unavailable", "unknown", "skipped", "todo":
		return bad
	}
	return neutral
}

// stateIn looks for a state after a name: straight after it, in a table's cell, or ending the line.
// A failure anywhere outweighs a tick.
func stateIn(text string, named bool) (state mood, note string) {
	note = strings.TrimLeft(text, decoration+":|—–-=→.")
	if word, _, _ := strings.Cut(note, " "); named || word == strings.ToUpper(word) {
		state, note = cutState(note)
	}
	cells := strings.Split(strings.TrimRight(note, decoration+"|.)"), "|")
	for _, cell := range cells[1:] {
		stated, _ := cutState(cell)
		state = max(state, stated)
	}
	if fields := strings.Fields(cells[len(cells)-1]); len(fields) > 0 {
		last := strings.TrimLeft(fields[len(fields)-1], "(")
		if stated, _ := cutState(last); last == strings.ToUpper(last) && stated != neutral {
			denied := wordsOf(cells[len(cells)-1]).last(3).has(" not ")
			state = max(state, goodIf(stated == good && !denied))
		}
	}
	return state, note
}
