package loop

import (
	"cmp"
	"strconv"
	"strings"
)

// Verdict says how much stands behind work that was accepted.
type Verdict string

// Only Verified says anything about the change: something failed before it, and passes now.
const (
	Verified   Verdict = "verified"
	ChecksPass Verdict = "checks_pass"
	NotChecked Verdict = "not_checked"
	Doubted    Verdict = "doubted"
)

// Basis is a verdict with what it rests on.
type Basis struct {
	Verdict Verdict `json:"verdict,omitempty"`
	// ShownBy names the tests that failed before the work or, where a check's output names none, the check.
	ShownBy []string `json:"shownBy,omitempty"`
	// Why says what was shown, or why nothing was.
	Why string `json:"why,omitempty"`
}

// shownKept bounds the names that one claim's basis keeps, and shownInWords those that a sentence gives.
const shownKept, shownInWords = 20, 3

// FailedBefore is the basis of work that made some tests pass or, with none named, a whole check.
func FailedBefore(command string, tests []string) Basis {
	what, verb := listOf(tests, shownInWords, 0), "passes"
	if len(tests) == 0 {
		what, tests = "`"+command+"`", []string{command}
	} else if len(tests) > 1 {
		verb = "pass"
	}
	return Basis{Verified, tests[:min(len(tests), shownKept)], what + " failed before, and " + verb + " now"}
}

// CaughtMutant is FailedBefore for tests that needed a new name to run at all, and noticed a fault put in at a place.
func CaughtMutant(command string, tests []string, place string) Basis {
	basis := FailedBefore(command, tests)
	basis.Why += "; a fault put in at " + place + " was caught"
	return basis
}

// NothingShown is the basis of work whose checks pass, and show no more than that.
func NothingShown(why string) Basis { return Basis{Verdict: ChecksPass, Why: why} }

// Sentence is the verdict for people.
func (b Basis) Sentence() string {
	switch b.Verdict {
	case Verified:
		return Sentence("Verified: " + b.Why)
	case ChecksPass:
		return Sentence(strings.TrimSuffix("Checks pass, but they do not show this change: "+b.Why, ": "))
	case NotChecked:
		return Sentence("Not checked: " + cmp.Or(b.Why, "it rests on the agent's word"))
	case Doubted:
		return Sentence("Not verified, with " + cmp.Or(b.Why, "a doubt"))
	}
	return ""
}

// Verdicts say what stands behind a loop's work, from what was recorded of each claim.
type Verdicts struct {
	terms   Terms
	work    Work
	earlier Earlier
	basis   Basis
	doubts  Doubts
	// claimHolds means that the loop is complete, or waits for the user to complete it.
	claimHolds, reviewed, hasCheck bool
}

// Verdicts are those of the loop as it stands.
func (s State) Verdicts() Verdicts {
	return Verdicts{
		terms: s.Terms, work: s.Work, earlier: s.Branch.Earlier, basis: s.Basis, doubts: s.Doubts,
		claimHolds: s.Status == Complete || s.Held != nil, reviewed: s.Reviewed, hasCheck: s.Checks().Any(),
	}
}

// OfLoop is empty until the claim holds, unless a doubt is open.
func (v Verdicts) OfLoop() Basis {
	switch {
	case len(v.doubts) > 0:
		return Basis{Verdict: Doubted, Why: Count(len(v.doubts), "doubt")}
	case !v.claimHolds:
		return Basis{}
	}
	return v.ofWork()
}

// ofWork is the loop's verdict if its claim holds, doubts aside.
func (v Verdicts) ofWork() Basis {
	basis := v.orUnshown(v.basis)
	if items := v.ofItems(); len(items) > 0 {
		basis = v.ofQueue(items)
	}
	var byWord []string
	for _, criterion := range cmp.Or(v.terms.Criteria, &Criteria{}).List {
		if criterion.Command == "" {
			byWord = append(byWord, criterion.Name)
		}
	}
	if len(byWord) == 0 {
		return basis
	}
	why := "these criteria rest on the agent's word: " + List(byWord)
	if v.reviewed {
		why = "no command checks " + List(byWord)
	}
	if !v.hasCheck {
		return Basis{Verdict: NotChecked, Why: why}
	}
	return NothingShown(why)
}

