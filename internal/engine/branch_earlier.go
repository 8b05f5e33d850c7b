package engine

import (
	"cmp"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/history"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// carryOn gives a new loop the record of the one before it on the present branch, unless that work has been merged
// or the branch was made anew.
func (d *draft) carryOn() {
	s := &d.loop
	loops, _ := history.LoopsOf(d.store)
	loops = slices.DeleteFunc(loops, func(kept history.KeptLoop) bool {
		return kept.Terms.Branch == "" && len(kept.Branch.Earlier.Stories) == 0 || kept.Cloned()
	})
	if len(loops) == 0 {
		return
	}
	repo, err := work.Open(d.store.Root)
	if err != nil {
		return
	}
	name, head := repo.Branch(), repo.Head()
	slices.Reverse(loops)
	at := slices.IndexFunc(loops, func(kept history.KeptLoop) bool {
		was := cmp.Or(kept.Terms.Branch, kept.Progress.Last.Branch)
		// A branch that was renamed is known by its commits.
		return was == name || !repo.HasBranch(was) && repo.Contains(head, kept.Progress.Last.Head)
	})
	// A loop that makes no commits has no pull request to answer for, but it must not hide a doubt.
	if at < 0 || s.Terms.Branch == "" && len(loops[at].Doubts) == 0 {
		return
	}
	before := loops[at]
	left, base := before.Progress.Last.Head, before.Branch.Base
	forked, err := repo.ForkPoint(before.Branch.From, head)
	if err == nil && before.Branch.From != before.Terms.Branch {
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
		ChangedTests: append(loop.Without(before.Branch.Earlier.ChangedTests, changedTests), changedTests...),
	}, assignment.Plan(d.store.Root, s.Terms))
	s.Branch.From, s.Branch.Base, s.Branch.Goal = before.Branch.From, base, cmp.Or(before.Branch.Goal, s.Branch.Goal)
	d.note("the verdict and the pull request's text also cover the work of loop " + before.ID + " on this branch")
}

// refuseIfFollowed keeps a loop from going on once a later one has its branch, whose doubts it would not know.
func refuseIfFollowed(store *state.Store, s loop.State) error {
	if s.Terms.Branch == "" {
		return nil
	}
	loops, _ := history.LoopsOf(store)
	for _, later := range slices.Backward(loops) {
		if later.Follows(s.ID) {
			return text.Error("the later loop "+later.ID+" has worked on the branch "+s.Terms.Branch+" since",
				"Go on with that one, by giving --loop "+later.ID+". A new run of the plan on that branch takes up "+
					"what was left undone")
		}
	}
	return nil
}
