package state

import (
	"path"
	"strconv"
	"strings"
)

// InFork returns the store for judging a parallel attempt in a fork of the project, at root. The files are the
// fork's, and all that is recorded stays the checkout's. worker is 0 for fan-in's fork.
func (s *Store) InFork(root string, worker int) *Store {
	return &Store{Root: root, checkout: s, worker: worker, listedAs: s.Worktree()}
}

// Checkout is the store itself, unless it is InFork.
func (s *Store) Checkout() *Store {
	if s.checkout != nil {
		return s.checkout
	}
	return s
}

// Worker is the number that InFork was given, if the store came from there.
func (s *Store) Worker() (number int, inFork bool) { return s.worker, s.checkout != nil }

// ownName keeps apart the logs of workers that are judged side by side.
func (s *Store) ownName(name string) string {
	if s.worker == 0 {
		return name
	}
	return strings.TrimSuffix(name, path.Ext(name)) + "-worker-" + strconv.Itoa(s.worker) + path.Ext(name)
}
