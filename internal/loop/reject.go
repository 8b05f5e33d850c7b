package loop

import (
	"cmp"
	"slices"
)

// rejectIfDenied does not take a pass that could do nothing, and would finish the loop or an item all the same.
func (j *Judgement) rejectIfDenied() {
	evidence, s := &j.Evidence, j.state
	if !evidence.DeniedWithNoChanges || evidence.Rejected != "" {
		return
	}
	claim := j.Claim()
	if claim.Completes && (!s.Checks().Any() || j.taskIsIdle()) || len(claim.Items) > 0 && len(evidence.Checks) == 0 {
		evidence.Rejected = "tools were denied, no file changed, and no check confirms the claim"
		// What it only said is void. What it marked is reopened.
		j.items.claimed = slices.DeleteFunc(j.items.claimed, func(e *Entry) bool { return e.Standing != Done })
	}
}

// rejectFaultyMerge follows each stage, since a merge lands before its pass is concluded, and only if it holds.
func (j *Judgement) rejectFaultyMerge() {
	if j.Evidence.Merged && j.Evidence.Rejected == "" {
		fault := j.faultOfMerge()
		j.Evidence.Rejected, j.Evidence.rejectedFor = fault.why, fault.check
	}
}

// faultOfMerge says why a merged result cannot stay, or is empty.
func (j *Judgement) faultOfMerge() objection {
	evidence, progress := j.Evidence, j.state.Progress
	var own *objection
	for _, entry := range j.items.claimed {
		own = cmp.Or(j.items.stories[entry.Key], j.objection, own)
	}
	switch commit := evidence.Branch.Commit; {
	case evidence.Displaced != "":
		return objection{why: evidence.Displaced}
	case len(evidence.Tampered) > 0:
		return objection{why: "it changes the protected file " + evidence.Tampered[0].Path}
	case commit != nil && commit.Result != Passed:
		return *cmp.Or(own, new(failureOf(*commit)))
	}
	problem := *cmp.Or(own, &objection{why: "its item could not be settled"})
	for _, check := range evidence.Checks {
		if check.Result == Passed {
			continue
		}
		problem = objection{why: "once it was merged, " + check.Problem(), check: check.Command}
		if check.Role != RoleItem && slices.Contains(progress.Green, check.Command) {
			return problem
		}
	}
	switch claim := j.Claim(); {
	case j.worse != "" && !claim.Completes:
		scores := progress.Scores.Current + " to " + scoreOf(evidence.Checks)
		return objection{why: "once it was merged, the score went from " + scores}
	case evidence.Item != "" && len(claim.Items) == 0:
		return problem
	}
	return objection{}
}
