package loop

import (
	"cmp"
	"slices"
)

// Screen returns the evidence with Rejected set if the pass's work cannot be taken. Advance does that
// itself; a caller asks ahead only if it has to take the work back first.
func Screen(s State, evidence Evidence) Evidence {
	if s.Terms.Review != nil && evidence.Review == nil && ClaimOf(s, evidence).Any() {
		// Leaving the review out can never pass.
		evidence.Review = &Review{Result: Unavailable, Cause: "it was not run"}
	}
	if evidence.Rejected != "" || !evidence.DeniedWithNoChanges && !evidence.Merged {
		return evidence
	}
	outcome := judge(s, evidence)
	switch {
	case evidence.DeniedWithNoChanges && claimIsUnverified(outcome, evidence):
		evidence.Rejected = "tools were denied, no file changed, and no check confirms the claim"
		evidence.Reply.Done = nil
	case evidence.Merged:
		fault := faultOfMerge(s, outcome, evidence)
		evidence.Rejected, evidence.rejectedFor = fault.why, fault.check
	}
	return evidence
}

// claimIsUnverified reports whether a pass would finish the loop or an item with no check behind it.
func claimIsUnverified(outcome Outcome, evidence Evidence) bool {
	return outcome.State.Status == Complete && !outcome.State.Verified ||
		len(outcome.Settled) > 0 && len(evidence.Checks) == 0
}

// faultOfMerge says why a merged result cannot stay, or is empty.
func faultOfMerge(s State, outcome Outcome, evidence Evidence) objection {
	if evidence.Displaced != "" {
		return objection{why: evidence.Displaced}
	}
	if len(evidence.Tampered) > 0 {
		return objection{why: "it changes the protected file " + evidence.Tampered[0].Path}
	}
	if commit := evidence.Branch.Commit; commit != nil && commit.Result != Passed {
		return objection{why: cmp.Or(outcome.Objection, commit.Problem())}
	}
	problem := objection{why: cmp.Or(outcome.Objection, "its item could not be settled")}
	for _, check := range evidence.Checks {
		if check.Result == Passed {
			continue
		}
		problem = objection{why: "once it was merged, " + check.Problem(), check: check.Command}
		if check.Role != RoleItem && slices.Contains(s.Progress.Green, check.Command) {
			return problem
		}
	}
	switch {
	case outcome.Restore:
		return objection{why: "once it was merged, the score went from " + s.Progress.Scores.Current + " to " +
			outcome.Record.Score}
	case evidence.Item != "" && len(outcome.Settled) == 0:
		return problem
	}
	return objection{}
}
