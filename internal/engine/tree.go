package engine

import (
	"cmp"
	"slices"
	"strconv"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// passesRecalled bounds how far back each pass looks for the items whose work it dropped.
const passesRecalled = 200

// saveTree checkpoints the project. Without git, repo is nil and the tree is only a fingerprint.
func saveTree(store *state.Store, repo *work.Repo, s loop.State, name string) (loop.Checkpoint, error) {
	if repo != nil {
		return repo.Save(s, name)
	}
	fingerprint, err := work.Fingerprint(store.Root, []string{loop.ProgressFile})
	return loop.Checkpoint{Tree: fingerprint}, err
}

// readTree adds to the evidence what the agent did to the project's files.
func (p *Pass) readTree(evidence *loop.Evidence) {
	store, s := p.store, p.began
	repo, err := p.project()
	if err == nil {
		for _, undo := range repo.CutShort(s) {
			evidence.Notify(loop.Notice{Kind: loop.RollbackCutShort, Undo: undo})
		}
	}
	evidence.Checkpoint, err = markTree(store, repo, s, strconv.Itoa(s.Pass+1))
	if err == nil && repo != nil {
		err = compareTrees(store, repo, s, evidence)
	}
	if err != nil {
		evidence.Notify(loop.Notice{Kind: loop.NoCheckpoint, Detail: err.Error()})
	}
	if repo != nil && s.Terms.HasEvidence() && err == nil {
		lookForWork(store.Root, repo, s, evidence)
	}
}

// lookForWork adds whether the task, or the item in hand, has any work behind it.
func lookForWork(root string, repo *work.Repo, s loop.State, evidence *loop.Evidence) {
	start := s.Progress.ItemStart()
	if s.Terms.Queue == nil {
		start = s.Progress.Accepted
	}
	noWorkSince := func(then loop.Checkpoint) bool {
		_, changes, err := agentsChanges(repo, s, then, evidence.Checkpoint)
		return err == nil && !changesWork(root, s, changes)
	}
	evidence.NoWork = start.Name != "" && !changesWork(root, s, evidence.Changes)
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

// changesWork reports whether some changes go beyond the loop's notes, plan and task.
func changesWork(root string, s loop.State, changes []loop.Change) bool {
	kept := keptFiles(root, s)
	return slices.ContainsFunc(changes, func(c loop.Change) bool { return !slices.Contains(kept, c.Path) })
}

// compareTrees adds how the evidence's checkpoint differs from the loop's last, and whose work that took away.
func compareTrees(store *state.Store, repo *work.Repo, s loop.State, evidence *loop.Evidence) (err error) {
	now, kept := evidence.Checkpoint, keptFiles(store.Root, s)
	if s.Progress.Tree != "" {
		var from loop.Checkpoint
		from, evidence.Changes, err = agentsChanges(repo, s, s.Progress.PassStart(), now)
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
	if done := s.Moment().Done; len(done) > 0 && s.Progress.Tree != now.Tree {
		// An item's work is gone whoever took it.
		changes, _ := repo.Diff(s.Progress.Tree, now.Tree)
		work := loop.WorkOf(done, store.Recent(s, passesRecalled), loop.Paths(changes), kept)
		evidence.Dropped = loop.KeysOf(work)
		if evidence.Displaced == "" && len(work) > 0 {
			last := s.Progress.Last
			gitMoved := now.Stashes > last.Stashes || repo.MovedSince(last)
			evidence.Dropped = repo.Dropped(work, s.Progress.Tree, now.Tree, gitMoved)
		}
	}
	return cmp.Or(err, vanishedErr)
}

// keptFiles lists the files that a rollback in a loop leaves as they are: its notes, its plan and its task.
func keptFiles(root string, s loop.State) []string {
	terms := s.Terms
	kept := []string{loop.ProgressFile}
	if terms.Queue != nil && terms.Queue.File != "" {
		// A plan that was moved is kept under both of its names.
		kept = slices.Compact(append(kept, terms.Queue.File, queue.Of(root, s).Locate()))
	}
	if terms.TaskFile != "" {
		kept = append(kept, terms.TaskFile)
	}
	return kept
}

// changedAmong picks the names that some changes touch.
func changedAmong(changes []loop.Change, names []string) []string {
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !changed[name] })
}

// lookElsewhere adds whether the agent has moved into another worktree, where the checks would not see its work.
func (p *Pass) lookElsewhere(evidence *loop.Evidence) {
	repo, err := p.project()
	if err != nil || !p.began.Terms.HasEvidence() || evidence.Displaced != "" {
		return
	}
	other := repo.OtherWorktree(p.input.Dir)
	if other == "" && p.input.Dir == "" && !changesWork(p.store.Root, p.began, evidence.Changes) {
		other = repo.WorktreeWithWork(p.began, evidence.Checkpoint.Head)
	}
	if other != "" {
		evidence.Displaced = "the agent is working in the worktree " + other
	}
}
