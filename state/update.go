package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
)

const (
	temporaryName = "ralph.tmp"
	pinnedMark    = "ralph.pinned"
	// maxRewrites is how often an update starts over because someone wrote the file without the lock.
	maxRewrites = 5
)

// Unchanged is what an update's function returns to leave everything as it is.
var Unchanged = errors.New("unchanged") //nolint:revive,staticcheck // a signal like fs.SkipDir, not a failure

var errRewritten = errors.New("another program keeps rewriting it")

// Change is a loop being updated.
type Change struct {
	// State is the loop as Peek gives it, to be changed in place. Giving it another ID archives the old loop.
	loop.State
	// Record, if set, is added to the journal.
	Record *loop.Record
}

// Update is the only way to change a loop. It calls change with a fresh reading, under the lock, and
// returns the loop as it then stands. change runs again if the file is edited meanwhile.
func (s *Store) Update(change func(*Change) error) (loop.State, error) {
	if info, err := os.Lstat(s.folder()); err != nil || !info.IsDir() {
		// There is nothing to lock, and nothing may be created unless a loop starts.
		return s.update(change)
	}
	release, err := s.lock(stateLock, lockPatience)
	if err != nil {
		return loop.State{}, err
	}
	defer release()
	s.updating = true
	defer func() { s.updating = false }()
	return s.update(change)
}

func ignore(err, signal error) error {
	if errors.Is(err, signal) {
		return nil
	}
	return err
}

func (s *Store) update(change func(*Change) error) (loop.State, error) {
	for try := 0; ; try++ {
		r, err := s.read()
		if err != nil {
			return loop.State{}, err
		}
		next := Change{State: r.state}
		if err := change(&next); err != nil {
			return r.state, ignore(err, Unchanged)
		}
		if r.unconverted != nil {
			return r.state, r.unconverted
		}
		s.last = nil
		switch err := s.commit(r, next); {
		case err == nil:
			next.Found = loop.Found{Edited: next.Found.Edited}
			return next.State, nil
		case errors.Is(err, errNoHome):
			return r.state, err
		case !errors.Is(err, errRewritten) || try == maxRewrites:
			return r.state, s.unwritable(err)
		}
	}
}

// current reports whether a reading still holds. Every write of ours changes the pin's size or the file.
func (s *Store) current(r *reading) bool {
	if r.pin == nil || r.state.Owner.Runner || r.unconverted != nil || s.rewritten(r.file) {
		return false
	}
	info, err := os.Stat(s.pins.path())
	return err == nil && info.Size() == s.pins.size && info.Size() < pinsCompactedAt
}

func (s *Store) rewritten(file *stateFile) bool {
	info, err := os.Lstat(s.Path())
	if file == nil || err != nil {
		return (file == nil) != (err != nil)
	}
	if !os.SameFile(info, file.info) || !info.ModTime().Equal(file.info.ModTime()) {
		return true
	}
	// An edit within one tick of the file system's clock shows only in the bytes.
	raw, err := disk.Read(s.Path())
	return err != nil || string(raw) != string(file.raw)
}

// commit stores the next state. The pin is the commit point: what comes before it changes nothing
// that a reader sees, and the pin says how to read a state file that a kill left behind it.
func (s *Store) commit(r *reading, next Change) error {
	before := r.state
	sameLoop := next.ID == before.ID && !before.Found.Fresh
	if sameLoop && r.onlyPinChanges(next.State) {
		return s.pins.write(pin{Before: r.pin.Before, After: r.pin.After, Loop: next.State}, false)
	}

	root, err := os.OpenRoot(s.folder())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// A command's new loop gets a new file. Any other is patched onto the file that is there.
	base, mode := []byte(nil), privateFile
	if r.file != nil && (next.ID == before.ID || next.Found.Fresh || next.Found.Unpinned) {
		base, mode = r.file.raw, r.file.info.Mode().Perm()&^0o077
	}
	text, err := render(base, next.State)
	if err != nil {
		return err
	}
	if err := writeSynced(root, temporaryName, text, mode); err != nil {
		return err
	}
	if !sameLoop {
		if err := s.prepareNewLoop(root, r, next.State); err != nil {
			return err
		}
	}
	if !before.Status.Active() || before.Found.Unpinned {
		// The folder may have come from elsewhere since the last pass.
		removePlanted(root, journalName(next.ID))
	}
	if s.rewritten(r.file) {
		return errRewritten
	}
	if next.Record != nil {
		line, err := jsondoc.Encode(next.Record, "")
		if err != nil {
			return err
		}
		if err := appendOwn(root, journalName(next.ID), line); err != nil {
			return err
		}
	}
	pinned := pin{Before: r.file.stamp(), Loop: next.State}
	if next.Found.Edited == nil {
		pinned.After = Hash(text)
	}
	if err := s.pins.write(pinned, !sameLoop); err != nil && needsPin(r, next.State) {
		return err
	}
	if !sameLoop || before.Found.Deleted || before.Found.Unrecorded || before.Status.Active() != next.Status.Active() {
		markPinned(root, next.Pinned && next.Status.Active())
	}
	err = disk.Rename(filepath.Join(s.folder(), temporaryName), s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		// Halt has taken the draft away.
		return errRewritten
	}
	return err
}

// onlyPinChanges reports whether the file has nothing new to say of a stopped loop. By now it may hold another's.
func (r *reading) onlyPinChanges(next loop.State) bool {
	if r.pin == nil || r.pin.Loop.ID != next.ID || next.Status.Active() {
		return false
	}
	overwritten := r.state.Found.Unrecorded && r.state.Found.Successor != nil
	return r.file == nil || next.Status == r.pin.Loop.Status || overwritten
}

// markPinned leaves a second sign that a pinned loop is running, for when both its pins and its record
// in the state file are gone. It is a mere backstop, so its failure stops nothing.
func markPinned(root *os.Root, running bool) {
	_ = root.Remove(pinnedMark)
	if running {
		_ = root.WriteFile(pinnedMark, nil, 0o644)
	}
}

// needsPin reports whether a state would be misread from the file alone.
func needsPin(r *reading, next loop.State) bool {
	if next.ID == r.state.ID && (next.Status == loop.Paused || next.Status == loop.Cancelled) {
		return false
	}
	return next.Pinned || len(next.Allowed) > 0 || r.pin != nil && r.pin.Loop.Status.Active()
}

// prepareNewLoop prepares the folder for a new loop, and archives the ones that it replaces.
func (s *Store) prepareNewLoop(root *os.Root, r *reading, next loop.State) error {
	if err := keepOutOfGit(root); err != nil {
		return err
	}
	if next.Found.Fresh {
		removePlanted(root, startedName)
		s.note(startedNotes, startedLine(r.file))
		if err := appendOwn(root, startedName, []byte(startedLine(r.file))); err != nil {
			return err
		}
	}
	if r.pin != nil && r.pin.Loop.ID != r.state.ID && r.pin.Loop.ID != next.ID {
		if err := archive(root, nil, r.pin.Loop); err != nil {
			return err
		}
	}
	if waiting := r.state.Found.Successor; waiting != nil && waiting.Found.Fresh && !next.Found.Fresh {
		if err := archive(root, r.file.raw, *waiting); err != nil {
			return err
		}
	}
	switch old := r.state; {
	case old.Status == loop.None, old.ID == next.ID, old.Found.Fresh && next.Found.Fresh:
		return nil
	case r.file == nil, old.Found.Successor != nil:
		return archive(root, nil, old)
	default:
		return archive(root, r.file.raw, old)
	}
}
