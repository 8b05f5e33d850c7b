package judge

import (
	"context"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// rollBack restores the last good tree, and records what that did. before is the loop as the pass found it.
func (p *Pass) rollBack(before loop.State, result *Result) error {
	store, next, record := p.Store, &result.State, &result.Record
	repo, err := p.project()
	if err != nil {
		return err
	}
	good, err := repo.FindGood(*next)
	if err != nil {
		return err
	}
	found, _ := repo.Read(next.ID, strconv.Itoa(record.Pass))
	found.Loop, found.Moment = next.ID, before.Moment().After(*record)
	restored, err := repo.Revert(found, work.Span{Since: good, Keep: assignment.Files(store.Root, *next)})
	result.Notify(loop.DeletedBy("the rollback of pass "+strconv.Itoa(record.Pass), restored.Changes, restored.Undo)...)
	record.RolledBack = len(restored.Changes) > 0 || restored.Revert != ""
	if record.RolledBack || err == nil {
		result.Notify(rollbackNotice(restored))
	}
	if len(restored.Skipped) > 0 {
		result.Notify(loop.Notice{Kind: loop.NotRestored, Detail: restored.NotRestored()})
	}
	return err
}

func rollbackNotice(restored work.Restored) loop.Notice {
	files := loop.Paths(restored.Changes)
	text := "rolled back " + loop.Count(len(files), "file") + " (" + loop.List(files) + ")"
	switch {
	case len(restored.Changes) == 0 && restored.Revert == "":
		return loop.Notice{Kind: loop.NothingToUndo}
	case len(restored.Changes) == 0:
		text = "undid the pass's commits with a revert commit"
	case restored.Revert != "":
		text += " with a revert commit"
	}
	return loop.Notice{Kind: loop.PassUndone, Detail: text, Undo: restored.Undo}
}

// confirmRollback runs the broken check on the restored files. If it fails there too, the pass was not the
// cause, and every later pass would be undone for nothing.
func confirmRollback(ctx context.Context, store *state.Store, result *Result, room int) {
	s, again := result.State, *result.Broken
	again.Result = ""
	if result.Restore {
		ctx, stop := watchPass(ctx, store, s)
		defer stop()
		again = Checker{Store: store, Label: strconv.Itoa(s.Pass) + "-restored"}.Run(ctx, s, []loop.Check{again})[0]
		if again.Result != loop.Failed {
			return
		}
	}
	var prompt string
	var record loop.Record
	updated, err := store.Update(func(change *state.Change) (err error) {
		if !samePass(change.State, s) {
			return ErrOvertaken
		}
		change.Record = new(result.Record)
		change.FailsAnyway(change.Record, again)
		record = *change.Record
		prompt, err = assignment.Prompt(store, change.State, room)
		return err
	})
	if err == nil {
		result.State, result.Record, result.Prompt = updated, record, prompt
	}
}
