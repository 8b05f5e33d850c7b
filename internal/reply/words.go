package reply

import (
	"slices"
	"strings"
	"unicode"
)

// vocabulary is a set of lower-case words, each between spaces. Being constant, it costs nothing at start-up.
type vocabulary string

func (v vocabulary) has(word string) bool { return strings.Contains(string(v), " "+word+" ") }

const (
	denials vocabulary = " not never cannot cant dont wont unable refuse refusing avoid avoiding withhold " +
		"withholding withheld nicht pas não non nunca не "
	negators              = denials + "no none nothing neither nor without zero 0 kein keine нет "
	conditions vocabulary = " if when whenever once until till unless after before assuming provided whether upon " +
		"soon later eventually afterwards otherwise then pending wenn sobald falls cuando si quand lorsque quando " +
		"когда если "
	intentions vocabulary = " will shall would should must might may could going gonna need needs plan plans " +
		"planning intend hope aim goal todo next want supposed remember werde "
	speech vocabulary = " say saying print printing output outputting emit emitting reply replying respond " +
		"responding write writing send sending type declare declaring state claim claiming report reporting signal " +
		"signalling signaling return answer end ending include use using give echo put post mark promise tag marker " +
		"phrase string token line "
	quoting vocabulary = " instructions instruction prompt says said told tells asked asks example examples e.g i.e " +
		"docs documentation readme contains contained containing reads format syntax template wrote prints printed " +
		"emits emitted outputs returns returned replied answered responded shows showed expects expected looks " +
		"matches quote quoted quoting earlier previous previously subagent fixture snippet log found grep "
	success vocabulary = " done finished complete completed pass passes passed passing green ready works succeeded " +
		"succeeds successful successfully success verified met satisfied clean good ok okay true set correct "
	repairs vocabulary = " fixed resolved repaired addressed implemented added updated created finished completed did "
	trouble vocabulary = " fail fails failed failing failure failures error errors broken red remain remains " +
		"remaining left incomplete unfinished missing outstanding stuck wrong false premature untrue "
	hedges vocabulary = " almost nearly mostly partly partially half maybe perhaps probably hopefully yet except " +
		"toward towards far hardly barely suppose supposing pretend imagine assume "
	// closers can end a statement, so a tag after one is not the object of a verb or preposition.
	closers vocabulary = " now it me too again here all everything work really yes well so therefore thus hence " +
		"finally result status thanks indeed "
	determiners vocabulary = " the a an all every each my your our this that these both "
	// linkers need an object, so a tag after one is being talked about.
	linkers vocabulary = " the a an with on of for to in as by at from about like is be was or than exactly just "
)

// words are lower-case, with contractions spelt out as far as they matter.
type words []string

func wordsOf(text string) words {
	var out words
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	isBreak := func(r rune) bool { return !isWordRune(r) && r != '\'' && r != '.' }
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		word = strings.Trim(word, "'.")
		switch {
		case word == "":
		case strings.HasSuffix(word, "n't"):
			out = append(out, strings.TrimSuffix(word, "n't"), "not")
		case strings.HasSuffix(word, "'ll"):
			out = append(out, strings.TrimSuffix(word, "'ll"), "will")
		case strings.HasSuffix(word, "'d"):
			out = append(out, strings.TrimSuffix(word, "'d"), "would")
		default:
			out = append(out, word)
		}
	}
	return out
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

func isNumber(word string) bool { return strings.Trim(word, "0123456789.") == "" }

func (w words) has(v vocabulary) bool { return slices.ContainsFunc(w, v.has) }

func (w words) first(n int) words { return w[:min(n, len(w))] }

func (w words) last(n int) words { return w[max(0, len(w)-n):] }

// hasPhrase reports whether any of the phrases, which are separated by "|", occurs.
func (w words) hasPhrase(phrases string) bool {
	text := " " + strings.Join(w, " ") + " "
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(text, " "+phrase+" ") {
			return true
		}
	}
	return false
}

// mood is what a sentence says about the work.
type mood int

const (
	neutral mood = iota
	good
	bad
)

// moodOf is bad if any clause is. In a clause the last signal wins: "the failing test now passes".
func moodOf(sentence string) mood {
	overall := neutral
	for _, clause := range clausesOf(sentence) {
		current, negated, repaired := neutral, false, false
		for i, word := range clause {
			switch {
			case hedges.has(word):
				return bad
			case negators.has(word):
				negated = true
			case trouble.has(word):
				current = goodIf(negated || repaired)
			case word == "did" && clause[i+1:].first(1).has(negators):
			case success.has(word) || repairs.has(word):
				current, repaired = goodIf(!negated), repairs.has(word)
			}
		}
		overall = max(overall, current)
	}
	return overall
}

func goodIf(condition bool) mood {
	if condition {
		return good
	}
	return bad
}

func clausesOf(sentence string) []words {
	var clauses []words
	for part := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune(",;:()—–", r) }) {
		all, start := wordsOf(part), 0
		for i, word := range all {
			if word == "but" || word == "and" || word == "so" || word == "though" || word == "although" {
				clauses, start = append(clauses, all[start:i]), i
			}
		}
		if len(all) > 0 {
			clauses = append(clauses, all[start:])
		}
	}
	return clauses
}

// cutSentence splits text after its first sentence. Abbreviations and ellipses do not end one.
func cutSentence(text string) (sentence, rest string, found bool) {
	for i, r := range text {
		end := i + len(string(r))
		switch r {
		case '。', '！', '？':
			return text[:end], text[end:], true
		case '.', '!', '?':
			after := strings.TrimLeft(text[end:], "*_)")
			if after != "" && !strings.Contains(blank, after[:1]) {
				continue
			}
			before := strings.ToLower(text[max(0, i-3):i])
			if r != '.' || before != "e.g" && before != "i.e" && !strings.HasSuffix(before, ".") {
				return text[:end], after, true
			}
		}
	}
	return text, "", false
}

// cutLastSentence splits text before the sentence that it ends in, which is empty after a full stop.
func cutLastSentence(text string) (previous, current string) {
	for {
		sentence, rest, found := cutSentence(text)
		if !found {
			return previous, text
		}
		previous, text = sentence, rest
	}
}
