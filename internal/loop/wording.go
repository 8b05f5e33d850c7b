package loop

import (
	"slices"
	"strings"
	"unicode"
)

// wording is the words of a title that carry its meaning, cut down to their stems.
type wording []string

const (
	// minorWords come and go as a line is reworded, and so do the verbs that only say "do it".
	minorWords   = " a an the to of in on for and or with as at by from is are be it its this that via into when "
	doingWords   = " add implement creat build built writ wrot mak mad set up setup done "
	undoingWords = " remov delet drop skip disabl revert not no "
)

func wordingOf(title string) (w wording) {
	var word []rune
	end := func() {
		if stem := stemOf(string(word)); stem != "" && !isAmong(minorWords, string(word)) {
			w = append(w, stem)
		}
		word = word[:0]
	}
	// A title that was cut short may end in half a word.
	if kept, cut := strings.CutSuffix(title, "…"); cut {
		title = strings.TrimRightFunc(kept, func(r rune) bool { return r < unicode.MaxASCII && unicode.IsLetter(r) })
	}
	for _, r := range strings.ToLower(title) {
		// Chinese and Japanese have no spaces, so each sign is a word.
		alone := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if alone || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			end()
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			word = append(word, r)
		}
		if alone {
			end()
		}
	}
	end()
	return w
}

// stemOf makes "fit", "fits", "fitted" and "fitting" the same.
func stemOf(word string) string {
	for _, ending := range []string{"ing", "ied", "ies", "ed", "es", "s", "e", "y"} {
		if stem, found := strings.CutSuffix(word, ending); found && len(stem) >= 3 {
			word = stem
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && 'a' <= word[n-1] && word[n-1] <= 'z' {
		return word[:n-1]
	}
	return word
}

// likeness is 0 if a later wording is different work, and otherwise higher the closer it is. Notes may be added
// freely, and a few words dropped or changed, but one thing may not simply stand in for another.
func (w wording) likeness(later wording) float64 {
	missing := Without(w, later)
	lost := slices.DeleteFunc(slices.Clone(missing), func(word string) bool { return isAmong(doingWords, word) })
	kept, needed := len(w)-len(missing), 2*len(lost)
	if kept == 0 {
		return 0
	}
	onlyTheVerb := len(w) == 1 && len(later) > 1 && isAmong(doingWords, w[0])
	reversed := isAmong(undoingWords, later[0]) && !slices.Contains(w, later[0]) && len(missing) > 0
	if onlyTheVerb || reversed {
		return 0
	}
	if len(lost) > 0 && lost[0] == w[0] {
		// The first word says what is to be done.
		needed *= 2
	}
	if kept < needed || len(lost) > 0 && w.isSwapped(later, lost[0]) {
		return 0
	}
	return float64(kept)/float64(len(w)) + 1/float64(100*(1+len(Without(later, w))))
}

// isSwapped reports whether a word of a short title gave its place to another, as in "Test the parser" and
// "Test the lexer (done)".
func (w wording) isSwapped(later wording, lost string) bool {
	const longTitle = 8
	at := slices.Index(w, lost)
	return len(w) < longTitle && at < len(later) && !slices.Contains(w, later[at]) &&
		slices.Equal(w[min(at, 1):at], later[min(at, 1):at])
}

func isAmong(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// headOf returns a title's wording without the remark that ends it, in brackets or after a dash or a colon.
// Agents replace that with what they found. A remark of a word or two is more likely what the task is about.
func headOf(title string) wording {
	const fewestWords = 3
	for _, opener := range []string{" (", " - ", " — ", " – ", ": "} {
		before, remark, _ := strings.Cut(title, opener)
		head := wordingOf(before)
		if len(wordingOf(remark)) >= fewestWords && (len(head) > fewestWords || len(head) > 1 && opener == " (") {
			return head
		}
	}
	return nil
}
