package disk

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	sharingViolation = syscall.Errno(32)
	// heldTries take about four seconds, and longer on a busy machine, where a file is also held for longer.
	heldTries = 400
)

// Open opens a file to read. On Windows it waits for a program that is moving another file over it.
func Open(path string) (file *os.File, err error) {
	err = whileHeld(func() error {
		file, err = os.Open(path)
		return err
	}, sharingViolation)
	return file, err
}

// Rename moves a file over another. On Windows it waits for other programs to let go of them.
func Rename(from, to string) error {
	return whileHeld(func() error { return os.Rename(from, to) }, sharingViolation, syscall.ERROR_ACCESS_DENIED)
}

// whileHeld repeats a call that fails in one of the given ways. Its pauses stay short, since busy readers leave
// a file free only for moments.
func whileHeld(call func() error, held ...syscall.Errno) error {
	for try := 1; ; try++ {
		err := call()
		if cause, _ := errors.AsType[syscall.Errno](err); !slices.Contains(held, cause) || try == heldTries {
			return err
		}
		time.Sleep(time.Duration(min(try, 10)) * time.Millisecond)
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
