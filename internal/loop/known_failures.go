package loop

import "slices"

// In a queue, a check that fails for another reason still guards: an item may not add to the tests that fail.

// among finds the result of the same check.
func (c Check) among(results []Check) (Check, bool) {
	if i := slices.IndexFunc(results, c.same); i >= 0 && !c.PerItem {
		return results[i], true
	}
	return Check{}, false
}

// NamesFailures reports a failure whose output says which tests it is owed to.
func (c Check) NamesFailures() bool {
	return c.Result == Failed && len(c.FailedTests) > 0 && !c.MoreFailed
}

// FailsBeyond reports whether a run fails in a way that another does not, and in which tests.
func (c Check) FailsBeyond(other Check) (tests []string, fails bool) {
	if c.Result != Failed || other.Result != Passed && !other.NamesFailures() {
		return nil, false
	}
	tests = Without(c.FailedTests, other.FailedTests)
	return tests, len(tests) > 0 || !c.NamesFailures()
}

// FailedTwice is the result of a check that failed again. A test that failed only once is flaky.
func (c Check) FailedTwice(again Check) Check {
	if both := Without(c.FailedTests, Without(c.FailedTests, again.FailedTests)); len(both) > 0 {
		c.FailedTests = both
	}
	return c
}

// addsFailure reports whether a check that failed before the item fails in more than it did, and in which tests.
func (p Progress) addsFailure(now Check) (tests []string, adds bool) {
	before, _ := now.among(p.Before)
	// Tests that could not be built were never seen to pass.
	if !before.NamesFailures() || before.Fault == Unbuilt && now.Fault != Unbuilt {
		return nil, false
	}
	return now.FailsBeyond(before)
}

// isKnownFailure reports a check that fails only in tests which failed before the item.
func (p Progress) isKnownFailure(now Check) bool {
	before, _ := now.among(p.Before)
	return before.NamesFailures() && now.NamesFailures() && len(Without(now.FailedTests, before.FailedTests)) == 0
}

// stillGuards reports a known failure beside which the other tests have run.
func (p Progress) stillGuards(now Check) bool { return p.isKnownFailure(now) && now.Fault != Unbuilt }

// Guards reports a result that stands behind a claim: it bears it out or, in a queue, has only known failures.
func (all Checks) Guards(c Check) bool {
	return all.Bears(c) || all.terms.Queue != nil && all.progress.stillGuards(c)
}

// AsGoodAs returns the test of whether another run of one of some checks is no worse than the one among them.
func (all Checks) AsGoodAs(results []Check) func(Check) bool {
	return func(c Check) bool {
		return all.Bears(c) || Progress{Before: results}.stillGuards(c)
	}
}

// addedFailure is the objection to a pass in a queue that makes more tests fail, or nil.
func (j *Judgement) addedFailure() *objection {
	for _, c := range j.Evidence.Checks {
		if tests, adds := j.state.Progress.addsFailure(c); adds && len(tests) > 0 {
			why := "`" + c.Command + "` now fails in tests that did not fail before: " + List(tests)
			return &objection{why: why, check: c.Command}
		} else if adds {
			return &objection{why: c.Problem() + ", and no longer says in which tests", check: c.Command}
		}
	}
	return nil
}

// startWorkFrom keeps the results that the next item's work is compared with.
func (p *Progress) startWorkFrom(results []Check) {
	p.Before = nil
	for _, c := range results {
		if !c.PerItem && c.Result != Unavailable {
			c.Output, c.Log = "", ""
			p.Before = append(p.Before, c)
		}
	}
}

// stopAtKnownFailures calls for the user once the agent has had its pass at the failures that no item caused.
func (w queuePass) stopAtKnownFailures() {
	var tests []string
	for _, c := range w.Evidence.Checks {
		if c.Result != Passed && !w.state.Progress.isKnownFailure(c) {
			return
		}
		tests = append(tests, c.FailedTests...)
	}
	if len(tests) > 0 && w.key == "" && len(w.settled) == 0 {
		w.facts.Exhausted = "every item is done, but these tests failed before the items and still fail: " + List(tests)
	}
}

// countAsChecked is for a pass whose checks all pass: they now cover the items that were done while one failed.
func (w queuePass) countAsChecked() {
	checks := slices.DeleteFunc(slices.Clone(w.Evidence.Checks), func(c Check) bool { return c.PerItem })
	if len(checks) == 0 || len(w.items.unchecked) > 0 || w.Evidence.Rejected != "" ||
		slices.ContainsFunc(checks, func(c Check) bool { return !w.Checks().Bears(c) }) {
		return
	}
	for i, record := range w.Work.Items {
		if record.Basis.Verdict == NotChecked {
			w.Work.Items[i].Basis = NothingShown("they passed only after later work")
		}
	}
}

// KnownFailures tells the agent which tests are not its item's concern.
func (all Checks) KnownFailures() (notices Notices) {
	for _, c := range all.progress.Before {
		if c.NamesFailures() && all.work.Current != "" {
			notices = append(notices, Notice{Kind: KnownFailures, Command: c.Command, Detail: List(c.FailedTests)})
		}
	}
	return notices
}
