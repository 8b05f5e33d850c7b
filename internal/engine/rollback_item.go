package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// RollbackItem takes one item's work out of the files, keeps all other work, and opens the item again. It returns
// what it changed, and the command that undoes it.
func RollbackItem(c Caller, name string) (string, error) {
	return c.rollBack(func(r *rollback) (string, error) { return r.item(name) })
}

func (r *rollback) item(name string) (string, error) {
	s := r.before
	if s.Status == loop.None {
		return "", text.Error("there is no loop here, so there is no item to undo", whoKeepsCheckpoints)
	}
	queue, err := LoadQueue(r.store, s)
	if err != nil {
		return "", text.Hint(fmt.Errorf("nothing is undone, because the item could not be reopened: %w", err),
			"Repair the plan first")
	}
	h, err := historyOf(r.store, s, queue)
	if err != nil {
		return "", err
	}
	item, err := h.item(name)
	if err != nil {
		return "", err
	}
	span, err := h.workToUndo(item)
	if err != nil {
		return "", err
	}
	r.repo = h.repo
	release, err := r.hold()
	if err != nil {
		return "", err
	}
	defer release()
	found := r.found.Checkpoint
	if err := r.checkBranch(found); err != nil {
		return "", err
	}
	restored, err := r.repo.Revert(r.found, span)
	if conflict, is := errors.AsType[git.Conflict](err); is {
		return "", h.explainConflict(item, conflict, found)
	} else if err != nil && len(restored.Changes) == 0 && restored.Revert == "" {
		return "", text.Hint(fmt.Errorf("%s is not undone: %w", item.ID, err), "Put that right, and try again")
	}
	then := r.found.Moment.WithoutItem(item.Key, h.items[item.Key].Kept)
	err = errors.Join(err, r.reopen(item, then, span, &restored))
	return h.describeUndo(item, restored), err
}

// checkBranch refuses a branch that is not the one with the loop's work.
func (r *rollback) checkBranch(now loop.Checkpoint) error {
	s, last := r.before, r.before.Progress.Last
	was := cmp.Or(s.Terms.Branch, last.Branch)
	if now.Branch == was || s.Terms.Branch == "" && r.repo.Contains(now.Head, last.Head) {
		return nil
	}
	return text.Error("the loop's work is on "+work.BranchName(was)+", and this is "+
		work.BranchName(now.Branch), "Go back to "+work.BranchName(was)+", and try again")
}

func (h *History) workToUndo(item loop.Entry) (undone work.Span, err error) {
	s, history := h.State, h.items[item.Key]
	if len(history.Kept) == 0 {
		return undone, notInFiles(item, history)
	}
	first := history.Kept[0]
	if len(history.With) > 0 {
		return undone, text.Error("nothing is undone, because "+item.ID+" was finished in one pass with "+
			loop.List(s.Work.IDs(history.With))+", and their work cannot be told apart",
			s.UndoCommand(strconv.Itoa(first.Pass-1))+" goes back to before them all")
	}
	if undone.Steps, _, err = h.steps(routeOf(history.Kept), item.ID); err != nil {
		return undone, err
	}
	if undone.Base = first.HeadBefore; first.HeadBefore+first.HeadAfter == "" {
		then, err := h.repo.Find(s.ID, strconv.Itoa(first.Pass))
		if err != nil {
			then, _ = h.repo.Read(s.ID, "0")
		}
		undone.Base = then.Head
	}
	undone.Keep, undone.Message = keptFiles(h.store.Root, s), Secrets(h.store, s).Hide(item.RevertSubject())
	return undone, nil
}

// explainConflict names, for each file, the later items that changed it, and the user if they did.
func (h *History) explainConflict(item loop.Entry, files []string, now loop.Checkpoint) error {
	edits, _ := h.repo.Diff(h.State.Progress.Tree, now.Tree)
	since, later := h.items[item.Key].Kept[0].Pass, false
	for i, name := range files {
		changedIt := func(record loop.Record) bool {
			return record.Pass > since && slices.Contains(loop.Paths(record.Files), name)
		}
		var who []string
		for _, other := range h.board {
			if other.Key != item.Key && slices.ContainsFunc(h.items[other.Key].Kept, changedIt) {
				who, later = append(who, other.ID), true
			}
		}
		if len(who) == 0 || slices.Contains(loop.Paths(edits), name) {
			who = append(who, "edits outside the loop's items")
		}
		files[i] = text.Visible(name) + " (by " + loop.List(who) + ")"
	}
	hint := "Take those edits out, and try again"
	if later {
		hint = "Undo the later items first, or go back to before them all with " +
			h.State.UndoCommand(strconv.Itoa(since-1))
	}
	return text.Error("nothing is undone, because the work of "+item.ID+" was changed again in "+loop.List(files), hint)
}

// reopen has the loop go on from the files without an item.
func (r *rollback) reopen(item loop.Entry, then loop.Moment, span work.Span, done *work.Restored) error {
	s := r.before
	_, unjudged, err := agentsChanges(r.repo, s, s.Progress.PassStart(), r.found.Checkpoint)
	hasUnreviewedWork := s.Progress.BeforeItem.Tree != "" || err != nil || changesWork(r.store.Root, s, unjudged)
	return r.returnTo(then, span, done, func(change *state.Change, now loop.Checkpoint) {
		change.NoteDeleted("your rollback of "+item.ID, done.Changes, done.Undo)
		change.ItemUndone(item.Item)
		if change.Progress.Original.Name != "" && !hasUnreviewedWork {
			change.Progress.Accepted = now
		}
	})
}

func (h *History) describeUndo(item loop.Entry, restored work.Restored) string {
	id := text.OneLine(item.ID, 0)
	lines := []string{id + " is undone and open again; " + loop.Count(len(restored.Changes), "file") + " changed."}
	lines = append(lines, changedLines(restored)...)
	if restored.Revert != "" {
		lines = append(lines, "What was committed of it is undone by the new commit "+restored.Revert+".")
	}
	if built := h.board.BuiltOn(item.Key); len(built) > 0 {
		lines = append(lines, "Warning: these depend on "+id+", and stay done: "+text.OneLine(loop.List(built), 0)+".")
	}
	if !h.State.Status.Active() {
		lines = append(lines, "To have it done again: "+ResumeCommand(h.State))
	}
	if restored.Undo != "" {
		lines = append(lines, "To undo this: ralph-loop rollback "+restored.Undo+h.State.LoopFlag())
	}
	return strings.Join(lines, "\n")
}
