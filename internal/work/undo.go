package work

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// saveUndo stores a snapshot under a new name, with a copy of its own of each file that is about to change.
func (r *Repo) saveUndo(now Checkpoint, names []string) (Checkpoint, error) {
	now.replaced = map[string]file{}
	for _, name := range names {
		f, err := r.keepFile(now.Tree, name)
		if err != nil {
			return now, err
		}
		now.replaced[name] = f
	}
	var err error
	if now.Name, err = r.store.nextUndo(); err != nil {
		return now, err
	}
	return now, r.store.write(now)
}

// keepFile copies what stands at a path into the store, whatever git makes of it.
func (r *Repo) keepFile(anyID, name string) (file, error) {
	info, err := os.Lstat(r.onDisk(name))
	if err != nil || !holdsBytes(info) || !r.parentsAreFolders(name) {
		return file{}, nil
	}
	id, err := r.copyToStore(anyID, name, true)
	if err != nil {
		return file{}, fmt.Errorf("cannot keep a copy of %s: %w", name, err)
	}
	return file{form: asStored, mode: modeOf(info), id: id}, nil
}

// SaveUndo keeps files that something other than a rollback is about to change, and returns the undo's name.
// Under alias, the loop has the same checkpoint as a whole tree.
func (r *Repo) SaveUndo(s loop.State, alias string, names []string) (string, error) {
	return r.saveChosen(s, alias, func(Checkpoint) []string { return names })
}

// SaveUnusual is SaveUndo for those of the files that git could not write again as they are: it would filter
// their bytes or forget their mode. With none, there is no undo. unusual are those that differ beyond line ends.
func (r *Repo) SaveUnusual(s loop.State, names []string) (undo string, unusual []string, err error) {
	undo, err = r.saveChosen(s, "", func(now Checkpoint) []string {
		usual := func(name string) bool { return now.exact[name].form != asStored }
		unusual = slices.DeleteFunc(slices.Clone(names), usual)
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return now.exact[name].id == "" })
	})
	return undo, unusual, err
}

func (r *Repo) saveChosen(s loop.State, alias string, choose func(Checkpoint) []string) (string, error) {
	release, err := r.store.use()
	if err != nil {
		return "", err
	}
	defer release()
	now, err := r.snapshot(s.ID, s.Moment())
	if err != nil {
		return "", err
	}
	names := choose(now.Checkpoint)
	if len(names) == 0 && alias == "" {
		return "", nil
	}
	now.alias = alias
	undo, err := r.saveUndo(now.Checkpoint, names)
	return undo.Name, err
}

// PutBack restores an undo's own files and nothing else.
func (r *Repo) PutBack(s loop.State, name string) error {
	undo, err := r.store.read(s.ID, name)
	if err == nil {
		// As another loop's, it can bring back no commit.
		_, err = r.Restore(Checkpoint{Moment: s.Moment()}, undo, nil)
	}
	return err
}

// CutShort names the undos of a rollback of the pass under way, which a kill kept from being recorded.
func (r *Repo) CutShort(s loop.State) (names []string) {
	if path, _ := r.store.recordPath(s.ID, strconv.Itoa(s.Pass+1)); !disk.Exists(path) {
		return nil
	}
	undos, _ := r.store.all(s.ID, undoPrefix+"*")
	for _, undo := range undos {
		if undo.Moment.Pass > s.Pass {
			names = append(names, undo.Name)
		}
	}
	return names
}
