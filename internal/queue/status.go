package queue

import (
	"cmp"
	"strings"

	"ralph-loop/internal/text"
)

// cutSigns takes the signs of a status, such as ✅, out of a title.
func cutSigns(title string) (rest string, found state) {
	rest = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("✅✔✓☑", r):
			found = done
		case strings.ContainsRune("⏳🔄🚧⬜🔲❌☐", r):
			found = open
		case r != '\uFE0F':
			return r
		}
		return -1
	}, title))
	return rest, found
}

// cutStatus takes a status off a title: a sign, or a word that is set apart, as in "Lid (done)".
func cutStatus(title string) (string, state) {
	rest, found := cutSigns(title)
	bare := strings.NewReplacer("**", "", "`", "").Replace(rest)
	if mark, after, closed := strings.Cut(strings.TrimPrefix(bare, "["), "]"); closed && bare[0] == '[' {
		if s := cmp.Or(stateOfPhrase(mark), boxState(mark)); s != unknown && mark != "P" &&
			!strings.HasPrefix(after, "(") {
			return strings.TrimSpace(after), s
		}
	}
	for _, opener := range []string{"[", "(", " - ", "—", "–", ": ", " "} {
		at := strings.LastIndex(bare, opener)
		if at <= 0 {
			continue
		}
		phrase := strings.Trim(bare[at+len(opener):], " _*]).")
		// After a mere space, only capitals or a sign set a word apart.
		setApart := opener != " " && opener != ": " || phrase == strings.ToUpper(phrase) || found != unknown
		if s := stateOfPhrase(phrase); s != unknown && setApart && !strings.HasSuffix(bare[:at], "NOT") {
			return strings.TrimRight(bare[:at], " _*-"), s
		}
	}
	if found == unknown && isStruck(rest) {
		found = done
	}
	return rest, found
}

func isStruck(title string) bool {
	return len(title) > 4 && strings.HasPrefix(title, "~~") && strings.HasSuffix(title, "~~")
}

// stateOfPhrase reads "Done" and "Completed 2026-01-02". It leaves out the words that are as likely part of a title.
func stateOfPhrase(phrase string) state {
	const common = " true false yes no new pass passes passing success error fail failing testing review running " +
		"active open ready fixed verified skip "
	words := strings.TrimRight(phrase, digits+" -/:,.")
	if among(common, fold(words)) {
		return unknown
	}
	return stateOf(words)
}

// statusLine reads a line such as "**Status:** ✅ Complete (2 May)", and reports whether it is one.
func statusLine(line string) (state, bool) {
	label, value, found := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
	if !found || !among(statusColumns, fold(label)) {
		return unknown, false
	}
	value = strings.TrimSpace(strings.NewReplacer("*", "", "`", "").Replace(value))
	if _, s := readStatus(value); value != "" {
		return s, true
	}
	return unknown, true
}

// remark is where a status gives way to a note or a date.
var remark = text.Pattern(`.(\s*[(\[,;—–<（]|\s+[-\d]|[.:]\s| on )`)

// readStatus reads a value such as "✅ Done (2 May)", and returns the part of it that is the mark.
func readStatus(value string) (mark string, said state) {
	if mark = value; meansNothing(value) {
		return mark, open
	}
	if at := remark().FindStringSubmatchIndex(value); at != nil {
		mark = value[:at[2]]
	}
	words, sign := cutSigns(mark)
	if inner, _, isBox := text.CutBox(words); isBox && boxState(inner) != unknown {
		return mark, boxState(inner)
	}
	switch said = stateOf(strings.Replace(words, "cc:", "", 1)); {
	case fold(words) == "":
		return mark, sign
	case sign != unknown && (sign == done) != (said == done), strings.Count(mark, "**")%2 == 1:
		return mark, unknown
	}
	return mark, said
}
