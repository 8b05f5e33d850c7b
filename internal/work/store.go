package work

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
)

const (
	storesFolder = "ralph-loop-checkpoints"
	undoPrefix   = "undo-"
)

// store is the folder with one project's checkpoints. It is inside git's, where `git clean` does not reach.
//
//	objects/          git's loose objects. What is committed is borrowed from the repository
//	loops/LOOP/NAME   a record
//	last-undo         the number of the latest undo, which no later loop uses again
//	seen              the files that need not be read again
//	listing           the files of the latest commit
type store string

func storeOf(commonDir, worktree, prefix string) store {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(prefix))
	return store(filepath.Join(commonDir, storesFolder, worktree+"@"+strconv.FormatUint(hash.Sum64(), 36)))
}

func (s store) path(parts ...string) string {
	return filepath.Join(append([]string{string(s)}, parts...)...)
}
func (s store) objects() string { return s.path("objects") }
func (s store) exists() bool    { return disk.Exists(s.path("objects", "info", "alternates")) }

// create makes the folder, for its owner's eyes alone: it holds files that git was never given.
func (s store) create() error {
	if s.exists() {
		return nil
	}
	if err := os.MkdirAll(s.path("objects", "info"), 0o700); err != nil {
		return err
	}
	return disk.Replace(s.path("objects", "info", "alternates"), []byte("../../../objects\n"))
}

// use keeps the store from being trimmed until release.
func (s store) use() (release func(), err error) {
	if err := s.create(); err != nil {
		return nil, err
	}
	lock := flock.New(s.path("lock"))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (s store) recordPath(loopID, name string) (string, error) {
	for _, part := range []string{loopID, name} {
		if part == "" || part[0] == '.' || strings.ContainsAny(part, "/\\:") {
			return "", fmt.Errorf("%w: %q cannot name one", ErrNotFound, part)
		}
	}
	return s.path("loops", loopID, name), nil
}

// write stores a record in one step. Only an undo is worth waiting for the disk.
func (s store) write(c Checkpoint) error {
	path, err := s.recordPath(c.Loop, c.Name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	switch {
	case err != nil:
		return err
	case c.IsUndo():
		return disk.Replace(path, c.encode())
	}
	return s.put(path, c.encode())
}

func (s store) put(path string, content []byte) error {
	draft, err := s.draft()
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	err = errors.Join(err, draft.Close())
	if err == nil {
		err = disk.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

// cache stores what only saves time, so a failure is of no account.
func (s store) cache(name string, content []byte) {
	// Removed first, because replacing a file makes some file systems flush it.
	_ = os.Remove(s.path(name))
	_ = s.put(s.path(name), content)
}

// draft makes a file that the next trim removes, if a kill leaves it behind.
func (s store) draft() (*os.File, error) { return os.CreateTemp(string(s), "draft-") }

func (s store) read(loopID, name string) (Checkpoint, error) {
	path, err := s.recordPath(loopID, name)
	if err != nil {
		return Checkpoint{}, err
	}
	text, err := os.ReadFile(path)
	c := decode(string(text))
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.Tree == "" {
		return c, fmt.Errorf("%w: %s", ErrNotFound, name)
	}
	c.Loop, c.Name = loopID, name
	return c, err
}

// all returns the records whose loop and name match two patterns, oldest first.
func (s store) all(loopID, name string) ([]Checkpoint, error) {
	paths, _ := fs.Glob(os.DirFS(s.path("loops")), loopID+"/"+name)
	var all []Checkpoint
	for _, path := range paths {
		loopID, name, _ := strings.Cut(path, "/")
		if c, err := s.read(loopID, name); err == nil {
			all = append(all, c)
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b Checkpoint) int { return a.saved.Compare(b.saved) })
	return all, nil
}

// nextUndo returns a name that no undo of this project has had.
func (s store) nextUndo() (string, error) {
	text, _ := os.ReadFile(s.path("last-undo"))
	last, _ := strconv.Atoi(string(text))
	paths, _ := fs.Glob(os.DirFS(s.path("loops")), "*/"+undoPrefix+"*")
	for _, path := range paths {
		number, _ := strconv.Atoi(path[strings.LastIndexByte(path, '-')+1:])
		last = max(last, number)
	}
	number := strconv.Itoa(last + 1)
	return undoPrefix + number, s.put(s.path("last-undo"), []byte(number))
}
