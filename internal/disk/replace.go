package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	maxLinks   = 40
	maxWriters = 1000
	// abandonedAfter is the age of a draft whose writer is taken for dead, where no lock can tell.
	abandonedAfter = time.Minute
)

// Replace gives a file new content, so that a reader or a crash sees all of the old or all of the new.
// It writes through symlinks and keeps the file's mode. A missing file is created with mode 0644.
func Replace(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		// The cause would otherwise name the draft, which the user has never heard of.
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func replace(path string, data []byte) error {
	path, old, err := followLinks(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if old != nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
	}
	draft, err := createDraft(path, mode)
	if err != nil {
		return err
	}
	if old != nil {
		copyOwnerAndMode(draft, old)
	}
	if _, err = draft.Write(data); err == nil {
		err = draft.Sync()
	}
	if err != nil {
		discard(draft)
		return err
	}
	return publish(draft, path)
}

// followLinks returns the file that path leads to. Its info is nil if it does not exist yet.
func followLinks(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			// Not Join: cleaning ".." away is wrong when the folder is itself a link.
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return "", nil, errors.New("its symbolic links form a loop")
}

// ClearDrafts removes what a Replace that was killed has left beside a file, without waiting for the next write.
func ClearDrafts(path string) {
	path, _, err := followLinks(path)
	for slot := 0; err == nil && slot < maxWriters && Exists(draftName(path, slot)); slot++ {
		removeAbandoned(draftName(path, slot))
	}
}

func draftName(path string, slot int) string {
	folder, base := filepath.Split(path)
	return folder + "." + base + ".ralph" + strconv.Itoa(slot) + ".tmp"
}

// createDraft takes the first free name of a fixed series, so that each write clears what a killed one left.
func createDraft(path string, mode fs.FileMode) (*os.File, error) {
	for slot := range maxWriters {
		name := draftName(path, slot)
		const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
		draft, err := os.OpenFile(name, flags, mode)
		if errors.Is(err, fs.ErrExist) && removeAbandoned(name) {
			draft, err = os.OpenFile(name, flags, mode)
		}
		switch {
		case errors.Is(err, fs.ErrExist):
		case err != nil:
			return nil, err
		case lockDraft(draft):
			return draft, nil
		default:
			_ = draft.Close()
		}
	}
	return nil, errors.New("too many programs are writing it at once")
}

func removeIfOld(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && time.Since(info.ModTime()) > abandonedAfter && os.Remove(name) == nil
}
