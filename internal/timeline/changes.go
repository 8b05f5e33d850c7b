package timeline

import (
	"cmp"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// AgentsChanges lists what differs between two checkpoints, but for what the user changed and what was pulled.
// from is the earlier one with those. In a monorepo, it has the changes around the project too.
func AgentsChanges(repo *work.Repo, s loop.State, earlier, later loop.Checkpoint) (
	from loop.Checkpoint, changes []loop.Change, err error,
) {
	if from, err = repo.Carried(s.ID, earlier, later); err == nil {
		changes, err = repo.Diff(from.Tree, later.Tree)
	}
	around, aroundErr := repo.Around(s.ID, earlier, later)
	return from, append(changes, around.Changes...), cmp.Or(err, aroundErr)
}

// ChangedSinceLastPass reports whether the work differs from what the checks last saw.
func ChangedSinceLastPass(store *state.Store, s loop.State) bool {
	repo, _ := work.Open(store.Root)
	now, err := Save(store, repo, s, "now")
	if err != nil || repo == nil {
		return now.Tree != s.Progress.Tree
	}
	changes, err := repo.Diff(s.Progress.Tree, now.Tree)
	return err != nil || assignment.ChangesWork(store.Root, s, changes)
}

// Leftovers marks the timeline under a name, and lists the uncommitted files that are as a command of ours left them.
func Leftovers(repo *work.Repo, s loop.State, name string) ([]string, error) {
	if s.Progress.Last.Name == "" {
		return nil, nil
	}
	latest, holder := repo.Latest(s)
	if _, err := repo.Mark(s, name, latest, holder); err != nil {
		return nil, err
	}
	now, err := repo.Whose(s.ID, name)
	return now.Uncommitted(work.Setup, work.Checks, work.Generated), err
}

// FilesNow stands for the files as they are, so that a change can be noticed.
func FilesNow(store *state.Store, repo *work.Repo, s loop.State) (string, error) {
	if _, inFork := store.Worker(); inFork {
		found, err := work.Open(store.Root)
		if err != nil {
			return "", err
		}
		return work.FingerprintRepository(found.Top())
	}
	now, err := Save(store, repo, s, "review")
	return now.Tree, err
}

// ChangedAmong picks the names that some changes touch.
func ChangedAmong(changes []loop.Change, names []string) []string {
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !changed[name] })
}

// Checkpoints opens a loop's checkpoints for reading, also when its worktree is gone.
func Checkpoints(store *state.Store) (*work.Repo, error) {
	w := store.Worktree()
	if w == nil || disk.Exists(w.Root) {
		return work.Open(store.Root)
	}
	repo, err := work.Open(w.Project)
	if err != nil {
		return nil, err
	}
	return repo.OfRemoved(w.Name()), nil
}

// WhoKeepsCheckpoints is the hint for a loop that has none.
const WhoKeepsCheckpoints = "Loops with checks, a score or a queue keep one for each pass"

// passesRecalled bounds how far back Dropped looks.
const passesRecalled = 200

// Dropped lists the done items whose work a tree no longer has, whoever took it. gitMoved says whether git may have.
// If it is nil, the tree is another line of work, and any change to an item's files counts.
func Dropped(store *state.Store, repo *work.Repo, s loop.State, tree string, gitMoved func() bool) []string {
	done := s.Moment().Done
	if len(done) == 0 || s.Progress.Tree == tree {
		return nil
	}
	changes, _ := repo.Diff(s.Progress.Tree, tree)
	touched := loop.WorkOf(done, store.Recent(s, passesRecalled), loop.Paths(changes), assignment.Files(store.Root, s))
	if gitMoved == nil || len(touched) == 0 {
		return loop.KeysOf(touched)
	}
	return repo.Dropped(touched, s.Progress.Tree, tree, gitMoved())
}
