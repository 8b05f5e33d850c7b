package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Item takes one item's work out of the files, keeps all other work, and opens the item again. It returns
// what it changed, and the command that undoes it.
func Item(c engine.Caller, name string) (string, error) {
	return rollBack(c, func(r *undoing) (string, error) { return r.item(name) })
}

func (r *undoing) item(name string) (string, error) {
	s := r.before
	if s.Status == loop.None {
		return "", text.Error("there is no loop here, so there is no item to undo", timeline.WhoKeepsCheckpoints)
	}
	queue, err := assignment.Queue(r.store, s)
	if err != nil {
		return "", text.Hint(fmt.Errorf("nothing is undone, because the item could not be reopened: %w", err),
			"Repair the plan first")
	}
	h, err := history.Of(r.store, s, queue)
	if err != nil {
		return "", err
	}
	item, err := h.Item(name)
	if err != nil {
		return "", err
	}
	span, err := workToUndo(h, item)
	if err != nil {
		return "", err
	}
	r.repo = h.Repo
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
	if conflict, is := errors.AsType[work.Conflict](err); is {
		return "", explainConflict(h, item, conflict, found)
	} else if err != nil && len(restored.Changes) == 0 && restored.Revert == "" {
		return "", text.Hint(fmt.Errorf("%s is not undone: %w", item.ID, err), "Put that right, and try again")
	}
	then := r.found.Moment.WithoutItem(item.Key, h.Items[item.Key].Kept)
	err = errors.Join(err, r.reopen(item, then, span, &restored))
	return describeUndo(h, item, restored), err
}

// checkBranch refuses a branch that is not the one with the loop's work.
func (r *undoing) checkBranch(now loop.Checkpoint) error {
	s, last := r.before, r.before.Progress.Last
	was := cmp.Or(s.Terms.Branch, last.Branch)
	if now.Branch == was || s.Terms.Branch == "" && r.repo.Contains(now.Head, last.Head) {
		return nil
	}
	return text.Error("the loop's work is on "+work.BranchName(was)+", and this is "+
		work.BranchName(now.Branch), "Go back to "+work.BranchName(was)+", and try again")
}

func workToUndo(h *history.History, item loop.Entry) (undone work.Span, err error) {
	s, done := h.State, h.Items[item.Key]
	if len(done.Kept) == 0 {
		return undone, history.NotInFiles(item, done)
	}
	first := done.Kept[0]
	if len(done.With) > 0 {
		return undone, text.Error("nothing is undone, because "+item.ID+" was finished in one pass with "+
			loop.List(s.Work.IDs(done.With))+", and their work cannot be told apart",
			s.Words().UndoCommand(strconv.Itoa(first.Pass-1))+" goes back to before them all")
	}
	if undone.Steps, _, err = h.Steps(history.RouteOf(done.Kept), item.ID); err != nil {
		return undone, err
	}
	if undone.Base = first.HeadBefore; first.HeadBefore+first.HeadAfter == "" {
		then, err := h.Repo.Find(s.ID, strconv.Itoa(first.Pass))
		if err != nil {
			then, _ = h.Repo.Read(s.ID, "0")
		}
		undone.Base = then.Head
	}
	undone.Keep, undone.Message = assignment.Files(h.Store.Root, s), h.Store.Secrets(s).Hide(item.RevertSubject())
	return undone, nil
}

// explainConflict names, for each file, the later items that changed it, and the user if they did.
func explainConflict(h *history.History, item loop.Entry, files []string, now loop.Checkpoint) error {
	edits, _ := h.Repo.Diff(h.State.Progress.Tree, now.Tree)
	since, later := h.Items[item.Key].Kept[0].Pass, false
	for i, name := range files {
		changedIt := func(record loop.Record) bool {
			return record.Pass > since && slices.Contains(loop.Paths(record.Files), name)
		}
		var who []string
		for _, other := range h.Board {
			if other.Key != item.Key && slices.ContainsFunc(h.Items[other.Key].Kept, changedIt) {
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
			h.State.Words().UndoCommand(strconv.Itoa(since-1))
	}
	return text.Error("nothing is undone, because the work of "+item.ID+" was changed again in "+loop.List(files), hint)
}

// reopen has the loop go on from the files without an item.
func (r *undoing) reopen(item loop.Entry, then loop.Moment, span work.Span, done *work.Restored) error {
	s := r.before
	_, unjudged, err := timeline.AgentsChanges(r.repo, s, s.Progress.PassStart(), r.found.Checkpoint)
	hasUnreviewedWork := s.Progress.BeforeItem.Tree != "" || err != nil ||
		assignment.ChangesWork(r.store.Root, s, unjudged)
	return r.returnTo(then, span, done, func(change *state.Change, now loop.Checkpoint) {
		change.NoteDeleted("your rollback of "+item.ID, done.Changes, done.Undo)
		change.ItemUndone(item.Item)
		if change.Progress.Original.Name != "" && !hasUnreviewedWork {
			change.Progress.Accepted = now
		}
	})
}

func describeUndo(h *history.History, item loop.Entry, restored work.Restored) string {
	id := text.OneLine(item.ID, 0)
	lines := []string{id + " is undone and open again; " + loop.Count(len(restored.Changes), "file") + " changed."}
	lines = append(lines, changedLines(restored)...)
	if restored.Revert != "" {
		lines = append(lines, "What was committed of it is undone by the new commit "+restored.Revert+".")
	}
	if built := h.Board.BuiltOn(item.Key); len(built) > 0 {
		lines = append(lines, "Warning: these depend on "+id+", and stay done: "+text.OneLine(loop.List(built), 0)+".")
	}
	if !h.State.Status.Active() {
		lines = append(lines, "To have it done again: "+hosts.ResumeCommand(h.State))
	}
	if restored.Undo != "" {
		lines = append(lines, "To undo this: ralph-loop rollback "+restored.Undo+h.State.Words().LoopFlag)
	}
	return strings.Join(lines, "\n")
}
