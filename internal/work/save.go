package work

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// Save stores the project's files under a name, which replaces an earlier checkpoint of that name in the loop.
// It leaves out .loophaus, ignored files, untracked .env* files and untracked files over 10 MB.
func (r *Repo) Save(s loop.State, name string) (loop.Checkpoint, error) {
	saved, err := r.save(s, name, func(*snapshot) error { return nil })
	return saved.Checkpoint, err
}

func (r *Repo) save(s loop.State, name string, complete func(*snapshot) error) (Checkpoint, error) {
	dir, release, err := r.workspace()
	if err != nil {
		return Checkpoint{}, err
	}
	now, err := r.snapshot(dir, s.ID, s.Moment())
	if now.Name = name; err == nil {
		err = complete(&now)
	}
	if err == nil && name == s.Progress.Start {
		now.branches, err = r.user.Lines("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	}
	if err == nil {
		err = r.store.write(now.Checkpoint)
	}
	release()
	if err != nil {
		return Checkpoint{}, err
	}
	first := s.Progress.Last.Name == "" || name == s.Progress.Start
	if first || now.newBytes >= trimAfterBytes || s.Pass%trimAfterPasses == trimAfterPasses-1 {
		// What stays a little longer does no harm.
		_ = r.trim(s, name)
	}
	return now.Checkpoint, nil
}

// Find returns a checkpoint by its name in a loop, or by LOOP/NAME. An undo is found in any loop.
func (r *Repo) Find(loopID, name string) (Checkpoint, error) {
	if inLoop, rest, qualified := strings.Cut(name, "/"); qualified {
		return r.store.read(inLoop, rest)
	}
	c, notFound := r.store.read(loopID, name)
	if !errors.Is(notFound, ErrNotFound) {
		return c, notFound
	}
	undos, err := r.store.all("*", undoPrefix+"*")
	for _, undo := range slices.Backward(undos) {
		if undo.Name == name {
			return undo, nil
		}
	}
	return c, cmp.Or(err, fmt.Errorf("%w: %s", ErrNotFound, name))
}

// Read returns a checkpoint by its exact name in a loop.
func (r *Repo) Read(loopID, name string) (Checkpoint, error) { return r.store.read(loopID, name) }

// FindGood returns the checkpoint that a loop rolls back to. Its HEAD may have moved on, past an earlier revert.
func (r *Repo) FindGood(s loop.State) (Checkpoint, error) {
	good := s.Progress.Good
	c, err := r.Find(s.ID, good.Name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return c, err
	}
	if c.Tree != good.Tree {
		return c, fmt.Errorf("%w: it is gone from %s", ErrNotFound, r.store)
	}
	c.Head, c.replaced = good.Head, nil
	return c, nil
}
