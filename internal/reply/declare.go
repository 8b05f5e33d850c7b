package reply

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	separators = ":,;—–-→(…"
	// emphasis is what may stand between a tag and its sentence without changing either.
	emphasis = blank + "`*_"

	retractions = "scratch that|spoke too soon|too early|premature|prematurely|take that back|take it back|i retract|" +
		"retracted|just kidding|ignore that|ignore the above|disregard|that was a mistake|that was wrong|not true|" +
		"is false|would be false|a lie|wait no|actually no|no wait|an example|is what i|is the line|is the tag|" +
		"that is what i will|not yet"
	unfinished = "not done|not finished|not complete|is incomplete|is unfinished|still working on"
	admissions = unfinished + "|still fail|still fails|still failing|still broken|still red|still need|still needs|" +
		"still have to|still to do|not ready|not there|work remains|more work|next i will|now i will|" +
		"i will now start|starting now|starting on|let me start|let me continue|next is|am working on|" +
		"i'm working on|in progress"
)

// declaresPromise accepts a tag that stands apart, or that closes a statement that the work is done.
func (s surroundings) declaresPromise() bool {
	if s.isOnlyMentioned() || s.isAlone() && saysUnfinished(s.above) {
		return false
	}
	if s.endsMessage() && !isListItem(s.before) {
		return true
	}
	if s.isAlone() && s.continuesAbove() && !s.opensReport() {
		return false
	}
	previous, lead := cutLastSentence(withoutBullet(strings.TrimLeft(s.before, " \t")))
	if wordsOf(previous).hasPhrase(admissions) || pointsAhead(previous) || s.isTakenBack() {
		return false
	}
	if !hasWords(lead) {
		// In a list, a bare tag is one more thing to do.
		return (hasWords(previous) || !isListItem(s.before)) && s.restOfSentenceAgrees()
	}
	return !talksAbout(lead) && s.closesStatement(lead) && s.restOfSentenceAgrees()
}

// continuesAbove reports whether a tag in mid-message hangs from a heading or an open sentence that
// announces no success. Such a tag is usually on display.
func (s surroundings) continuesAbove() bool {
	_, open := cutLastSentence(strings.TrimRight(s.above, emphasis))
	w := wordsOf(open)
	if len(w) == 0 || isListItem(s.above) && !leadsOn(s.above) {
		return false
	}
	supposes := w.first(1).has(" if when once until ")
	return supposes || w.last(1).has(linkers) || moodOf(open) != good && !w.last(1).has(closers)
}

// opensReport reports whether the line above only hands over to the tag, and the lines on either side claim success.
func (s surroundings) opensReport() bool {
	line := strings.TrimRight(s.above, emphasis)
	_, open := cutLastSentence(line)
	lead := cmp.Or(strings.TrimSuffix(line, open), lastLine(strings.TrimRight(s.earlier, blank+"-=")))
	switch {
	case leadsOn(lead), wordsOf(lead).has(quoting), castsDoubt(lead), castsDoubt(s.sequel()),
		showsOpenWork(s.earlier + s.below):
		return false
	case isTickedNote(line) || handsOverInChinese(open):
		return true
	}
	claimedBefore, claimedAfter := moodOf(lead) == good || strings.Contains(lead, "[x]"), moodOf(s.sequel()) == good
	w := wordsOf(open)
	switch {
	case slices.Equal(w, words{"completion"}):
		// Prompts have a section called that, which agents repeat.
		return false
	case handsOver(open):
		return claimedBefore || claimedAfter
	}
	// Any other lead-in needs the end of the work on both sides of it.
	isSummary := claimedAfter || wordsOf(s.sequel()).first(2).has(reports)
	return claimedBefore && isSummary && !castsDoubt(open) && !w.has(quoting) && !w.last(1).has(linkers)
}

// castsDoubt reports whether any sentence is a plan, a condition, a denial, a complaint or a count like "3 of 7".
func castsDoubt(text string) bool {
	for text != "" {
		var sentence string
		sentence, text, _ = cutSentence(text)
		w := wordsOf(sentence)
		of := slices.Index(w, "of")
		isPartial := of > 0 && isNumber(w[of-1]) && !slices.Contains(w[of:].first(3), w[of-1])
		if isPartial || w.has(conditions+intentions+denials) || moodOf(sentence) == bad {
			return true
		}
	}
	return false
}

func showsOpenWork(text string) bool {
	return strings.Contains(text, "[ ]") || strings.Contains(text, "❌")
}

const reports vocabulary = " summary completion report outcome "

// handsOver accepts "## Summary" and "Let me signal completion:". They say so little that one claim of success will do.
func handsOver(line string) bool {
	const fillers = reports + "let let's me i will now give provide signal signaling signalling a the final "
	w := wordsOf(line)
	isOther := func(word string) bool { return !fillers.has(word) }
	return slices.Equal(w, words{"promise"}) || w.last(1).has(reports) && !slices.ContainsFunc(w, isOther)
}

