package loop

import "cmp"

// Scores is the history of a loop's score that the rules need.
type Scores struct {
	Baseline string `json:"baseline,omitempty"`
	Current  string `json:"current,omitempty"`
	Best     string `json:"best,omitempty"`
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
