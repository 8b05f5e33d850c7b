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
	"ralph-loop/internal/proc"
)

const (
	storesFolder = "ralph-loop-checkpoints"
	undoPrefix   = "undo-"

	filteredIndex, rawIndex = "filtered-index", "raw-index"
)

// store is the folder with one project's checkpoints. It is inside git's, where `git clean` does not reach.
//
//	git/              a git directory with no filters, and no refs
//	objects/          git's loose objects. What is committed is borrowed from the repository
//	loops/LOOP/NAME   a record
//	last-undo         the number of the latest undo, which no later loop uses again
//	*-index           the files of the latest snapshot
//	scratch/PID-*     the files of one call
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
func (s store) exists() bool    { return disk.Exists(s.path("git")) }

func (s store) objectPath(id string) string { return s.path("objects", id[:2], id[2:]) }
func (s store) has(id string) bool          { return disk.Exists(s.objectPath(id)) }

// sync waits until some objects are on the disk, which git does not for a loose one.
func (s store) sync(ids []string) error {
	for _, id := range ids {
		// Git leaves it read-only, and Windows syncs only what is open for writing.
		_ = os.Chmod(s.objectPath(id), 0o600)
		object, err := os.OpenFile(s.objectPath(id), os.O_RDWR, 0)
		if err == nil {
			err = errors.Join(object.Sync(), object.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scratch makes a folder for one call's files, and removes those of processes that died.
func (s store) scratch() (string, error) {
	if err := os.MkdirAll(s.path("scratch"), 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(s.path("scratch"))
	for _, e := range entries {
		owner, _, _ := strings.Cut(e.Name(), "-")
		if pid, err := strconv.Atoi(owner); err == nil && !proc.Alive(pid) {
			_ = os.RemoveAll(s.path("scratch", e.Name()))
		}
	}
	return os.MkdirTemp(s.path("scratch"), scratchName())
}

func scratchName() string { return strconv.Itoa(os.Getpid()) + "-" }

// workspace makes the store and a scratch folder, and keeps the store from being trimmed until release.
func (r *Repo) workspace() (dir string, release func(), err error) {
	if err := r.create(); err != nil {
		return "", nil, err
	}
	lock := flock.New(r.store.path("lock"))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, err := lock.TryRLockContext(ctx, 10*time.Millisecond); err != nil {
		return "", nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	if dir, err = r.store.scratch(); err != nil {
		return "", nil, errors.Join(err, lock.Unlock())
	}
	return dir, func() { _ = os.RemoveAll(dir); _ = lock.Unlock() }, nil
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
	draft, err := os.CreateTemp(s.path("scratch"), scratchName())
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
