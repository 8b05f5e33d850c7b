package fork

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// makeFolder puts a real folder at a path, whatever was there, and returns its entries.
func makeFolder(path string) ([]fs.DirEntry, error) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		if info.Mode().Perm()&0o700 != 0o700 {
			_ = os.Chmod(path, 0o755)
		}
		return os.ReadDir(path)
	}
	_ = os.Remove(path)
	return nil, os.Mkdir(path, 0o777)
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
func create(path string, content io.Reader, mode fs.FileMode, modified time.Time) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil && removeAll(path) == nil {
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode.Perm()), file.Close(), os.Chtimes(path, modified, modified))
}

// update copies a file unless the target has its content already.
func update(source, target string, info fs.FileInfo, modified time.Time) error {
	there, err := os.Lstat(target)
	if err == nil && there.Mode() == info.Mode().Perm() && there.Size() == info.Size() {
		if there.ModTime().Equal(info.ModTime()) {
			return nil
		}
		// A file that must keep its source's time is copied again.
		if !modified.Equal(info.ModTime()) && sameContent(source, target) {
			return nil
		}
	}
	file, err := disk.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return create(target, file, info.Mode(), modified)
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
