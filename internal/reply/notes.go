package reply

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Limits in bytes on what is kept of the agent's words.
const (
	longestNote = 400
	longestID   = 1024
)

// clip returns text as one printable line of at most limit bytes.
func clip(words string, limit int) string {
	words = strings.TrimSpace(words)
	cut := len(words) > 4*limit
	words = text.OneLine(words[:min(len(words), 4*limit)], 0)
	if !cut && len(words) <= limit {
		return words
	}
	return strings.ToValidUTF8(words[:min(len(words), limit-len("…"))], "") + "…"
}

// readNotes fills in the summary, and the fields that the agent labels. The last line for a field wins.
func readNotes(prose string, reply *loop.Reply) {
	var opening, gap string
	// A label with nothing after it is a heading for the next line.
	var awaited *string
	for source := range markdownLines(prose) {
		line := withoutBullet(strings.Trim(source.Whole, blank))
		if source.Kind != text.Prose || !hasWords(line) || line[0] == '>' {
			continue
		}
		label, value := noteLabel(line)
		var field *string
		switch label {
		case "summary":
			field = &reply.Summary
		case "hypothesis", "new hypothesis":
			field = &reply.Hypothesis
		case "evidence", "new evidence":
			field = &reply.NewEvidence
		case "next", "next action", "next step", "next steps", "gap and next action":
			field = &reply.NextAction
		case "gap", "gaps", "remaining gap":
			field = &gap
		default:
			field, value = awaited, line
			if len(opening) <= 2*longestNote {
				opening += strings.TrimLeft(line[:min(len(line), 4*longestNote)], "# ") + " "
			}
		}
		awaited = nil
		if value == "" {
			awaited = field
		} else if field != nil {
			*field = value
		}
	}
	reply.Summary = cmp.Or(reply.Summary, opening)
	reply.NextAction = cmp.Or(reply.NextAction, gap)
	for _, field := range []*string{&reply.Summary, &reply.Hypothesis, &reply.NewEvidence, &reply.NextAction} {
		*field = clip(*field, longestNote)
	}
}

// noteLabel reads "**Label:** value" or "## Label", and returns the label in lower case. Unlike a criteria file,
// a reply is mostly sentences, so a colon far into a line makes no label.
func noteLabel(line string) (label, value string) {
	const longestLabel = 32
	end := strings.IndexByte(line[:min(len(line), longestLabel)], ':')
	switch {
	case end >= 0:
		label, value = line[:end], line[end+1:]
		if strings.Count(label, "**") == 1 {
			value = strings.TrimPrefix(value, "**")
		}
	case len(line) <= longestLabel && startsWithAny(line, "#*"):
		label = line
	}
	return strings.ToLower(strings.Trim(label, "#*_ ")), strings.Trim(value, blank)
}

// fingerprint is an FNV-1a hash of the words. It ignores case, punctuation, and the number in "pass 3",
// which changes when nothing else does.
func fingerprint(text string) string {
	const offset, prime = 14695981039346656037, 1099511628211
	if strings.TrimSpace(text) == "" {
		return ""
	}
	hash, counter := uint64(offset), false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordRune(r) }) {
		if counter && word[0] >= '0' && word[0] <= '9' {
			counter = false
			continue
		}
		counter = strings.EqualFold(word, "pass") || strings.EqualFold(word, "iteration") ||
			strings.EqualFold(word, "attempt")
		for _, r := range word {
			hash = (hash ^ uint64(unicode.ToLower(r))) * prime
		}
		hash *= prime
	}
	return strconv.FormatUint(hash, 16)
}
