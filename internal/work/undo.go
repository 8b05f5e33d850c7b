package work

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// saveUndo stores a snapshot under a new name, with a copy of its own of each file that is about to change.
func (r *Repo) saveUndo(dir string, now Checkpoint, names []string) (_ Checkpoint, err error) {
	if now.replaced, err = r.keepFiles(dir, names); err != nil {
		return now, err
	}
	if now.Name, err = r.store.nextUndo(); err != nil {
		return now, err
	}
	return now, r.store.write(now)
}

// keepFiles copies what stands at some paths into the store, whatever git makes of it.
func (r *Repo) keepFiles(dir string, names []string) (map[string]file, error) {
	files := map[string]file{}
	var found, ids []string
	for _, name := range names {
		files[name] = file{}
		if info, err := os.Lstat(r.onDisk(name)); err == nil && holdsBytes(info) && r.parentsAreFolders(name) {
			files[name], found = file{mode: modeOf(info)}, append(found, name)
		}
	}
	x := r.newIndex(dir, "undo")
	if err := cmp.Or(x.add(r.storeAlone(), found), x.list(r.storeAlone())); err != nil {
		return nil, err
	}
	for _, kept := range x.entries {
		files[kept.name] = file{form: asStored, mode: files[kept.name].mode, id: kept.entry.id()}
		ids = append(ids, kept.entry.id())
	}
	return files, r.store.sync(ids)
}

// saveUnusual saves an undo for those of some files, which are about to change, that git could not write again as
// they are: it would filter their bytes or forget their mode. unusual are those that differ beyond line ends.
func (r *Repo) saveUnusual(now Checkpoint, names []string) (undo string, unusual []string, err error) {
	dir, release, err := r.workspace()
	if err != nil {
		return "", nil, err
	}
	defer release()
	files, err := r.files(now)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return files[name].form != asStored || files[name] == now.usualFile(files[name].entry)
	})
	if err != nil || len(names) == 0 {
		return "", nil, err
	}
	saved, err := r.saveUndo(dir, now, names)
	return saved.Name, slices.DeleteFunc(names, func(name string) bool { return r.hasCRLF(files[name]) }), err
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
