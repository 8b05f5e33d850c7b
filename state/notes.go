package state

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Notes are small facts kept beside the pins, where a session that must change nothing in the work
// tree can leave them and `git clean` does not reach. One that cannot be kept is merely forgotten.
const (
	toldNotes    = ".told"
	startedNotes = ".started"
)

func (s *Store) noted(kind, fact string) bool {
	if s.pinFile().stem == "" {
		return false
	}
	notes, _ := os.ReadFile(s.pins.stem + kind)
	return bytes.Contains(notes, noteLine(fact))
}

func (s *Store) note(kind, fact string) {
	stem := s.pinFile().stem
	if stem == "" || os.MkdirAll(filepath.Dir(stem), 0o700) != nil {
		return
	}
	mode := os.O_APPEND
	if info, err := os.Stat(stem + kind); err == nil && info.Size() > pinsCompactedAt {
		mode = os.O_TRUNC
	}
	if file, err := os.OpenFile(stem+kind, os.O_RDWR|os.O_CREATE|mode, 0o600); err == nil {
		_ = appendLine(file, noteLine(fact))
	}
}

func noteLine(fact string) []byte { return []byte("[" + Hash([]byte(fact)) + "]") }

// Told reports whether a session has been told about the state file as it is now.
func (s *Store) Told(session string) bool { return s.noted(toldNotes, s.aboutThisFile(session)) }

// Tell records that it has.
func (s *Store) Tell(session string) { s.note(toldNotes, s.aboutThisFile(session)) }

// Once is true the first time that any process asks about a message.
func (s *Store) Once(message string) bool {
	if s.noted(toldNotes, message) {
		return false
	}
	if s.pins.stem != "" {
		// Without the lock, the worst is to say it twice.
		lock := flock.New(s.pins.stem + toldNotes + ".lock")
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = lock.TryLockContext(ctx, time.Millisecond)
		defer func() { _ = lock.Unlock() }()
	}
	if s.noted(toldNotes, message) {
		return false
	}
	s.note(toldNotes, message)
	return true
}

func (s *Store) aboutThisFile(session string) string {
	if s.last == nil {
		return session
	}
	return session + "\n" + s.last.file.stamp()
}
