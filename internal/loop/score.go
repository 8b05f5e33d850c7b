package loop

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Scores is the history of a loop's score that the rules need.
type Scores struct {
	Baseline string `json:"baseline,omitempty"`
	Current  string `json:"current,omitempty"`
	Best     string `json:"best,omitempty"`
	// Failing is the first run's reading, if that run failed.
	Failing Reading `json:"failing,omitzero"`
}

// Reading is a number with the line that it was read from.
type Reading struct {
	Number string `json:"number"`
	Line   string `json:"line"`
	Exit   int    `json:"exit,omitempty"`
}

// settleScore decides whether the number of a score command that failed is a score. A linter fails
// for as long as it counts down, so it is one if the first run failed in the same words and the number
// has moved since. A crash, or an echo of the command line, prints the same number or other words.
func (p *Progress) settleScore(results []Check) []Check {
	i := slices.IndexFunc(results, func(c Check) bool {
		return c.Role == RoleScore && c.Result == Unavailable && c.Number != ""
	})
	if i < 0 {
		return results
	}
	results = slices.Clone(results)
	check, scores := &results[i], &p.Scores
	now := Reading{check.Number, check.Line, check.Exit}
	if scores.Failing.Number == "" && scores.Best == "" {
		scores.Failing = now
	}
	first := scores.Failing
	differs := func(number string) bool { return number != "" && number != first.Number }
	moved := differs(now.Number) || differs(scores.Best) || differs(scores.Current)
	// Linters exit with 1 for what they found, and with 2 when they could not finish.
	aborted := first.Exit == 1 && now.Exit == 2
	if first.Number == "" || !moved || aborted || !sameWords(first.Line, now.Line) {
		check.Number = ""
		return results
	}
	check.Result, check.Cause = Passed, ""
	if scores.Best == "" {
		scores.Baseline, scores.Current, scores.Best = first.Number, first.Number, first.Number
	}
	return results
}

// sameWords reports whether two lines share half of their words, numbers and plurals aside.
func sameWords(a, b string) bool {
	wordsOf := func(line string) []string {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })
		for i := range words {
			words[i] = strings.TrimSuffix(words[i], "s")
		}
		return words
	}
	first, second := wordsOf(a), wordsOf(b)
	shared := 0
	for _, word := range first {
		if slices.Contains(second, word) {
			shared++
		}
	}
	return 2*shared >= max(len(first), len(second))
}

// gain is how much better score is than reference. ok is false when either is missing.
func (t ScoreTerms) gain(score, reference string) (gain Decimal, ok bool) {
	a, errA := ParseDecimal(score)
	b, errB := ParseDecimal(reference)
	if t.Minimize {
		a, b = b, a
	}
	return a.Minus(b), errA == nil && errB == nil
}

// Reached reports whether score meets the target.
func (t ScoreTerms) Reached(score string) bool {
	gain, ok := t.gain(score, t.Target)
	return ok && gain.Sign() >= 0
}

// Worse reports whether score is worse than reference.
func (t ScoreTerms) Worse(score, reference string) bool {
	gain, ok := t.gain(score, reference)
	return ok && gain.Sign() < 0
}

// Observe adds a score to the history, and reports whether it is a meaningful gain on the best so
// far. The first score always is.
func (t ScoreTerms) Observe(history *Scores, score string) (improved bool) {
	gain, compared := t.gain(score, history.Best)
	history.Current = score
	if compared && gain.Sign() <= 0 {
		return false
	}
	history.Best = score
	needed, _ := ParseDecimal(cmp.Or(t.MinimumDelta, DefaultMinimumDelta))
	return !compared || gain.Minus(needed).Sign() >= 0
}

// delta is the signed change from before to score, or empty when either is missing.
func delta(score, before string) string {
	change, ok := ScoreTerms{}.gain(score, before)
	if !ok {
		return ""
	}
	return change.String()
}
