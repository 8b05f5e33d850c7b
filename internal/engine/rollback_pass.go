package engine

import (
	"context"
	"strconv"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// rollBack restores the last good tree, and has the pass's record say what that did. before is the loop as the pass found it.
func rollBack(store *state.Store, before loop.State, outcome *loop.Outcome) error {
	next, record := &outcome.State, &outcome.Record
	repo, err := checkpoint.Open(store.Root)
	if err != nil {
		return err
	}
	good, err := repo.FindGood(*next)
	if err != nil {
		return err
	}
	restored, err := repo.Restore(next.ID, before.Moment().After(*record), good, Kept(next.Terms))
	next.NoteDeleted("the rollback of pass "+strconv.Itoa(record.Pass), restored.Changes, restored.Undo)
	if record.RolledBack = len(restored.Changes) > 0 || restored.Revert != ""; record.RolledBack || err == nil {
		record.Warnings = append(record.Warnings, rollbackWarning(restored))
	}
	if len(restored.Skipped) > 0 {
		text := "the rollback could not restore " + restored.NotRestored()
		record.Warnings, next.Feedback = append(record.Warnings, text), append(next.Feedback, "The rollback could not restore "+restored.NotRestored()+".")
		next.Warn(text)
	}
	return err
}

func rollbackWarning(restored checkpoint.Restored) string {
	text := "rolled back " + loop.Count(len(restored.Changes), "file") + " (" + loop.List(loop.Paths(restored.Changes)) + ")"
	switch {
	case len(restored.Changes) == 0 && restored.Revert == "":
		return "the pass made things worse, but it changed no file that a rollback restores"
	case len(restored.Changes) == 0:
		text = "undid the pass's commits with a revert commit"
	case restored.Revert != "":
		text += " with a revert commit"
	}
	return text + "; " + loop.UndoCommand(restored.Undo) + " undoes that"
}

// confirmRollback runs the broken check on the restored files. If it fails there too, the pass was not the
// cause, and every later pass would be undone for nothing.
func confirmRollback(ctx context.Context, store *state.Store, result *Result, room int) {
	s, again := result.State, *result.Broken
	if again.Result = ""; result.Restore {
		ctx, stop := Watch(ctx, store, s)
		defer stop()
		again = runChecks(ctx, store, s, []loop.Check{again}, strconv.Itoa(s.Pass)+"-restored", nil)[0]
		if again.Result != loop.Failed {
			return
		}
	}
	var warning, prompt string
	updated, err := store.Update(func(change *state.Change) (err error) {
		if !samePass(change.State, s) {
			return ErrOvertaken
		}
		warning = change.FailsAnyway(again)
		prompt, err = Prompt(store, change.State, room)
		return err
	})
	if err == nil {
		result.State, result.Prompt, result.Record.Warnings = updated, prompt, append(result.Record.Warnings, warning)
	}
}
