package state

import (
	"time"

	"ralph-loop/internal/loop"
)

// ReadEvenIfDeleted is Read, but also finds a loop whose file was deleted, as `git clean` does by accident.
func (s *Store) ReadEvenIfDeleted() (loop.State, error) {
	found, err := s.Peek()
	if err != nil {
		return found, err
	}
	return s.Vet(found, time.Time{}), nil
}
