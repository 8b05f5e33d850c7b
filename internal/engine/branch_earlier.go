package engine

import (
	"cmp"
	"slices"

	"ralph-loop/internal/git"
	"ralph-loop/internal/history"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/work"
)

// carryOn gives a new loop the record of the one before it on its branch, unless that work has been merged or
// the branch was made anew.
func (d *draft) carryOn(repo *work.Repo, plan loop.Queue) {
	s := &d.loop
	loops, _ := history.LoopsOf(d.store)
	loops = slices.DeleteFunc(loops, func(kept history.KeptLoop) bool {
		return kept.Terms.Branch != s.Terms.Branch || kept.Cloned()
	})
	if len(loops) == 0 {
		return
	}
	before := loops[len(loops)-1]
	head, left, base := repo.Head(), before.Progress.Last.Head, before.Branch.Base
	forked, err := git.In(d.store.Root).ForkPoint(before.Branch.From, head)
	if err == nil && before.Branch.From != s.Terms.Branch {
		// The branch may have been rebased.
		base = forked
	} else if !repo.Contains(head, left) {
		return
	}
	if base == head || base != "" && repo.Contains(base, left) {
		return
	}
	// Its plan may have been replaced since, so the items are as it remembers them.
	h, _ := history.Of(before.Store, before.State, nil)
	changedTests := h.Work().ChangedTestLines()
	h.State.Doubts = nil
	h.View = history.Glance(h.State)
	s.CarryOn(before.State, loop.Earlier{
		Stories:      report.Stories(h.Published()),
		ChangedTests: slices.Concat(before.Branch.Earlier.ChangedTests, changedTests),
	}, plan)
	s.Branch.From, s.Branch.Base, s.Branch.Goal = before.Branch.From, base, cmp.Or(before.Branch.Goal, s.Branch.Goal)
	d.note("the verdict and the pull request's text also cover the work of loop " + before.ID + " on this branch")
}