// orUnshown fills in the basis of work for which none was recorded.
func (v Verdicts) orUnshown(basis Basis) Basis {
	if basis.Verdict == "" && v.hasCheck {
		return Basis{Verdict: ChecksPass}
	}
	basis.Verdict = cmp.Or(basis.Verdict, NotChecked)
	return basis
}

// OfItem is empty for an item that is open, or that this loop did not do.
func (v Verdicts) OfItem(record ItemState) Basis {
	switch {
	case v.doubts.cover(record.Key):
		return Basis{Verdict: Doubted}
	case !record.Done || record.Attempts == 0:
		return Basis{}
	}
	return v.orUnshown(record.Basis)
}

// OfTask is that of a loop's own task, earlier loops aside. It is empty until a claim has held.
func (v Verdicts) OfTask() Basis {
	switch {
	case v.terms.Queue != nil || v.basis.Verdict == "" && !v.claimHolds:
		return Basis{}
	case v.doubts.cover(""):
		return Basis{Verdict: Doubted}
	}
	v.earlier = Earlier{}
	return v.ofWork()
}

// ofItems has those of all the work on the loop's branch.
func (v Verdicts) ofItems() (all []Basis) {
	for _, story := range v.EarlierWork().Stories {
		if story.Verdict != "" {
			all = append(all, story.Basis)
		}
	}
	if len(all) > 0 && v.OfTask().Verdict != "" {
		all = append(all, v.OfTask())
	}
	for _, record := range v.work.Items {
		if basis := v.OfItem(record); basis.Verdict != "" {
			all = append(all, basis)
		}
	}
	return all
}

func countOf(all []Basis, verdict Verdict) (count int) {
	for _, basis := range all {
		if basis.Verdict == verdict {
			count++
		}
	}
	return count
}

// ofQueue is verified only if every item is.
func (v Verdicts) ofQueue(items []Basis) Basis {
	if len(items) == 1 {
		return items[0]
	}
	basis := Basis{Verdict: ChecksPass}
	for _, item := range items {
		basis.ShownBy = append(basis.ShownBy, Without(item.ShownBy, basis.ShownBy)...)
	}
	switch {
	case countOf(items, Verified) == len(items):
		basis.Verdict = Verified
		basis.Why = "for each of " + Count(len(items), v.itemNoun()) + ", something failed before and passes now"
	case !v.hasCheck:
		basis.Verdict = NotChecked
	}
	return basis
}

func (v Verdicts) itemNoun() string {
	if v.terms.Queue != nil && v.terms.Queue.PRD {
		return "story"
	}
	return "item"
}

// tally counts the verdicts of the items that this loop did, as in "9 stories verified; 3 only pass the checks".
func (v Verdicts) tally(items []Basis) string {
	parts := []string{Count(countOf(items, Verified), v.itemNoun()) + " verified"}
	add := func(verdict Verdict, one, several string) {
		if n := countOf(items, verdict); n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, strconv.Itoa(n)+" "+several)
		}
	}
	add(ChecksPass, "only passes the checks", "only pass the checks")
	add(NotChecked, "not checked", "not checked")
	add(Doubted, "needs you", "need you")
	return strings.Join(parts, "; ") + "."
}

// Assurance says what the loop's work rests on, or is empty while there is none to speak of.
func (v Verdicts) Assurance() string {
	basis, items := v.OfLoop(), v.ofItems()
	words := basis.Sentence()
	isWhole := basis.Verdict != "" && (len(items) == 1 || basis.Why != "" && basis.Verdict != Doubted)
	if len(items) > 0 && v.hasCheck && !isWhole {
		words = v.tally(items)
	}
	if v.reviewed && basis.Verdict == NotChecked {
		return "Not checked by any command, but a reviewer passed it."
	} else if v.reviewed {
		words += " A reviewer passed it."
	}
	return words
}
