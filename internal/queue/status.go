package queue

import (
	"cmp"
	"strings"
)

// cutStatus takes a status off a title: a sign such as ✅, or a word that is set apart, as in "Lid (done)".
func cutStatus(title string) (string, state) {
	found := unknown
	rest := strings.TrimSpace(strings.Map(func(r rune) rune {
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
	bare := strings.NewReplacer("**", "", "`", "").Replace(rest)
	if mark, after, closed := strings.Cut(strings.TrimPrefix(bare, "["), "]"); closed && bare[0] == '[' {
		if s := cmp.Or(stateOfPhrase(mark), boxState(mark)); s != unknown && !strings.HasPrefix(after, "(") {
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
	if !found || !among(" status state 状态 estado ", fold(label)) {
		return unknown, false
	}
	rest, s := cutStatus(value)
	words := strings.Fields(strings.NewReplacer("(", " ", ",", " ").Replace(plain(rest)))
	for _, length := range []int{2, 1} {
		if said := stateOf(strings.Join(words[:min(length, len(words))], " ")); said != unknown {
			return said, true
		}
	}
	return s, true
}
