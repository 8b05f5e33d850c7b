package control

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/pass"
	"ralph-loop/internal/printable"
	"ralph-loop/internal/queue"
	"ralph-loop/state"
)

// Rollback restores the tree as it was after a pass. With no name it undoes what has changed since the
// last pass or, if nothing has, that pass. It returns what it changed, and the command that undoes it.
func Rollback(c Caller, name string) (string, error) {
	if err := c.userOnly("rollback"); err != nil {
		return "", err
	}
	store := c.Store()
	s, err := store.Read()
	if err != nil {
		return "", err
	}
	if s.Status == loop.None {
		return "", errors.New("there is no loop here, so there is no checkpoint\nLoops with checks, a score or a queue keep one for each pass")
	}
	repo, err := checkpoint.Open(store.Root)
	if err != nil {
		return "", fmt.Errorf("there are no checkpoints: %w\nThey need git and a repository", err)
	}
	if name == "" {
		if name, err = latestDifferent(store, repo, s); err != nil {
			return "", err
		}
	}
	to, err := repo.Find(s.ID, name)
	if errors.Is(err, checkpoint.ErrNotFound) {
		if !s.WatchesTree() {
			return "", errors.New("a plain loop keeps no checkpoints\nLoops with checks, a score or a queue keep one for each pass")
		}
		return "", fmt.Errorf("this loop has no checkpoint %q\nGive a pass from 0, the start, to %d", name, s.Pass)
	}
	if err != nil {
		return "", err
	}

	// Checks must not run, nor a pass be counted, over a tree that is half restored.
	release, err := store.HoldPass()
	if err != nil {
		return "", errors.New("the loop's checks are running\nRun `ralph-loop pause` first")
	}
	defer release()
	kept := []string{loop.ProgressFile}
	if s.Terms.Queue != nil {
		kept = pass.Kept(s.Terms)
	}
	restored, err := repo.Restore(s.ID, to, kept)
	if errors.Is(err, checkpoint.ErrBranchChanged) {
		return "", fmt.Errorf("%w\nGo back to %s, with no merge or rebase under way, and try again", err, strings.TrimPrefix(to.Branch, "refs/heads/"))
	}
	if err != nil {
		return "", err
	}
	return describeRollback(name, restored), forgetAfter(store, s, name, to)
}

// latestDifferent names the last pass that was kept and whose files are not the present ones.
func latestDifferent(store *state.Store, repo *checkpoint.Repo, s loop.State) (string, error) {
	if !s.WatchesTree() {
		return "0", nil
	}
	now, err := repo.Save(s.ID, "now")
	if err != nil {
		return "", err
	}
	records, err := store.Journal(s)
	if err != nil {
		return "", err
	}
	kept := pass.Kept(s.Terms)
	for _, record := range slices.Backward(records) {
		if record.TreeAfter == "" || record.RolledBack {
			continue
		}
		changes, err := repo.Diff(record.TreeAfter, now.Tree)
		if err != nil || slices.ContainsFunc(changes, func(c loop.Change) bool { return !slices.Contains(kept, c.Path) }) {
			return strconv.Itoa(record.Pass), err
		}
	}
	return "0", nil
}

// forgetAfter brings the loop's record in line with the restored tree: the items of the undone passes are open again.
func forgetAfter(store *state.Store, s loop.State, name string, to loop.Checkpoint) error {
	records, err := store.Journal(s)
	if err != nil {
		return err
	}
	_, err = store.Update(func(change *state.Change) error {
		if change.ID != s.ID {
			return state.Unchanged
		}
		marks := change.Rewind(name, to, records)
		if len(marks) == 0 {
			return nil
		}
		if err := queue.Write(store.Root, *change.Terms.Queue, marks); err != nil {
			return err
		}
		if loaded, _ := pass.LoadQueue(store, change.State); loaded != nil {
			change.Work.TakeNext(*loaded)
		}
		return nil
	})
	return err
}

func describeRollback(name string, restored checkpoint.Restored) string {
	lines := []string{"Restored checkpoint " + name + "; " + loop.Count(len(restored.Changes), "file") + " changed."}
	for _, change := range restored.Changes {
		lines = append(lines, fmt.Sprintf("  %-8s %s", change.Kind, printable.Command(change.Path)))
	}
	if restored.Revert != "" {
		lines = append(lines, "What was committed since is undone by the new commit "+restored.Revert+".")
	}
	return strings.Join(append(lines, "To undo this: ralph-loop rollback "+restored.Undo), "\n")
}
