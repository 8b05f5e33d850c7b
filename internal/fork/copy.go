package fork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// File is what stands at a path in place of the project's file. The zero File is none.
type File struct {
	Content string
	Mode    fs.FileMode
}

// Copy is a fork of the project as it is, uncommitted work included, in which commands run with some files replaced.
// One process uses it at a time. A kill cannot leave it wrong: each use compares it with the project afresh.
type Copy struct {
	*Fork
	repo git.Repo
	// rootOnly leaves out what lies around a project in a large repository.
	rootOnly bool
	ignored  map[string]bool
	tracked  []indexEntry
	// hasPython means that it has a Python environment.
	hasPython bool
	lock      *flock.Flock
}

// copyFolder has the copy, and its caches.
const copyFolder = "tree"

// Open takes the copy of root that is kept in folder. Lay fills it.
func Open(ctx context.Context, root, folder string) (*Copy, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, text.Hint(err, "Make sure that "+folder+" can be written")
	}
	folder = disk.RealPath(folder)
	repo, err := git.Open(root)
	if err != nil {
		return nil, errNoRepository
	}
	if disk.Within(folder, repo.Dir) {
		return nil, text.Error("the project lies in "+folder+", where its copy would go", "Move the project")
	}
	// Some tools take a project's name from its folder.
	named := repo.Dir
	if filepath.Base(filepath.Dir(named)) == state.WorkersFolder {
		// Each attempt's has another name, and one copy serves all of a worker's.
		named = cmp.Or(readRecord(named).From, named)
	}
	top := filepath.Join(folder, copyFolder, filepath.Base(named))
	c := &Copy{Fork: at(repo, root, top), repo: repo, ignored: map[string]bool{}}
	ignored, err := repo.Ignored()
	if err != nil {
		return nil, err
	}
	for _, name := range ignored {
		c.ignored[strings.TrimSuffix(name, "/")] = true
	}
	c.tracked, _ = index(c.From)
	c.Sites = nil
	c.lock = flock.New(filepath.Join(folder, "lock"))
	if _, err := c.lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", folder, err)
	}
	// The folder's time says when the copy was last used.
	_ = os.Chtimes(folder, time.Now(), time.Now())
	return c, nil
}

// Close lets another process use the copy.
func (c *Copy) Close() { _ = c.lock.Unlock() }

// RemoveCopy deletes the copy in folder, with all that was built there, unless it is in use. It follows no link.
func RemoveCopy(folder string) error { return discard(folder, removeAll) }

// DiscardCopy is RemoveCopy for a caller that must not wait. A process of its own does the deleting.
func DiscardCopy(folder string) error { return discard(folder, proc.StartRemoving) }

// discard first moves a copy out of the way, so that the next may be made at once.
func discard(folder string, remove func(string) error) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	discarded, err := os.MkdirTemp(filepath.Dir(folder), state.DiscardedPrefix)
	for _, e := range entries {
		if err == nil && e.Name() != "lock" {
			err = os.Rename(filepath.Join(folder, e.Name()), filepath.Join(discarded, e.Name()))
		}
	}
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
	_ = os.Remove(folder)
	if discarded == "" {
		// The disk may be full.
		return removeAll(folder)
	}
	return errors.Join(err, remove(discarded))
}

// Lay makes the copy equal to the project, but for the given files, whose paths start at its root.
func (c *Copy) Lay(ctx context.Context, files map[string]File) error {
	err := c.mirror(ctx)
	if errors.Is(err, errTooLarge) || errors.Is(err, errPackagesTooLarge) {
		_ = removeAll(c.Top)
		if c.prefix != "" && !c.rootOnly {
			c.rootOnly = true
			return c.Lay(ctx, files)
		}
	}
	if err != nil {
		return err
	}
	if runtime.GOOS == "darwin" {
		// Its make compares whole seconds.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	// Removals come first, since a folder may have to make way for a file.
	for _, removals := range []bool{true, false} {
		for name, file := range files {
			if (file == File{}) != removals {
				continue
			}
			if err := c.put(name, file); err != nil {
				return err
			}
		}
	}
	return c.imitate(files)
}

func (c *Copy) mirror(ctx context.Context) error {
	w := c.newWalk(ctx)
	w.rootOnly, w.ignored, w.tracked = c.rootOnly, c.ignored, c.tracked
	if disk.Exists(c.Top) {
		w.now, w.filled = time.Now(), modified(c.Top+recordExtension)
	}
	if err := os.MkdirAll(filepath.Dir(c.Top), 0o700); err != nil {
		return err
	}
	c.Lacks = nil
	if err := w.folder(place{name: ".", there: lstat(c.Top)}); err != nil {
		return err
	}
	if c.hasPython = len(w.environments) > 0; c.Sites == nil {
		c.Sites = w.sites()
	}
	return c.Save()
}

// put replaces one file. It never writes through a link, which may lead to the user's files.
func (c *Copy) put(name string, file File) error {
	if name = path.Join(c.prefix, name); !filepath.IsLocal(name) {
		return errors.New(name + " is outside the repository")
	}
	place := c.Top
	folders := strings.Split(name, "/")
	for _, folder := range folders[:len(folders)-1] {
		place = filepath.Join(place, folder)
		if err := makeFolder(place, lstat(place)); err != nil {
			return err
		}
	}
	place = filepath.Join(c.Top, name)
	if err := removeAll(place); err != nil {
		return err
	}
	switch {
	case file == File{}:
		// An empty folder is a package to Python, and a test suite to others.
		removeEmptyFolders(filepath.Dir(place), c.Dir)
		return nil
	case file.Mode&fs.ModeSymlink != 0:
		return link(c.linkTarget(filepath.Join(c.From, name), file.Content), place)
	}
	return create(place, strings.NewReader(file.Content), file.Mode, time.Now())
}
