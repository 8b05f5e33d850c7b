package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Save stores the project's files under a name, which replaces an earlier checkpoint of that name in the loop.
// It leaves out .loophaus, ignored files, untracked .env* files and untracked files over 10 MB.
func (r *Repo) Save(s loop.State, name string) (loop.Checkpoint, error) {
	// The start, a resume, and a loop's first pass after an upgrade all come before the loop has such a checkpoint.
	first := s.Progress.Last.Name == "" || name == s.Progress.Start
	release, err := r.open(first)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	now, err := r.snapshot(s.ID, s.Moment())
	if err == nil && name == s.Progress.Start {
		now.branches, err = git.In(r.top).Lines("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	}
	if err == nil {
		now.Name = name
		err = r.store.write(now.Checkpoint)
	}
	release()
	if err != nil {
		return loop.Checkpoint{}, err
	}
	if first || now.newBytes >= trimAfterBytes || s.Pass%trimAfterPasses == trimAfterPasses-1 {
		// What stays a little longer does no harm.
		_ = r.trim(s, name)
	}
	return now.Checkpoint.Checkpoint, nil
}

// open readies the store for use until release. With importing, it first takes in what release 0.1.0 left.
func (r *Repo) open(importing bool) (release func(), err error) {
	if release, err = r.store.use(); err != nil || !importing {
		return release, err
	}
	if err := r.importRefs(); err != nil {
		release()
		return nil, fmt.Errorf("cannot move the checkpoints out of %s: %w", refRoot, err)
	}
	return release, nil
}

// snapshot is the project as it is now. Its objects are stored, and its record is not yet.
type snapshot struct {
	Checkpoint
	status status
	// newBytes is the size of the files that may have been added to the store.
	newBytes int64
}

func (r *Repo) snapshot(loopID string, moment loop.Moment) (now snapshot, err error) {
	// In a large project these take as long as `git status`, and need nothing from it.
	var seen seenFiles
	var head commitFiles
	var reading sync.WaitGroup
	reading.Go(func() { seen = r.store.readSeen() })
	reading.Go(func() {
		commit, _ := git.In(r.top).Resolve("HEAD")
		head = r.listCommit(commit)
	})
	now.status, err = r.fullStatus()
	reading.Wait()
	if err != nil {
		return now, err
	}
	files, err := r.writeAndStatTree(&now, head)
	if err != nil {
		return now, err
	}
	s := now.status
	now.Loop, now.Moment, now.saved = loopID, &moment, time.Now()
	now.Head, now.Branch, now.dirty, now.excluded = s.head, s.branch, s.dirty, s.excluded
	now.Moves, now.Stashes = r.reflogLength(r.gitDir, "HEAD"), r.Stashes()
	for _, d := range s.staged {
		now.staged = append(now.staged, string(d.to)+"\t"+d.path)
	}
	return now, r.saveExact(&now, files, seen)
}

// Find returns a checkpoint by its name in a loop, or by LOOP/NAME. An undo is found in any loop.
func (r *Repo) Find(loopID, name string) (Checkpoint, error) {
	release, err := r.open(true)
	if err != nil {
		return Checkpoint{}, err
	}
	defer release()
	if inLoop, rest, qualified := strings.Cut(name, "/"); qualified {
		return r.store.read(inLoop, rest)
	}
	c, err := r.store.read(loopID, name)
	if !errors.Is(err, ErrNotFound) {
		return c, err
	}
	undos, err := r.store.all("*", undoPrefix+"*")
	var found []string
	for _, undo := range undos {
		switch {
		case undo.Name == name:
			c, found = undo, append(found, undo.Loop+"/"+name)
		case undo.Loop == loopID && undo.alias == name && name != "":
			undo.replaced = nil
			c, found = undo, []string{name}
		}
	}
	switch {
	case err != nil || len(found) == 1:
		return c, err
	case len(found) == 0:
		return c, fmt.Errorf("%w: %s", ErrNotFound, name)
	}
	// Release 0.1.0 numbered each loop's undos from 1.
	hint := "Name one of them: " + strings.Join(found, ", ")
	return Checkpoint{}, text.Error("several earlier loops have an "+name, hint)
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
		// Release 0.1.0 knew a checkpoint by its tree. Passes that changed nothing share one, so the first
		// of them gives what was staged, and the first and the last what was excluded.
		all, err := r.store.all(s.ID, "*")
		all = slices.DeleteFunc(all, func(c Checkpoint) bool { return c.Tree != good.Tree })
		if slices.ContainsFunc(all, func(c Checkpoint) bool { return c.Head == good.Head }) {
			all = slices.DeleteFunc(all, func(c Checkpoint) bool { return c.Head != good.Head })
		}
		if err != nil || len(all) == 0 {
			return c, errors.Join(err, fmt.Errorf("%w: it is gone from %s", ErrNotFound, r.store))
		}
		c = all[0]
		c.excluded = append(c.excluded, all[len(all)-1].excluded...)
	}
	c.Head, c.replaced = good.Head, nil
	return c, nil
}
