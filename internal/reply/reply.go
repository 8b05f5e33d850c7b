// Package reply reads what the agent's last message declares: the promise, <blocked> and <done> tags,
// a checklist and a summary. It tells a declaration from a mention, and in doubt does not count a promise,
// since a wrong "no" costs one pass and a wrong "yes" ends the loop on unfinished work.
package reply

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ralph-loop/internal/loop"
)

const noReason = "no reason given"

// longestCommit keeps a message within what every system takes as an argument.
const longestCommit = 6000

// Read returns what message declares, in time linear in its length.
func Read(message string, terms loop.Terms) loop.Reply {
	spoken := withoutAsides(unescapeTags(strings.TrimPrefix(message, "\ufeff")))
	prose, tags := extractTags(spoken)

	reply := loop.Reply{Fingerprint: fingerprint(spoken)}
	if promise := normalize(terms.Promise); promise != "" {
		reply.Promised, reply.NearMiss = readPromise(prose, tags, promise)
	}
	for _, t := range tags {
		switch {
		case t.name == blockedTag && t.in(prose).declaresBlock():
			reply.Blocked = appendNew(reply.Blocked, blockedReason(t.content, prose))
		case t.name == changedTag && t.closed && !t.isPlaceholder() && t.content != "":
			reply.CheckChanged = clip(t.content, longestNote)
		case t.name == commitTag && !t.isPlaceholder() && t.content != "":
			reply.Commit = strings.ToValidUTF8(t.content[:min(len(t.content), longestCommit)], "")
		case t.name == doneTag && t.closed && t.content != "" && t.in(prose).declaresDone():
			reply.Done = appendNew(reply.Done, clip(t.content, longestID))
		}
	}
	readNotes(prose, &reply)
	if terms.Criteria != nil {
		reply.Ticks = readTicks(prose, terms.Criteria.List)
		reply.Labels = countLabels(prose, terms.Criteria.Levels)
	}
	return reply
}

// blockedReason gives a tag that is empty, or has only an id, the reply's last words.
func blockedReason(content, prose string) string {
	if !strings.ContainsAny(content, blank) {
		content = strings.TrimSuffix(content, ":") + ": " + lastWords(prose)
	}
	return cmp.Or(clip(strings.Trim(content, ": "), longestNote), noReason)
}

// lastWords are the last paragraph, and as many of those before it as fit in a note.
func lastWords(prose string) (words string) {
	prose = strings.ReplaceAll(prose[max(len(prose)-4*longestNote, 0):], hole, "")
	for _, paragraph := range slices.Backward(strings.Split(strings.ToValidUTF8(prose, ""), "\n\n")) {
		if words != "" && len(paragraph+words) > longestNote*3/4 {
			break
		}
		words = strings.TrimSpace(paragraph + " " + words)
	}
	return words
}

// normalize returns the form in which promises are compared: Unicode NFC, with white space collapsed.
func normalize(promise string) string {
	return strings.Join(strings.Fields(norm.NFC.String(promise)), " ")
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// readPromise lets the last use of the promise decide, so that the agent can take it back.
func readPromise(prose string, tags []tag, promise string) (promised, nearMiss bool) {
	withdrawn := false
	for _, t := range slices.Backward(tags) {
		switch {
		case t.name == blockedTag && t.isPlaceholder():
			// Our prompt has both tags, so what comes before this one is likely an echo of it.
			withdrawn = true
		case t.name != promiseTag:
		case t.closed && t.exact && says(t.content, promise):
			promised = !withdrawn && t.in(prose).declaresPromise()
			return promised, !promised
		case wordsOf(clip(t.content, longestNote)).has(negators):
			withdrawn = true
		case t.closed && t.in(prose).endsMessage() || resembles(t.content, promise):
			nearMiss = true
		}
	}
	return false, nearMiss || resembles(lastLine(prose), promise)
}

func says(content, promise string) bool {
	if len(content) > len(promise)+window*8 {
		return false
	}
	return normalize(content) == promise || normalize(unescapeEntities(content)) == promise
}

// resembles reports whether text is the promise but for case, punctuation and the word "promise".
func resembles(text, promise string) bool {
	if len(text) > len(promise)+window {
		return false
	}
	bare := func(text string) words {
		return slices.DeleteFunc(wordsOf(normalize(text)), func(word string) bool { return word == promiseTag })
	}
	want := bare(promise)
	return len(want) > 0 && slices.Equal(bare(text), want)
}

func lastLine(text string) string {
	text = strings.TrimRight(text, blank+"`")
	return text[strings.LastIndexByte(text, '\n')+1:]
}