// handsOverInChinese accepts "... have passed, so as agreed I output:", which has no spaces to find words by.
func handsOverInChinese(line string) bool {
	claim, rest, _ := strings.Cut(strings.ReplaceAll(strings.TrimRight(line, ":："), "已经", "已"), "，")
	claimed := strings.HasSuffix(claim, "已通过") || strings.HasSuffix(claim, "已完成")
	return claimed && strings.ContainsAny(claim, "全均都") && !strings.ContainsAny(claim, "不未没若如当等") &&
		vocabulary(" 输出 现在输出 按约定输出 按要求输出 任务完成 ").has(rest)
}

// isTickedNote accepts "✅ Notes - saved", which needs no full stop to be complete.
func isTickedNote(line string) bool {
	note, isTicked := strings.CutPrefix(line, "✅")
	hasDetail := strings.Contains(note, " - ") || strings.ContainsAny(note, ":—–")
	return isTicked && hasDetail && !leadsOn(note) && !talksAbout(note) && !wordsOf(note).last(1).has(determiners)
}

// saysUnfinished reports whether a line states that the work is not done, as opposed to asking or recalling it.
func saysUnfinished(line string) bool {
	for line != "" {
		var sentence string
		sentence, line, _ = cutSentence(line)
		w := slices.DeleteFunc(wordsOf(sentence), vocabulary(" yet fully quite ").has)
		if w.hasPhrase(unfinished) && !w.has(" was were had ") && !strings.HasSuffix(sentence, "?") {
			return true
		}
	}
	return false
}

// declaresDone is looser than the promise, because other items may well be unfinished.
func (s surroundings) declaresDone() bool {
	if s.isOnlyMentioned() {
		return false
	}
	_, lead := cutLastSentence(s.before)
	sequel, _, _ := cutSentence(s.after)
	qualified := !s.startsNewSentence() && wordsOf(sequel).first(3).has(conditions+negators)
	if hasWords(lead) && talksAbout(lead) || s.isSubject() || qualified {
		return false
	}
	next, _, _ := cutSentence(strings.TrimLeft(s.after+s.below, emphasis+"."))
	return !wordsOf(next).first(4).hasPhrase(retractions)
}

// declaresBlock leans the other way: a missed block could let a promise beside it through, and
// negative words are what a real one comes with.
func (s surroundings) declaresBlock() bool {
	if s.isQuoted() || s.isAsked() || !s.closed && (!s.isAlone() || s.content == "") {
		return false
	}
	if (s.isPlaceholder() || s.content == "") && !s.endsMessage() {
		return false
	}
	previous, lead := cutLastSentence(s.before)
	if !hasWords(lead) && !hasWords(previous) && leadsOn(s.above) {
		_, lead = cutLastSentence(s.above)
	}
	sequel := wordsOf(s.after).first(1)
	qualified := !s.startsNewSentence() && sequel.has(" if when whenever unless only ")
	return !supposesBlock(lead) && !s.isSubject() && !qualified
}

func supposesBlock(lead string) bool {
	all, clauses := wordsOf(lead), clausesOf(lead)
	if len(clauses) == 0 {
		return false
	}
	clause := clauses[len(clauses)-1]
	const suppositions vocabulary = " if when whenever should otherwise "
	spoken := clause.last(3).has(speech)
	switch {
	case all.first(1).has(suppositions) && (spoken || all.has(" will would stuck ")):
		return true
	case clause.last(1).has(" the a an or not like for "),
		clause.last(3).has(" says example e.g contains format syntax docs readme instructions "):
		return true
	}
	hedged := clause.has(" would could might may can not never no instructions prompt told asked ")
	return spoken && (all.has(suppositions) || hedged)
}

func (s surroundings) isOnlyMentioned() bool {
	isUnticked := strings.Contains(s.before, "[ ]")
	return isUnticked || s.isQuoted() || s.isAsked() || s.isIntroduced()
}

// leadsOn reports whether a line is left open for what comes after it.
func leadsOn(line string) bool {
	line = strings.TrimRight(line, emphasis)
	if strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：") {
		return true
	}
	_, open := cutLastSentence(line)
	w := wordsOf(open)
	if isListItem(line) {
		return false
	}
	return w.last(1).has(" says said wrote replied prints printed reads contains example ") ||
		w.last(1).has(speech+linkers+" this following ") && w.has(conditions+intentions+denials+" says ")
}

// isIntroduced reports whether the line above, or a label on this one, presents the tag as a plan or a quotation.
func (s surroundings) isIntroduced() bool {
	if label, rest, found := strings.Cut(s.before, ": "); found && hasWords(rest) {
		if _, sentence := cutLastSentence(label); wordsOf(sentence).has(speech+quoting) && introduces(sentence) {
			return true
		}
	}
	if hasWords(s.before) && isListItem(s.before) {
		return false
	}
	// "Next: send the promise" is the end of a checklist, and the tag carries it out.
	above := strings.TrimRight(s.above, emphasis)
	if label, value := noteLabel(above); strings.HasPrefix(label, "next") && value != "" {
		above = value
	}
	previous, open := cutLastSentence(above)
	if leadsOn(above) {
		return introduces(open)
	}
	return !hasWords(open) && pointsAhead(previous)
}

