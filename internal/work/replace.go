package work

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// unpack writes the wanted files under dir, and returns where each is. It gives up those whose bytes are gone.
func (r *restoring) unpack(dir string) (map[string]string, error) {
	var names, ids, viaGit []string
	for name, want := range r.wanted {
		switch want.form {
		case asStored:
			names, ids = append(names, name), append(ids, want.id)
		case withCRLF:
			names, ids = append(names, name), append(ids, want.entry.id())
		case asCheckedOut:
			viaGit = append(viaGit, name)
		}
	}
	unpacked, err := r.checkOut(dir, viaGit)
	if err != nil {
		return nil, err
	}
	err = readObjects(r.withStore(), ids, func(i int, _ string, _ int64, content io.Reader) error {
		unpacked[names[i]] = filepath.Join(dir, strconv.Itoa(i))
		return writeFile(unpacked[names[i]], r.wanted[names[i]], content)
	})
	for _, name := range names {
		if unpacked[name] == "" {
			delete(r.wanted, name)
			r.skip(name, "this version of it is no longer kept")
		}
	}
	return unpacked, err
}

func writeFile(path string, f file, content io.Reader) error {
	if f.mode == fs.ModeSymlink || f.form == withCRLF {
		whole, err := io.ReadAll(content)
		if err != nil {
			return err
		} else if f.mode == fs.ModeSymlink {
			return os.Symlink(string(whole), path)
		}
		content = bytes.NewReader(bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")))
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, content)
	return errors.Join(err, target.Close(), os.Chmod(path, f.mode))
}

// checkOut unpacks files through git's filters.
func (r *restoring) checkOut(dir string, names []string) (map[string]string, error) {
	unpacked := map[string]string{}
	if len(names) == 0 {
		return unpacked, nil
	}
	private := r.withStore()
	private.Index = filepath.Join(dir, "unpack")
	read := []string{"read-tree", r.target.Tree}
	if r.prefix != "" {
		read = append(read, "--prefix="+r.prefix)
	}
	if _, err := private.Run(read...); err != nil {
		return nil, err
	}
	files := filepath.Join(dir, "files")
	prefix := "--prefix=" + filepath.ToSlash(files) + "/"
	if _, err := private.WithList(r.fromTop(names)).Run("checkout-index", prefix, "-z", "--stdin"); err != nil {
		return nil, err
	}
	for _, name := range names {
		unpacked[name] = filepath.Join(files, r.prefix, name)
		if err := r.giveMode(unpacked[name], name); err != nil {
			return nil, err
		}
	}
	return unpacked, nil
}

// giveMode sets the mode of a file that git unpacked. Where none was saved, a private file stays private.
func (r *restoring) giveMode(unpacked, name string) error {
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
func (r *restoring) replaceFiles(unpacked map[string]string, before map[string]file) error {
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
func (r *restoring) makeFolder(dir string) error {
	if dir == "." || disk.Exists(r.onDisk(dir)) {
		return nil
	}
	if err := errors.Join(r.makeFolder(path.Dir(dir)), os.Mkdir(r.onDisk(dir), 0o777)); err != nil {
		return err
	}
	if then := r.target.exact[dir]; then.form == folder {
		// Its files are still to come, so it must be writable.
		return os.Chmod(r.onDisk(dir), then.mode|0o700)
	}
	return nil
}

func (r *restoring) moveIn(from, name string) error {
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
	_, err = readFile(from, func(_ int64, content io.Reader) (string, error) {
		return "", writeFile(beside, file{mode: modeOf(info)}, content)
	})
	if err != nil {
		return err
	}
	return os.Rename(beside, to)
}
