package fork

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// list returns what is in a folder, by name. Unlike a listing and a look at each path, it finds the folder only once.
func list(path string) (map[string]fs.FileInfo, error) {
	folder, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	infos, err := folder.Readdir(0)
	byName := make(map[string]fs.FileInfo, len(infos))
	for _, info := range infos {
		byName[info.Name()] = info
	}
	return byName, errors.Join(err, folder.Close())
}

// filesIn yields a file below top, or all in a folder, with their paths from top. It enters no folder that skip names.
func filesIn(top, name string, skip func(folder string) bool) iter.Seq2[string, fs.FileInfo] {
	return func(yield func(string, fs.FileInfo) bool) {
		var visit func(name string, info fs.FileInfo) bool
		visit = func(name string, info fs.FileInfo) bool {
			if info == nil || info.IsDir() && skip(name) {
				return true
			} else if !info.IsDir() {
				return yield(name, info)
			}
			entries, _ := list(filepath.Join(top, name))
			for base, info := range entries {
				if !visit(path.Join(name, base), info) {
					return false
				}
			}
			return true
		}
		visit(path.Clean(name), lstat(filepath.Join(top, name)))
	}
}

// lstat is nil if nothing is at a path.
func lstat(path string) fs.FileInfo {
	info, _ := os.Lstat(path)
	return info
}

// modified is zero if nothing is at a path.
func modified(path string) time.Time {
	if info := lstat(path); info != nil {
		return info.ModTime()
	}
	return time.Time{}
}

// makeFolder puts a real folder at a path, whatever is there.
func makeFolder(path string, there fs.FileInfo) error {
	if there == nil || !there.IsDir() {
		_ = os.Remove(path)
		return os.Mkdir(path, 0o777)
	}
	if there.Mode().Perm()&0o700 != 0o700 {
		return os.Chmod(path, 0o755)
	}
	return nil
}

// removeAll also removes the read-only folders that some tests leave behind.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

func link(target, path string) error {
	if present, err := os.Readlink(path); err == nil && present == target {
		return nil
	}
	if err := removeAll(path); err != nil {
		return err
	}
	if err := os.Symlink(target, path); err != nil {
		return text.Hint(err, "Allow symbolic links: on Windows, turn on Developer Mode")
	}
	return nil
}

// create makes a new file, so that it cannot write through a link that was there.
func create(path string, content io.Reader, mode fs.FileMode, at time.Time) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil && removeAll(path) == nil {
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode.Perm()), file.Close(), os.Chtimes(path, at, at))
}

func copyFile(source, target string, mode fs.FileMode, at time.Time) error {
	file, err := disk.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return create(target, file, mode, at)
}

func sameContent(a, b string) bool {
	first, errFirst := disk.Read(a)
	second, errSecond := disk.Read(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

// removeEmptyFolders removes dir and those above it, short of top, for as long as they are empty.
func removeEmptyFolders(dir, top string) {
	for dir != top && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}
