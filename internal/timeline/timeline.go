// Package timeline marks a loop's files at each change of hands, and says whose a change is.
package timeline

import (
	"cmp"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// FoundAtStart names the checkpoint from before the first checks.
const FoundAtStart = "found"

// Begin tells the user's uncommitted files from what the first checks will write. What --setup changed in a
// tracked file is not theirs either, unless it could have copied their changes in.
func Begin(store *state.Store, s loop.State) {
	repo, err := work.Open(store.Root)
	if err != nil {
		return
	}
	var prepared []string
	if w := store.Worktree(); w != nil {
		if checkout, err := work.Open(w.Project); err == nil {
			prepared = loop.Without(repo.Modified(), checkout.Modified())
		}
	}
	// Without it, all that is uncommitted is the user's.
	_ = cmp.Or(repo.Begin(s, FoundAtStart, prepared), repo.ListIgnored(s, FoundAtStart))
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
		Withdraw(store, repo, s, Private(store, s))
		_, _ = repo.Mark(s, work.Tip, latest, holder)
	}
}

// isInPlace is false once git has taken the work away. To put it back is no change of the user's.
func isInPlace(repo *work.Repo, latest work.Checkpoint) bool {
	return repo.Branch() == latest.Branch && repo.Stashes() <= latest.Stashes
}

// Mark is Save at the end of a turn of the agent's, or of the user's.
func Mark(store *state.Store, repo *work.Repo, s loop.State, name string) (loop.Checkpoint, error) {
	if repo == nil {
		return Save(store, nil, s, name)
	}
	latest, holder := repo.Latest(s)
	now, err := repo.Mark(s, name, latest, holder)
	return now.Checkpoint, err
}

// MarkOurs is Save after commands of ours, which began with the files of another checkpoint.
func MarkOurs(store *state.Store, repo *work.Repo, s loop.State, name, since string, by work.Hand) (
	loop.Checkpoint, error,
) {
	if repo == nil {
		return Save(store, nil, s, name)
	}
	before, _ := repo.Read(s.ID, since)
	now, err := repo.Mark(s, name, before, by)
	return now.Checkpoint, err
}

// MarkMerge ends the turn of fan-in, which has written some files in the checkout.
func MarkMerge(repo *work.Repo, s loop.State, name string, written []string) (loop.Checkpoint, error) {
	latest, _ := repo.Latest(s)
	now, err := repo.MarkMerged(s, name, latest, written)
	return now.Checkpoint, err
}

// MarkWritten keeps what a parallel run wrote outside a pass from counting as the user's.
func MarkWritten(repo *work.Repo, s loop.State, written []string) error {
	_, err := MarkMerge(repo, s, work.Tip, written)
	return err
}

// Save checkpoints the project. Without git, repo is nil and the tree is only a fingerprint.
func Save(store *state.Store, repo *work.Repo, s loop.State, name string) (loop.Checkpoint, error) {
	if repo != nil {
		return repo.Save(s, name)
	}
	fingerprint, err := work.Fingerprint(store.Root, []string{loop.ProgressFile})
	return loop.Checkpoint{Tree: fingerprint}, err
}
