package work

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"ralph-loop/internal/loop"
)

// Carried returns an earlier checkpoint with what the user changed, and what was pulled, between it and a later one.
// So all that it differs in from the later one is the agent's, or our own. A change of theirs that cannot be
// made without the agent's is left out, or any touch would make the agent's edit theirs.
func (r *Repo) Carried(loopID string, earlier, later loop.Checkpoint) (loop.Checkpoint, error) {
	return r.carried(loopID, earlier, later, func(turn) bool { return true })
}

// Unedited lists what differs between two checkpoints, but for the edits of the user's that a Revert keeps.
func (r *Repo) Unedited(loopID string, earlier, later loop.Checkpoint) ([]loop.Change, error) {
	edited, errCarry := r.carried(loopID, earlier, later, turn.edits)
	rest, errRest := r.Diff(edited.Tree, later.Tree)
	all, err := r.Diff(earlier.Tree, later.Tree)
	deleted := slices.DeleteFunc(all, func(c loop.Change) bool { return c.Kind != "deleted" })
	return append(rest, deleted...), errors.Join(errCarry, errRest, err)
}

func (r *Repo) carried(loopID string, earlier, later loop.Checkpoint, wanted func(turn) bool) (loop.Checkpoint, error) {
	now, _ := r.store.read(loopID, later.Name)
	if len(now.others) == 0 {
		return earlier, nil
	}
	then, err := r.store.read(loopID, earlier.Name)
	if err != nil {
		// Which of them came after it is not known.
		return earlier, nil
	}
	changes, err := r.changesBetween(then, now, wanted)
	if err != nil {
		return earlier, err
	}
	then.Checkpoint, then.others = earlier, now.others
	return r.withChanges(then, changes)
}

// changesBetween lists what was changed, oldest first, in some of the others' turns between two checkpoints.
func (r *Repo) changesBetween(then, now Checkpoint, wanted func(turn) bool) (changes []difference, err error) {
	shared := 0
	for shared < min(len(then.others), len(now.others)) && then.others[shared] == now.others[shared] {
		shared++
	}
	for _, t := range now.others[shared:] {
		if !wanted(t) {
			continue
		}
		found, err := r.differences(t.From, t.To)
		if err != nil {
			return nil, err
		}
		changes = append(changes, found...)
	}
	return changes, nil
}

// WithFilesOf returns a checkpoint in which some files are as another has them.
func (r *Repo) WithFilesOf(loopID string, c, other loop.Checkpoint, names []string) (loop.Checkpoint, error) {
	saved, errRead := r.store.read(loopID, c.Name)
	changes, errDiff := r.differences(c.Tree, other.Tree)
	if err := errors.Join(errRead, errDiff); err != nil {
		return c, err
	}
	wanted := newPathSet(names)
	saved.Checkpoint = c
	return r.withChanges(saved, slices.DeleteFunc(changes, func(d difference) bool { return !wanted[d.path] }))
}

// withChanges saves a copy of a checkpoint with those of some changes that do not conflict with it.
func (r *Repo) withChanges(c Checkpoint, changes []difference) (loop.Checkpoint, error) {
	if len(changes) == 0 {
		return c.Checkpoint, nil
	}
	question := fmt.Sprint(c.Loop, c.Checkpoint, c.others, changes)
	return once(r, question, func() (loop.Checkpoint, error) { return r.saveChanged(c, changes) })
}

func (r *Repo) saveChanged(c Checkpoint, changes []difference) (loop.Checkpoint, error) {
	unchanged := c.Checkpoint
	dir, release, err := r.workspace()
	if err != nil {
		return unchanged, err
	}
	defer release()
	entries, err := r.entries(c.Tree)
	if err != nil {
		return unchanged, err
	}
	c.exact = maps.Clone(c.exact)
	for _, d := range changes {
		present, exists := entries[d.path]
		if !exists {
			present = d.from.none()
		}
		switch merged, err := r.merge(dir, present, d); {
		case errors.Is(err, errConflict), merged == present:
		case err != nil:
			return unchanged, err
		case merged.submodule():
			entries[d.path] = merged
		default:
			entries[d.path], c.exact[d.path] = merged, file{form: asCheckedOut}
		}
	}
	if c.Tree, err = r.treeOf(dir, entries); err != nil {
		return unchanged, err
	}
	c.Name = "with-" + c.Tree
	return c.Checkpoint, r.store.write(c)
}