// introduces tells "When done I will print:" from "All tests pass, so here is the promise:".
func introduces(sentence string) bool {
	w := wordsOf(sentence)
	spoken, planned, succeeded := w.has(speech), w.has(intentions), moodOf(sentence) == good
	clauses := clausesOf(sentence)
	switch {
	case len(w) == 0:
		return false
	case spoken && (w.has(conditions) || clauses[len(clauses)-1].has(denials)):
		return true
	case w.first(1).has(" to if when once until unless wenn sobald cuando quand quando когда если "):
		return true
	case w.hasPhrase("here is|here's|here it is") && !w.has(" example format syntax what how docs "):
		return false
	case w.last(1).has(linkers):
		return !succeeded || w.has(quoting)
	case w.has(quoting):
		return spoken || !succeeded || w.has(" this these following ") || w.last(1).has(quoting)
	}
	// Chinese and Japanese have no spaces, so their "will" and "when" are not found as words.
	plannedWithoutSpaces := strings.ContainsAny(sentence, "将會会") || strings.Contains(sentence, "たら")
	return planned && !w.has(" now ") && (!succeeded || w.has(conditions)) || plannedWithoutSpaces
}

// pointsAhead reports whether a whole sentence promises to say what comes next.
func pointsAhead(sentence string) bool {
	w := wordsOf(sentence)
	return w.has(speech) && (w.has(" following below ") || w.last(2).has(" this ")) && introduces(sentence)
}

// talksAbout reports whether the words that lead up to a tag make it their topic, or deny it.
func talksAbout(lead string) bool {
	w := wordsOf(lead)
	return w.has(conditions+intentions) || w.last(4).has(speech) || w.last(2).has(quoting) ||
		w.has(" instructions prompt says said told asked ") || w.last(1).has(linkers+negators) || moodOf(lead) == bad
}

// closesStatement reports whether lead is complete without the tag. The verbs that could take the tag as
// their object are too many to list, so this looks for the endings that are safe.
func (s surroundings) closesStatement(lead string) bool {
	w := wordsOf(lead)
	ending := strings.TrimRight(lead, emphasis)
	last, _ := utf8.DecodeLastRuneInString(ending)
	separated := unicode.In(last, unicode.So, unicode.Variation_Selector) || strings.ContainsRune(separators+")", last)
	closed := w.last(1).has(success + repairs + trouble + closers)
	counted := len(w) > 0 && isNumber(w[len(w)-1])
	if moodOf(lead) == good {
		return separated || closed || counted || w.last(2).first(1).has(determiners)
	}
	return !hasWords(s.after) && (closed || counted && !separated && len(w) <= 3)
}

// isSubject reports whether the sentence goes on to say something of the tag: "<tag> is the signal".
func (s surroundings) isSubject() bool {
	next := wordsOf(s.after).first(1)
	if s.isAlone() {
		line := strings.TrimLeft(s.below, emphasis)
		word, _, _ := strings.Cut(line, " ")
		return vocabulary(" is will would when once if only after ").has(word)
	}
	return !s.startsNewSentence() && !strings.HasPrefix(s.after, ".") &&
		next.has(" is was will would should must can means tag tags marker signals ends marks comes goes gets ")
}

// restOfSentenceAgrees reports whether the rest of the tag's sentence leaves it standing.
func (s surroundings) restOfSentenceAgrees() bool {
	sequel, _, _ := cutSentence(s.after)
	w := wordsOf(sequel)
	switch {
	case s.isSubject():
		return false
	case len(w) == 0:
		return true
	case s.startsNewSentence():
		return moodOf(sequel) != bad && !w.first(1).has(conditions+intentions+" not only is ")
	}
	joined := startsWithAny(strings.TrimLeft(sequel, emphasis), separators) ||
		w.first(1).has(" and because since as all ")
	return joined && !w.has(conditions+intentions+speech+" not ") && moodOf(sequel) == good
}

// isTakenBack reports whether the message goes on to withdraw the promise, or to admit that work is left.
func (s surroundings) isTakenBack() bool {
	for line := range strings.Lines(s.after + s.below) {
		for rest := line; rest != ""; {
			var sentence string
			sentence, rest, _ = cutSentence(rest)
			w := wordsOf(sentence)
			corrects := w.first(1).has(" wait actually oops correction sorry hmm however but no ")
			complains := corrects || w.last(1).has(" fail fails failing remain ") && !w.has(conditions+" was were ")
			goesOn := w.first(3).hasPhrase("i will|i need|i must|i'm going") || w.last(1).has(" yet ")
			retracts := w.hasPhrase(retractions) || corrects && len(w) == 1
			if retracts || w.hasPhrase(admissions) || goesOn || complains && moodOf(sentence) == bad {
				return true
			}
		}
	}
	return false
}
