package state

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

func runningLoop(t *testing.T) *Store {
	store := scratch(t)
	put(t, store.Path(), sixFields)
	if _, err := store.Update(countPass); err != nil {
		t.Fatal(err)
	}
	return store
}

func TestACancelNeedsNoLockAndLeavesNoDraftToUndoIt(t *testing.T) {
	for _, status := range []loop.Status{loop.Running, loop.Paused} {
		t.Run(string(status), func(t *testing.T) { cancelWithoutTheLock(t, status) })
	}
}

func cancelWithoutTheLock(t *testing.T, from loop.Status) {
	store := runningLoop(t)
	if _, err := store.Update(func(change *Change) error { change.Status = from; return nil }); err != nil {
		t.Fatal(err)
	}
	lock, draft := filepath.Join(store.folder(), stateLock), filepath.Join(store.folder(), temporaryName)
	if err := errors.Join(os.Remove(lock), os.Mkdir(lock, 0o755)); err != nil {
		t.Fatal(err)
	}
	put(t, draft, sixFields)
	_, err := store.Halt(func(change *Change) error {
		change.Stop(loop.Cancelled, loop.Requested, "you asked for it", time.Now())
		return nil
	})
	if s, readErr := At(store.Root).Peek(); errors.Join(err, readErr) != nil || s.Status != loop.Cancelled || s.Pass != 4 || disk.Exists(draft) {
		t.Fatalf("got %+v, %v, %v; a draft is left: %v", s, err, readErr, disk.Exists(draft))
	}
}

func TestAReaderThatWasOvertakenReadsAgain(t *testing.T) {
	store := runningLoop(t)
	old, err := store.readStateFile()
	for range 2 {
		_, updateErr := store.Update(countPass)
		err = errors.Join(err, updateErr)
	}
	pinned, pinErr := store.pinFile().read()
	if err = errors.Join(err, pinErr); err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]*stateFile{"an old file": old, "no file yet": nil} {
		if s, err := store.reconcile(file, pinned); !errors.Is(err, errRewritten) {
			t.Errorf("%s beside a new pin reads as %s, %v", name, s.Status, err)
		}
	}
}
