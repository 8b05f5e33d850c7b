package pass

import (
	"errors"
	"strconv"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/protect"
	"ralph-loop/state"
)

// snapshot checkpoints the project. Without git there is no Repo, and the tree is only a fingerprint.
func snapshot(store *state.Store, s loop.State, name string) (loop.Checkpoint, *checkpoint.Repo, error) {
	repo, err := checkpoint.Open(store.Root)
	if errors.Is(err, checkpoint.ErrNoRepo) {
		fingerprint, err := checkpoint.Fingerprint(store.Root, []string{loop.ProgressFile})
		return loop.Checkpoint{Tree: fingerprint}, nil, err
	}
	if err != nil {
		return loop.Checkpoint{}, nil, err
	}
	saved, err := repo.Save(s.ID, name)
	if err == nil && s.Progress.Tree == "" {
		// This is the loop's first. Old refs that stay a little longer do no harm.
		_ = repo.Prune(s.ID)
	}
	return saved, repo, err
}

// readTree adds to the evidence what the agent did to the project's files.
func readTree(store *state.Store, s loop.State, evidence *loop.Evidence) {
	saved, repo, err := snapshot(store, s, strconv.Itoa(s.Pass+1))
	if before := s.Progress.Tree; err == nil && repo != nil && before != "" && before != saved.Tree {
		evidence.Changes, err = repo.Diff(before, saved.Tree)
	}
	if err != nil {
		evidence.Warnings = append(evidence.Warnings, "the tree could not be checkpointed: "+err.Error())
	}
	evidence.Checkpoint = saved
	for _, change := range evidence.Changes {
		if change.Kind != "added" && protect.IsTest(change.Path) {
			evidence.Tests = append(evidence.Tests, change.Path)
		}
	}
}

// Kept lists the files that a rollback in a loop leaves as they are: its notes, its plan and its task.
func Kept(terms loop.Terms) []string {
	kept := []string{loop.ProgressFile}
	if terms.Queue != nil && terms.Queue.File != "" {
		kept = append(kept, terms.Queue.File)
	}
	if terms.TaskFile != "" {
		kept = append(kept, terms.TaskFile)
	}
	return kept
}

// undo restores the last good tree, and says what that changed.
func undo(store *state.Store, s loop.State) (string, error) {
	repo, err := checkpoint.Open(store.Root)
	if err != nil {
		return "", err
	}
	restored, err := repo.Restore(s.ID, s.Progress.Good, Kept(s.Terms))
	if err != nil {
		return "", err
	}
	var files []string
	for _, change := range restored.Changes {
		files = append(files, change.Path)
	}
	text := "rolled back " + loop.Count(len(files), "file") + " (" + loop.List(files) + ")"
	if restored.Revert != "" {
		text += " with a revert commit"
	}
	return text + "; `ralph-loop rollback " + restored.Undo + "` undoes that", nil
}

// absorbOwnChanges moves the next pass's starting tree past what our checks, marks and rollbacks
// wrote, or that would pass for the agent's progress. It looks only where it has cause to.
func absorbOwnChanges(store *state.Store, before loop.State, outcome loop.Outcome) loop.State {
	s := outcome.State
	onlyChecks := !outcome.Restore && len(outcome.Marks) == 0 && s.Terms.OnPass == ""
	suspect := len(outcome.Record.Checks) > 0 && (s.Progress.ChecksWrite || outcome.NewResults || len(before.Progress.Checks) == 0 || s.Pass == 1)
	if !s.Status.Active() || !s.WatchesTree() || onlyChecks && !suspect {
		return s
	}
	now, _, err := snapshot(store, s, "next")
	if err != nil || now.Tree == s.Progress.Tree && !outcome.Restore {
		return s
	}
	updated, err := store.Update(func(change *state.Change) error {
		if !samePass(change.State, s) {
			return state.Unchanged
		}
		change.Progress.Tree, change.Progress.ChecksWrite = now.Tree, change.Progress.ChecksWrite || onlyChecks
		if outcome.Restore {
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
