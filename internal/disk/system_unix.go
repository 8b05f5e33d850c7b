//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// openWithoutWaiting keeps the opening of a FIFO from waiting for a writer.
const openWithoutWaiting = syscall.O_NONBLOCK

// Open opens a file to read. Unlike os.Open it does not wait for a FIFO's writer.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|openWithoutWaiting, 0) }

// Rename moves a file over another. On Windows it waits for other programs to let go of them.
func Rename(from, to string) error { return os.Rename(from, to) }

// lockDraft locks a new draft for as long as it is open. It fails if another writer took it for abandoned first.
func lockDraft(draft *os.File) bool {
	return !errors.Is(tryLock(draft), syscall.EWOULDBLOCK) && stillNamed(draft)
}

func removeAbandoned(name string) bool {
	draft, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|openWithoutWaiting, 0)
	if err != nil {
		return removeIfOld(name)
	}
	defer func() { _ = draft.Close() }()
	switch err := tryLock(draft); {
	case err == nil:
		return stillNamed(draft) && os.Remove(name) == nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false
	default:
		return removeIfOld(name)
	}
}

func tryLock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func stillNamed(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(opened, named)
}

// copyOwnerAndMode copies the owner and the mode, where the user's rights and the file system allow it.
func copyOwnerAndMode(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(int(stat.Uid), int(stat.Gid))
	}
	_ = draft.Chmod(old.Mode().Perm())
}

// publish renames before it closes, since closing gives up the lock.
func publish(draft *os.File, path string) error {
	if err := Rename(draft.Name(), path); err != nil {
		discard(draft)
		return err
	}
	return draft.Close()
}

func discard(draft *os.File) {
	_ = os.Remove(draft.Name())
	_ = draft.Close()
}
