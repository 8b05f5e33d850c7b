package judge

import (
	"cmp"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// readTree adds to the evidence what the agent did to the project's files.
func (p *Pass) readTree(evidence *loop.Evidence) {
	store, s := p.Store, p.began
	repo, err := p.project()
	if err == nil {
		for _, undo := range repo.CutShort(s) {
			evidence.Notify(loop.Notice{Kind: loop.RollbackCutShort, Undo: undo})
		}
	}
	evidence.Checkpoint, err = timeline.Mark(store, repo, s, strconv.Itoa(s.Pass+1))
	if err == nil && repo != nil {
		err = CompareTrees(store, repo, s, evidence)
	}
	if err != nil {
		evidence.Notify(loop.Notice{Kind: loop.NoCheckpoint, Detail: err.Error()})
	}
	if repo != nil && s.Terms.HasEvidence() && err == nil {
		lookForWork(store.Root, repo, s, evidence)
		p.rescuePlan(repo, evidence)
	}
}

// lookForWork adds whether the task, or the item in hand, has any work behind it.
func lookForWork(root string, repo *work.Repo, s loop.State, evidence *loop.Evidence) {
	start := s.Progress.ItemStart()
	if s.Terms.Queue == nil {
		start = s.Progress.Accepted
	}
	noWorkSince := func(then loop.Checkpoint) bool {
		_, changes, err := timeline.AgentsChanges(repo, s, then, evidence.Checkpoint)
		return err == nil && !assignment.ChangesWork(root, s, changes)
	}
	evidence.NoWork = start.Name != "" && !assignment.ChangesWork(root, s, evidence.Changes)
	if start.Name == "" {
		return
	}
	// If no pass did any, what differs from the item's start is what our checks wrote.
	if noPassWorked := evidence.NoWork && s.Progress.NoWork; !noPassWorked && start.Tree != s.Progress.Tree {
		evidence.NoWork = noWorkSince(start)
	}
	if evidence.NoWork && s.Terms.Queue != nil && leftElsewhere(repo, s, evidence.Checkpoint) {
		const elsewhere = "its work is not in the files: it was stashed, reset, or left on another branch"
		evidence.Rejected = cmp.Or(evidence.Rejected, elsewhere)
	}
	if evidence.NoWork && s.Resumes > 0 && start.Name == s.Progress.Start {
		// It may be from before the resume.
		evidence.NoWork = noWorkSince(s.Progress.Accepted)
	}
}

// leftElsewhere reports whether work on the item in hand went to the stash or to another branch.
func leftElsewhere(repo *work.Repo, s loop.State, now loop.Checkpoint) bool {
	start := s.Progress.ItemStart()
	stashed := now.Stashes > start.Stashes && now.Moves > start.Moves
	return stashed || repo.LeftUnmerged(start, now.Head) || repo.WorkedElsewhere(s.ID, s.Progress.Last)
}

// CompareTrees adds how the evidence's checkpoint differs from the loop's last, and whose work that took away.
func CompareTrees(store *state.Store, repo *work.Repo, s loop.State, evidence *loop.Evidence) (err error) {
	now, kept := evidence.Checkpoint, assignment.Files(store.Root, s)
	if s.Progress.Tree != "" {
		var from loop.Checkpoint
		from, evidence.Changes, err = timeline.AgentsChanges(repo, s, s.Progress.PassStart(), now)
		evidence.TreeBefore = from.Tree
	}
	if !s.Terms.HasEvidence() {
		return err
	}
	if s.Terms.Branch != "" && now.Branch != s.Terms.Branch {
		evidence.Displaced = "the branch was changed from " + s.Terms.Branch + " to " +
			work.BranchName(now.Branch)
		return err
	}
	var vanishedErr error
	if _, inFork := store.Worker(); !inFork {
		evidence.Displaced, evidence.Lost, vanishedErr = repo.Vanished(s, now, kept)
	}
	gitMoved := func() bool { return now.Stashes > s.Progress.Last.Stashes || repo.MovedSince(s.Progress.Last) }
	if evidence.Displaced != "" {
		gitMoved = nil
	}
	evidence.Dropped = timeline.Dropped(store, repo, s, now.Tree, gitMoved)
	return cmp.Or(err, vanishedErr)
}

// lookElsewhere adds whether the agent has moved into another worktree, where the checks would not see its work.
func (p *Pass) lookElsewhere(evidence *loop.Evidence) {
	repo, err := p.project()
	if err != nil || !p.began.Terms.HasEvidence() || evidence.Displaced != "" {
		return
	}
	other := repo.OtherWorktree(p.input.Dir)
	if other == "" && p.input.Dir == "" && !assignment.ChangesWork(p.Store.Root, p.began, evidence.Changes) {
		other = repo.WorktreeWithWork(p.began, evidence.Checkpoint.Head)
	}
	if other != "" {
		evidence.Displaced = "the agent is working in the worktree " + other
	}
}
