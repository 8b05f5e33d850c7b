package work

import (
	"errors"
	"maps"
	"slices"

	"ralph-loop/internal/loop"
)

// Carried returns an earlier checkpoint with what the user changed, and what was pulled, between it and a later one.
// So all that it differs in from the later one is the agent's, or our own. A change of theirs that cannot be
// made without the agent's is left out, or any touch would make the agent's edit theirs.
func (r *Repo) Carried(loopID string, earlier, later loop.Checkpoint) (loop.Checkpoint, error) {
	now, _ := r.store.read(loopID, later.Name)
	if len(now.others) == 0 {
		return earlier, nil
	}
	then, err := r.store.read(loopID, earlier.Name)
	if err != nil {
		// Which of them came after it is not known.
		return earlier, nil
	}
	shared := 0
	for shared < min(len(then.others), len(now.others)) && then.others[shared] == now.others[shared] {
		shared++
	}
	var changes []difference
	for _, step := range now.others[shared:] {
		found, err := r.differences(step.From, step.To)
		if err != nil {
			return earlier, err
		}
		changes = append(changes, found...)
	}
	then.Checkpoint, then.others = earlier, now.others
	return r.withChanges(then, changes)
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
	unchanged := c.Checkpoint
	if len(changes) == 0 {
		return unchanged, nil
	}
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
