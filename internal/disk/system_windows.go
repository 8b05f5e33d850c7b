package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

const sharingViolation = syscall.Errno(32)

// Open opens a file to read.
func Open(path string) (*os.File, error) { return os.Open(path) }

// Rename moves a file over another. On Windows it waits for other programs to let go of them.
func Rename(from, to string) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := os.Rename(from, to)
		held := errors.Is(err, sharingViolation) || errors.Is(err, syscall.ERROR_ACCESS_DENIED)
		if !held || pause > 2*time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

// lockDraft has nothing to do: Windows lets nobody remove an open file.
func lockDraft(*os.File) bool { return true }

func removeAbandoned(name string) bool { return removeIfOld(name) }

// copyOwnerAndMode has nothing to do: the draft was created with the old mode, and takes its folder's access rules.
func copyOwnerAndMode(*os.File, fs.FileInfo) {}

// publish closes before it renames, since an open file cannot be renamed.
func publish(draft *os.File, path string) error {
	err := draft.Close()
	if err == nil {
		err = Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

func discard(draft *os.File) {
	_ = draft.Close()
	_ = os.Remove(draft.Name())
}
