package judge

import (
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// HandBack ends our turn after a pass, so that what the checks, the marks and a rollback wrote is neither the
// agent's progress nor the user's edit.
func (p *Pass) HandBack(result Result) loop.State {
	store, s := p.Store, result.State
	if p.input.Attempt != nil && result.Rejected != "" && s.Terms.OnPass == "" {
		// No merge marks the timeline, but the plan and the notes may have been written.
		if repo, err := p.project(); err == nil {
			before, _ := repo.Read(s.ID, work.Tip)
			_, _ = repo.MarkMerged(s, work.Tip, before, assignment.PlanAndNotes(store.Root, s))
		}
	}
	ranAny := len(result.Record.Checks)+len(result.Marks) > 0 || result.Restore || result.setAside ||
		s.Terms.OnPass != ""
	leftToUser := !s.Status.Active() && s.Terms.HasEvidence()
	// Files that are not the work at hand have no place on the timeline.
	if !s.WatchesTree() || p.Evidence.Displaced != "" || !ranAny && !leftToUser {
		return s
	}
	if p.input.Attempt != nil && s.Terms.OnPass == "" {
		// The checks ran in a fork, and these files stay the user's.
		return s
	}
	name, since, by := "next", s.Progress.Last.Name, work.Checks
	if p.input.Attempt != nil && result.Rejected != "" {
		since = work.Tip
	}
	if result.Restore {
		since = s.Progress.Good.Name
	}
	if result.Restore || result.setAside || s.Terms.OnPass != "" {
		by = work.Setup
	}
	if result.setAside {
		// A rollback may return to it, so the next pass must not overwrite it.
		name = "aside-" + strconv.Itoa(s.Pass)
	}
	repo, _ := p.project()
	kept := !result.Restore && s.Progress.Last.Tree == s.Progress.Tree
	if kept && !leftToUser && repo != nil && repo.IsAt(s.ID, since) {
		return s
	}
	now, err := timeline.MarkOurs(store, repo, s, name, since, by)
	if err != nil || repo == nil && now.Tree == s.Progress.Tree {
		return s
	}
	updated, err := store.Update(func(change *state.Change) error {
		if change.ID != s.ID || change.Pass != s.Pass || change.Resumes != s.Resumes {
			return state.Unchanged
		}
		change.Progress.Last, change.Progress.Tree = now, now.Tree
		if result.setAside {
			change.Progress.StartFrom(now)
		} else if result.Restore {
			// The revert commit is history now, and the next rollback must not undo it.
			change.Progress.Good.Head = now.Head
		}
		return nil
	})
	if err != nil {
		return s
	}
	return updated
}
