package loop

// Facts are everything that the decision table looks at. A text is empty when its row does not apply,
// and otherwise is the reason to give.
type Facts struct {
	Unsafe string
	// Claim says what the claim of completion is.
	Claim string
	// Refusals are the reasons why a claim would not hold: failing checks, a missed target, open items.
	Refusals []string
	// Unverified says why a claim that holds is not enough for the user.
	Unverified string
	// Exhausted is set when no item is pending, and what is left is not for the agent to do.
	Exhausted string
	// Stalled counts the passes in a row without progress. A Patience of 0 allows any number.
	Stalled, Patience int
	Spent             string
	// Blocked is the agent's call for a person, and Stuck our own.
	Blocked, Stuck string
	Worse          string
}

// QueueExhausted words the fact Exhausted.
func QueueExhausted(undone int) string {
	return "the queue is exhausted, with " + Count(undone, "item") + " left undone"
}

func (f Facts) claimHolds() bool {
	return f.Unsafe == "" && f.Claim != "" && len(f.Refusals) == 0 && f.Exhausted == "" && f.Blocked == ""
}

// Decide is the decision table. The first row that matches wins.
func Decide(f Facts) (decision Status, cause Cause, reason string) {
	switch {
	case f.Unsafe != "":
		return SafetyStop, Unsafe, f.Unsafe
	case f.claimHolds() && f.Unverified != "":
		return HumanEscalation, Unverified, f.Claim + ", but " + f.Unverified
	case f.claimHolds():
		return Complete, ClaimHolds, f.Claim
	case f.Exhausted != "":
		return HumanEscalation, Exhausted, f.Exhausted
	case f.Patience > 0 && f.Stalled >= f.Patience:
		return PlateauStop, Stalled, "no progress in " + Count(f.Stalled, "pass")
	case f.Spent != "":
		return BudgetStop, Spent, f.Spent
	case f.Blocked != "":
		return HumanEscalation, Blocked, f.Blocked
	case f.Stuck != "":
		return HumanEscalation, Stuck, f.Stuck
	case f.Worse != "":
		return Rollback, Worse, f.Worse
	case len(f.Refusals) > 0:
		return Continue, Unfinished, f.Refusals[0]
	}
	return Continue, Unfinished, "no claim of completion yet"
}
