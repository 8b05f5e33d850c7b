// Package aside keeps a copy of a project, in which commands run with some files replaced. The project itself is only
// read. The copy has no record that a kill could leave wrong: each use compares it with the project afresh.
package aside

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
)

// The bounds on what is copied of a project, and again of its installed packages. What commands build comes on top.
const (
	MaxBytes = 2 << 30
	MaxFiles = 300_000
	// maxIgnored bounds one file or folder that git ignores. A larger one is data or a build, and is left out.
	maxIgnored = 256 << 20
)

var errTooLarge = errors.New("the project is too large to copy: it has over 2 GB or 300,000 files")

// File is what stands at a path in place of the project's file. The zero File is none.
type File struct {
	Content string
	Mode    fs.FileMode
}

// Copy is a project's copy, which one process uses at a time.
type Copy struct {
	// Dir is the project's root in the copy.
	Dir string
	// from is the top of the project's work tree, and to its place in the copy.
	from, to string
	aliases  []alias
	repo     repository
	// installs means that commands install packages, which therefore cannot be shared by links however large they are.
	installs bool
	canLink  bool
	// rootOnly leaves out what lies around a project in a large repository.
	rootOnly bool
	ignored  map[string]bool
	// tracked lists the files of the work tree, if the project is only a part of it.
	tracked []string
	venvs   []string
	lock    *flock.Flock
}

// Open takes the copy of root that is kept in folder. Lay fills it.
func Open(ctx context.Context, root, folder string, installs bool) (*Copy, error) {
	repo, err := findRepository(root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, text.Hint(err, "Make sure that "+folder+" can be written")
	}
	c := &Copy{from: repo.top, repo: repo, installs: installs}
	folder = disk.RealPath(folder)
	if disk.Within(folder, c.from) {
		return nil, text.Error("the project lies in "+folder+", where its copy would go", "Move the project")
	}
	// Some tools take a project's name from its folder.
	c.to = filepath.Join(folder, "tree", filepath.Base(c.from))
	c.Dir = filepath.Join(c.to, repo.prefix)
	c.addAliases(c.from)
	given, found := strings.CutSuffix(filepath.Clean(root), filepath.Clean("/"+repo.prefix))
	if (found || repo.prefix == "") && given != c.from && disk.Same(given, c.from) {
		c.addAliases(given)
	}
	if c.ignored, err = repo.ignored(); err != nil {
		return nil, err
	}
	if repo.prefix != "" {
		c.tracked, _ = git.In(repo.top).List("ls-files", "-z")
	}
	c.lock = flock.New(filepath.Join(folder, "lock"))
	if _, err := c.lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", folder, err)
	}
	probe := filepath.Join(folder, "link")
	_ = os.Remove(probe)
	c.canLink = os.Symlink("lock", probe) == nil
	return c, nil
}

// Close lets another process use the copy.
func (c *Copy) Close() { _ = c.lock.Unlock() }

// Remove deletes the copy in folder, with all that was built there, unless it is in use. It follows no link.
func Remove(folder string) error {
	if !disk.Exists(filepath.Join(folder, "lock")) {
		return nil
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	err := removeAll(filepath.Join(folder, "tree"))
	_ = lock.Unlock()
	for _, name := range []string{"link", "lock", ""} {
		_ = os.Remove(filepath.Join(folder, name))
	}
	return err
}

// Lay makes the copy equal to the project, but for the given files, whose paths start at its root.
func (c *Copy) Lay(ctx context.Context, files map[string]File) error {
	err := c.mirror(ctx)
	if errors.Is(err, errTooLarge) && c.repo.prefix != "" && !c.rootOnly {
		c.rootOnly = true
		err = c.mirror(ctx)
	}
	if errors.Is(err, errTooLarge) {
		_ = removeAll(c.to)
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
	return c.repo.imitate(c.to, files)
}

// put replaces one file. It never writes through a link, which may lead to the user's files.
func (c *Copy) put(name string, file File) error {
	if !filepath.IsLocal(name) {
		return errors.New(name + " is outside the project")
	}
	place := c.Dir
	folders := strings.Split(name, "/")
	for _, folder := range folders[:len(folders)-1] {
		place = filepath.Join(place, folder)
		if _, err := makeFolder(place); err != nil {
			return err
		}
	}
	place = filepath.Join(c.Dir, name)
	if err := removeAll(place); err != nil {
		return err
	}
	switch {
	case file == File{}:
		// An empty folder is a package to Python, and a test suite to others.
		for dir := filepath.Dir(place); dir != c.Dir && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return nil
	case file.Mode&fs.ModeSymlink != 0:
		return link(c.linkTarget(filepath.Join(c.from, c.repo.prefix, name), file.Content), place)
	}
	return create(place, strings.NewReader(file.Content), file.Mode, time.Now())
}
