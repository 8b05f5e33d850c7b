package loop

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// claims lists the items that a pass says it finished: by a new mark in the source, or by <done>.
func (w Work) claims(board Board, reply Reply, inHand string) []*Entry {
	records, reported := w.Places(), map[string]bool{}
	for _, id := range reply.Done {
		reported[w.keyNamed(board, plainID(id), inHand)] = true
	}
	var claimed []*Entry
	for i := range board {
		entry := &board[i]
		record, known := records[entry.Key]
		judged := entry.Standing == Done && known && w.Items[record].Done
		if !entry.Vanished && !judged && (entry.Standing == Done || reported[entry.Key]) {
			claimed = append(claimed, entry)
		}
	}
	return claimed
}

// keyNamed returns the key of the one item that the agent means by a name, or "". A pass that moves or renumbers
// items changes their names, so a name that has changed hands can only mean the item in hand.
func (w Work) keyNamed(board Board, name, inHand string) string {
	var before, now []string
	// "#2" is the second item, unless an item is called that.
	for _, byPlace := range []bool{false, true} {
		is := func(id, alias string) bool { return !byPlace && plainID(id) == name || byPlace && alias == "#"+name }
		if len(before)+len(now) > 0 {
			break
		}
		for _, record := range w.Items {
			if is(cmp.Or(record.ID, record.Key), record.Alias) {
				before = append(before, record.Key)
			}
		}
		for _, entry := range board {
			if is(entry.ID, entry.Alias) && !entry.Vanished {
				now = append(now, entry.Key)
			}
		}
	}
	if slices.Contains(before, inHand) || slices.Contains(now, inHand) {
		return inHand
	}
	records := w.Places()
	for _, key := range now {
		i, known := records[key]
		// One report covers one item, even where ids repeat.
		if (len(before) == 0 || slices.Contains(before, key)) && (!known || !w.Items[i].Done) {
			return key
		}
	}
	return ""
}

// rename notes what the items are called in the prompt that comes next.
func (w *Work) rename(queue Queue) {
	records := w.Places()
	w.Items = slices.Clone(w.Items)
	for _, item := range queue.Items {
		if i, known := records[item.Key]; known {
			named := newRecord(item)
			w.Items[i].ID, w.Items[i].Alias = named.ID, named.Alias
		}
	}
}

// isNamedIn reports whether a text names an entry, as keyNamed would read it.
func (record ItemState) isNamedIn(text string, entry Entry, inHand bool) bool {
	before := mentionsID(text, cmp.Or(record.ID, record.Key)) || mentionsID(text, record.Alias)
	now := mentionsID(text, entry.ID) || mentionsID(text, entry.Alias)
	return before && now || inHand && (before || now)
}

func plainID(id string) string { return strings.TrimPrefix(strings.TrimSpace(id), "#") }

// mentionsID reports whether text has id as a word. A bare number counts only at the start, or any
// "2 tests fail" would name an item.
func mentionsID(text, id string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	for from := 0; id != ""; {
		at := strings.Index(text[from:], id)
		if at < 0 {
			break
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[at+len(id):], "."))
		if !inWord(before) && !inWord(after) && (at == 0 || strings.Trim(id, "0123456789") != "") {
			return true
		}
		from = at + 1
	}
	return false
}
