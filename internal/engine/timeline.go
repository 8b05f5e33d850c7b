package engine

import (
	"cmp"
	"strconv"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// foundAtStart names the checkpoint from before the first checks.
const foundAtStart = "found"

// beginTimeline tells the user's uncommitted files from what the first checks will write. What --setup changed in a
// tracked file is not theirs either, unless it could have copied their changes in.
func beginTimeline(store *state.Store, s loop.State) {
	repo, err := work.Open(store.Root)
	if err != nil {
		return
	}
	var prepared []string
	if w := store.Worktree(); w != nil {
		if checkout, err := work.Open(w.Project); err == nil {
			prepared = without(repo.Modified(), checkout.Modified())
		}
	}
	// Without it, all that is uncommitted is the user's.
	_ = cmp.Or(repo.Begin(s, foundAtStart, prepared), repo.ListIgnored(s, foundAtStart))
}

// HandOver marks the timeline between two judgements: what has changed since its latest checkpoint was done by
// the agent. If the loop has stopped, the files are the user's from here on. A mark that fails is as after a kill.
func HandOver(store *state.Store, s loop.State) {
	if s.Progress.Last.Name == "" || !s.Terms.HasEvidence() {
		return
	}
	repo, err := work.Open(store.Root)
	if err != nil {
		return
	}
	if latest, holder := repo.Latest(s); holder != work.User && isInPlace(repo, latest) {
		withdraw(store, repo, s, Private(store, s))
		_, _ = repo.Mark(s, work.Tip, latest, holder)
	}
}

// isInPlace is false once git has taken the work away. To put it back is no change of the user's.
func isInPlace(repo *work.Repo, latest work.Checkpoint) bool {
	return repo.Branch() == latest.Branch && repo.Stashes() <= latest.Stashes
}

// markTree is saveTree at the end of a turn of the agent's, or of the user's.
func markTree(store *state.Store, repo *work.Repo, s loop.State, name string) (loop.Checkpoint, error) {
	if repo == nil {
		return saveTree(store, nil, s, name)
	}
	latest, holder := repo.Latest(s)
	now, err := repo.Mark(s, name, latest, holder)
	return now.Checkpoint, err
}

// markOurs is saveTree after commands of ours, which began with the files of another checkpoint.
func markOurs(store *state.Store, repo *work.Repo, s loop.State, name, since string, by work.Hand) (
	loop.Checkpoint, error,
) {
	if repo == nil {
		return saveTree(store, nil, s, name)
	}
	before, _ := repo.Read(s.ID, since)
	now, err := repo.Mark(s, name, before, by)
	return now.Checkpoint, err
}

// agentsChanges lists what differs between two checkpoints, but for what the user changed and what was pulled.
// from is the earlier one with those. In a monorepo, it has the changes around the project too.
func agentsChanges(repo *work.Repo, s loop.State, earlier, later loop.Checkpoint) (
	from loop.Checkpoint, changes []loop.Change, err error,
) {
	if from, err = repo.Carried(s.ID, earlier, later); err == nil {
		changes, err = repo.Diff(from.Tree, later.Tree)
	}
	around, aroundErr := repo.Around(s.ID, earlier, later)
	return from, append(changes, around.Changes...), cmp.Or(err, aroundErr)
}

// handBack ends our turn after a pass, so that what the checks, the marks and a rollback wrote is neither the
// agent's progress nor the user's edit.
func (p *Pass) handBack(result Result) loop.State {
	store, s := p.store, result.State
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
	now, err := markOurs(store, repo, s, name, since, by)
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
