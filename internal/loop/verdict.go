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

// Verdict is that of a loop which is complete, or waits for the user to complete it. While a doubt is open, that is
// the verdict of any loop.
func (s State) Verdict() Basis {
	switch {
	case len(s.Doubts) > 0:
		return Basis{Verdict: Doubted, Why: Count(len(s.Doubts), "doubt")}
	case s.Status != Complete && s.Held == nil:
		return Basis{}
	}
	return s.verdictOfWork()
}

// verdictOfWork is the loop's verdict if its claim holds, doubts aside.
func (s State) verdictOfWork() Basis {
	basis := s.orUnshown(s.Basis)
	if items := s.itemVerdicts(); len(items) > 0 {
		basis = s.verdictOfQueue(items)
	}
	var byWord []string
	for _, criterion := range cmp.Or(s.Terms.Criteria, &Criteria{}).List {
		if criterion.Command == "" {
			byWord = append(byWord, criterion.Name)
		}
	}
	if len(byWord) == 0 {
		return basis
	}
	why := "these criteria rest on the agent's word: " + List(byWord)
	if s.Reviewed {
		why = "no command checks " + List(byWord)
	}
	if !s.HasCheck() {
		return Basis{Verdict: NotChecked, Why: why}
	}
	return NothingShown(why)
}

// orUnshown fills in the basis of work for which none was recorded.
func (s State) orUnshown(basis Basis) Basis {
	if basis.Verdict == "" && s.HasCheck() {
		return Basis{Verdict: ChecksPass}
	}
	basis.Verdict = cmp.Or(basis.Verdict, NotChecked)
	return basis
}

// ItemVerdict is empty for an item that is open, or that this loop did not do.
func (s State) ItemVerdict(record ItemState) Basis {
	switch {
	case s.isDoubted(record.Key):
		return Basis{Verdict: Doubted}
	case !record.Done || record.Attempts == 0:
		return Basis{}
	}
	return s.orUnshown(record.Basis)
}

// TaskVerdict is that of a loop's own task, earlier loops aside. It is empty until a claim has held.
func (s State) TaskVerdict() Basis {
	switch {
	case s.Terms.Queue != nil || s.Basis.Verdict == "" && s.Status != Complete && s.Held == nil:
		return Basis{}
	case s.isDoubted(""):
		return Basis{Verdict: Doubted}
	}
	s.Branch.Earlier = Earlier{}
	return s.verdictOfWork()
}

// itemVerdicts has those of all the work on the loop's branch.
func (s State) itemVerdicts() (all []Basis) {
	for _, story := range s.EarlierWork().Stories {
		if story.Verdict != "" {
			all = append(all, story.Basis)
		}
	}
	if len(all) > 0 && s.TaskVerdict().Verdict != "" {
		all = append(all, s.TaskVerdict())
	}
	for _, record := range s.Work.Items {
		if basis := s.ItemVerdict(record); basis.Verdict != "" {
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

// verdictOfQueue is verified only if every item is.
func (s State) verdictOfQueue(items []Basis) Basis {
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
		basis.Why = "for each of " + Count(len(items), s.itemNoun()) + ", something failed before and passes now"
	case !s.HasCheck():
		basis.Verdict = NotChecked
	}
	return basis
}

func (s State) itemNoun() string {
	if s.Terms.Queue != nil && s.Terms.Queue.PRD {
		return "story"
	}
	return "item"
}

// tally counts the verdicts of the items that this loop did, as in "9 stories verified; 3 only pass the checks".
func (s State) tally(items []Basis) string {
	parts := []string{Count(countOf(items, Verified), s.itemNoun()) + " verified"}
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
func (s State) Assurance() string {
	basis, items := s.Verdict(), s.itemVerdicts()
	words := basis.Sentence()
	isWhole := basis.Verdict != "" && (len(items) == 1 || basis.Why != "" && basis.Verdict != Doubted)
	if len(items) > 0 && s.HasCheck() && !isWhole {
		words = s.tally(items)
	}
	if s.Reviewed && basis.Verdict == NotChecked {
		return "Not checked by any command, but a reviewer passed it."
	} else if s.Reviewed {
		words += " A reviewer passed it."
	}
	return words
}
