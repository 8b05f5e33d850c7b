package work

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// unpack writes the wanted files to the scratch folder, and returns where each is. It gives up those whose bytes
// are gone.
func (r *reverting) unpack() (map[string]string, error) {
	entries := map[string]entry{}
	for name, want := range r.wanted {
		if want.form != absent {
			entries[name] = want.source()
		}
	}
	gone, err := r.gone(entries)
	unpacked, files := map[string]string{}, filepath.Join(r.dir, "files")
	var asTheyAre, filtered []string
	for name := range entries {
		if gone[name] {
			delete(r.wanted, name)
			r.skip(name, noLongerKept)
			continue
		}
		if unpacked[name] = filepath.Join(files, r.prefix, name); r.wanted[name].form == asCheckedOut {
			filtered = append(filtered, name)
		} else {
			asTheyAre = append(asTheyAre, name)
		}
	}
	x := r.newIndex(r.dir, "unpack")
	err = cmp.Or(err, x.set(r.storeAlone(), entries),
		x.checkOut(r.unfiltered(), asTheyAre, files), x.checkOut(r.withStore(), filtered, files))
	for name, path := range unpacked {
		if err == nil && r.wanted[name].form == withCRLF {
			text, errRead := os.ReadFile(path)
			err = errors.Join(errRead, os.WriteFile(path, toCRLF(text), 0o600))
		}
		err = cmp.Or(err, r.giveMode(path, name))
	}
	return unpacked, err
}

// giveMode sets the mode of a file that git unpacked. Where none was saved, a private file stays private.
func (r *reverting) giveMode(unpacked, name string) error {
	info, err := os.Lstat(unpacked)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if saved := r.wanted[name].mode; saved != 0 {
		return os.Chmod(unpacked, saved)
	}
	old, err := os.Lstat(r.onDisk(name))
	if err != nil || !old.Mode().IsRegular() {
		return nil
	}
	readers := old.Mode().Perm() & 0o444
	return os.Chmod(unpacked, old.Mode().Perm()&0o666|info.Mode().Perm()&(readers>>2))
}

// replaceFiles deletes first, since a folder may have to make way for a file. before is what the undo holds.
// Whatever else stands in a file's place is in no checkpoint, and stays.
func (r *reverting) replaceFiles(unpacked map[string]string, before map[string]file) error {
	var failures []error
	note := func(name, kind string, err error) {
		failures = append(failures, err)
		if err == nil {
			r.Changes = append(r.Changes, loop.Change{Path: name, Kind: kind})
		}
	}
	for name, want := range r.wanted {
		if want.form == absent && before[name].form != absent {
			note(name, "deleted", r.deleteFile(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unpacked)) {
		switch {
		case before[name].form != absent:
			note(name, "modified", r.moveIn(unpacked[name], name))
		case r.parentsAreFolders(name) && isVacant(r.onDisk(name)):
			note(name, "added", r.moveIn(unpacked[name], name))
		default:
			r.skip(name, "an ignored or unsaved file is in its way")
		}
	}
	slices.SortFunc(r.Changes, func(a, b loop.Change) int { return strings.Compare(a.Path, b.Path) })
	return errors.Join(failures...)
}

// deleteFile also removes the folders that it leaves empty.
func (r *Repo) deleteFile(name string) error {
	if err := os.Remove(r.onDisk(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if os.Remove(r.onDisk(dir)) != nil {
			break
		}
	}
	return nil
}

// parentsAreFolders keeps us from writing through a symlink, or over a file that no checkpoint holds.
func (r *Repo) parentsAreFolders(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(r.onDisk(dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// isVacant reports that nothing is at a path, once it has removed empty folders there.
func isVacant(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, _ := os.ReadDir(name)
	for _, e := range entries {
		isVacant(filepath.Join(name, e.Name()))
	}
	return os.Remove(name) == nil
}

// makeFolder makes a missing folder and its parents, with the modes that they had.
func (r *reverting) makeFolder(dir string) error {
	if dir == "." || disk.Exists(r.onDisk(dir)) {
		return nil
	}
	if err := errors.Join(r.makeFolder(path.Dir(dir)), os.Mkdir(r.onDisk(dir), 0o777)); err != nil {
		return err
	}
	if then := r.Since.exact[dir]; then.form == folder {
		// Its files are still to come, so it must be writable.
		return os.Chmod(r.onDisk(dir), then.mode|0o700)
	}
	return nil
}

func (r *reverting) moveIn(from, name string) error {
	to := r.onDisk(name)
	if err := r.makeFolder(path.Dir(name)); err != nil || os.Rename(from, to) == nil {
		return err
	}
	// The git folder may be on another file system.
	beside := filepath.Join(filepath.Dir(to), ".ralph-loop-restore")
	_ = os.Remove(beside)
	defer func() { _ = os.Remove(beside) }()
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if target, isLink := os.Readlink(from); isLink == nil {
		err = os.Symlink(target, beside)
	} else {
		content, errRead := os.ReadFile(from)
		err = errors.Join(errRead, os.WriteFile(beside, content, 0o600), os.Chmod(beside, modeOf(info)))
	}
	if err != nil {
		return err
	}
	return os.Rename(beside, to)
}
