package state

import (
	"errors"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Halt is Update for a cancel or a pause, which must work even when the lock's holder is stuck or the
// folder cannot be written. It then goes into the file or the pin alone, either of which stops the loop.
func (s *Store) Halt(change func(*Change) error) (loop.State, error) {
	state, obstacle := s.Update(change)
	if !errors.Is(obstacle, ErrBusy) && !errors.Is(obstacle, errUnrecorded) {
		return state, obstacle
	}
	for range maxRewrites {
		s.last = nil
		r, err := s.read()
		if err != nil || r.file == nil {
			return loop.State{Status: loop.None}, err
		}
		next := Change{State: r.state}
		if err := change(&next); err != nil {
			return r.state, ignore(err, Unchanged)
		}
		if s.writeUnlocked(r, next.State) != nil {
			break
		}
		s.last = nil
		if now, err := s.Peek(); err != nil || now.ID != next.ID || !now.Status.Active() {
			return next.State, nil
		}
	}
	return state, text.Hint(obstacle, "Deleting "+s.Path()+" also cancels the loop")
}

func (s *Store) writeUnlocked(r *reading, next loop.State) error {
	if r.unconverted != nil {
		return s.stopInFile(r.file, next)
	}
	text, err := render(r.file.raw, next)
	if err != nil {
		return err
	}
	if disk.Replace(s.Path(), text) != nil {
		return s.pins.write(pin{Before: r.file.stamp(), Loop: next}, false)
	}
	// A holder that wakes starts over when it sees the new file. One that has looked already finds its draft gone.
	_ = os.Remove(filepath.Join(s.folder(), temporaryName))
	return nil
}

// stopInFile stops a loop and leaves the rest of its record as it is, for the process that is still using it.
func (s *Store) stopInFile(file *stateFile, next loop.State) error {
	doc, err := jsondoc.Parse(file.raw)
	if err != nil {
		return err
	}
	doc.Set(doc.Root(), "active", "false")
	if own, _ := doc.Root().Get(recordKey); own.IsObject() {
		doc.Set(own, "status", jsondoc.Quote(string(next.Status)))
		doc.Set(own, "cause", jsondoc.Quote(string(next.Cause)))
		doc.Set(own, "reason", jsondoc.Quote(next.Reason))
	}
	return disk.Replace(s.Path(), doc.Bytes())
}
