package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/migrate"
	"ralph-loop/internal/text"
)

// outdated returns the record that counts, if it has an earlier format and is this project's own.
func (s *Store) outdated(r *reading) []byte {
	switch {
	case r.pin != nil && r.pin.Format < format:
		return []byte(gjson.GetBytes(r.pin.line, "loop").Raw)
	case r.pin != nil || r.file == nil || !r.file.own.IsObject(),
		gjson.Get(r.file.own.Raw(), "format").Int() >= format:
		return nil
	case !disk.Exists(filepath.Join(s.folder(), ownFolder)) || s.isCommitted():
		// A file that came from elsewhere has nothing beside it, and rewriting it would make it look like ours.
		return nil
	}
	return []byte(r.file.own.Raw())
}

func (s *Store) isCommitted() bool {
	_, committed := s.committed()
	return committed
}

// convert brings what is stored to the present format, under the lock.
func (s *Store) convert() error {
	if !s.isRunner && s.isHeld(runnerLock) || s.isHeld(passLock) {
		// It could not read what we would store.
		return text.Hint(fmt.Errorf("this loop %w, which is an earlier release of ralph-loop", ErrBusy),
			"Let that finish, or stop it with `ralph-loop pause`")
	}
	if !s.updating && disk.Exists(s.folder()) {
		release, err := s.lock(stateLock, lockPatience)
		if err != nil {
			return err
		}
		defer release()
	}
	// Another process may have done it meanwhile.
	s.pins = nil
	r, err := s.readSteadily()
	if err != nil {
		return err
	}
	stored := s.outdated(r)
	if stored == nil {
		return nil
	}
	project := migrate.Project{Root: s.Root, Folder: s.folder(), Pins: pinStem(s.pins.root), FoundPins: s.pins.stem}
	converted, err := project.Convert(stored)
	s.pins = nil
	if err != nil {
		return text.Hint(fmt.Errorf("%w: %w", errUnrecorded, err),
			"Put that right, or give the loop up by deleting "+s.Path()+" and "+s.pinFile().path())
	}
	if err := s.commitConverted(r, converted); err != nil {
		return s.unwritable(err)
	}
	return nil
}

// commitConverted stores the new record. As in any update the pin is the commit point, or else the file.
func (s *Store) commitConverted(r *reading, converted loop.State) error {
	if r.pin != nil && (r.file == nil || r.pin.After != Hash(r.file.raw) || s.isCommitted()) {
		// What others have put in the file is still to be read from it.
		return s.pinFile().write(pin{Before: r.pin.Before, After: r.pin.After, Loop: converted}, true)
	}
	doc, err := jsondoc.Parse(r.file.raw)
	if err == nil {
		err = setRecord(doc, converted)
	}
	if err != nil {
		return err
	}
	return s.inFolder(func(root *os.Root) error {
		// The file keeps its time, by which a loop that nobody has claimed goes stale.
		err := writeSynced(root, temporaryName, doc.Bytes(), r.file.info.Mode().Perm())
		if err = errors.Join(err, root.Chtimes(temporaryName, time.Time{}, r.file.info.ModTime())); err != nil {
			return err
		}
		if s.rewritten(r.file) {
			return errRewritten
		}
		if r.pin != nil {
			next := pin{Before: r.file.stamp(), After: Hash(doc.Bytes()), Loop: converted}
			if err := s.pinFile().write(next, true); err != nil {
				return err
			}
		}
		return disk.Rename(filepath.Join(s.folder(), temporaryName), s.Path())
	})
}
