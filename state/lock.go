package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ralph-loop/internal/text"

	"github.com/gofrs/flock"
)

// The lock files are never unlinked: a lock on a file that has been replaced excludes nobody.
const (
	stateLock  = "ralph.lock"
	passLock   = "ralph-pass.lock"
	runnerLock = "ralph-run.lock"

	lockPatience = 5 * time.Second
)

// ErrBusy means that another process holds a lock.
var ErrBusy = errors.New("is held by another process")

var errUnrecorded = errors.New("cannot record the loop")

// lock takes one of the locks, waiting for at most patience, and returns the function that releases it.
func (s *Store) lock(name string, patience time.Duration) (release func(), err error) {
	path := filepath.Join(s.folder(), name)
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR|noFollow), flock.SetPermissions(0o644))
	for deadline, wait := time.Now().Add(patience), time.Millisecond; ; wait = min(2*wait, 16*time.Millisecond) {
		locked, err := lock.TryLock()
		switch {
		case locked:
			return func() { _ = lock.Unlock() }, nil
		case err != nil:
			if info, statErr := os.Lstat(path); statErr == nil && !info.Mode().IsRegular() {
				cause := fmt.Errorf("%w: %s is not a plain file, and links are never followed", errUnrecorded, path)
				return nil, text.Hint(cause, "Remove it")
			}
			return nil, s.unwritable(err)
		case time.Now().After(deadline):
			return nil, text.Hint(fmt.Errorf("the lock %s %w", path, ErrBusy), "End that process, then try again")
		}
		time.Sleep(wait)
	}
}

func (s *Store) unwritable(cause error) error {
	hint := "Make sure that " + s.folder() + " is writable and the disk has room"
	return text.Hint(fmt.Errorf("%w: %w", errUnrecorded, cause), hint)
}

// HoldPass marks a pass as being judged, so that its checks never run twice at once. It returns
// ErrBusy at once if another process has it.
func (s *Store) HoldPass() (release func(), err error) { return s.lock(passLock, 0) }

// HoldRunner marks the calling process as the loop's runner until release, or until it dies.
func (s *Store) HoldRunner() (release func(), err error) {
	if err := s.Prepare(); err != nil {
		return nil, err
	}
	// Readers take the lock for an instant to see whether it is free.
	if release, err = s.lock(runnerLock, time.Second); err == nil {
		// Nobody else converts a loop while that lock is held. The next update reports a failure.
		s.isRunner = true
		_, _ = s.read()
	}
	return release, err
}

func (s *Store) isHeld(name string) bool {
	lock := flock.New(filepath.Join(s.folder(), name), flock.SetFlag(os.O_RDONLY|noFollow|noBlock))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}
