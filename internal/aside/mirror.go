package aside

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// walk is one comparison of the copy with the project.
type walk struct {
	*Copy
	ctx context.Context
	// now is the time that a changed source gets, so that it is newer than all that was built from its last version.
	// It is zero for a new copy, whose files keep their times, and with them what make knows.
	now time.Time
	// project and packages are what has been copied of each.
	project, packages size
}

type size struct{ bytes, files int64 }

// add counts a file, and reports whether the bounds still hold.
func (s *size) add(info fs.FileInfo) bool {
	s.bytes, s.files = s.bytes+info.Size(), s.files+1
	return s.bytes <= MaxBytes && s.files <= MaxFiles
}

// place is a folder or file, by its path from the top of the work tree.
type place struct {
	name    string
	ignored bool
	// packages means that it is in node_modules or a Python environment.
	packages bool
	// inPackage means that it is a part of one of those packages, whatever its name.
	inPackage bool
	// shared means that those packages are too large to copy. They are links, and a write to one reaches the user's.
	shared bool
}

func (c *Copy) mirror(ctx context.Context) error {
	w := walk{Copy: c, ctx: ctx}
	if disk.Exists(c.to) {
		w.now = time.Now()
	}
	c.venvs = nil
	if err := os.MkdirAll(filepath.Dir(c.to), 0o700); err != nil {
		return err
	}
	return w.folder(place{name: "."})
}

func (w *walk) folder(p place) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	target := filepath.Join(w.to, p.name)
	there, err := makeFolder(target)
	if err != nil {
		return err
	}
	// What we cannot read, the checks cannot either.
	entries, _ := os.ReadDir(filepath.Join(w.from, p.name))
	wanted := make(map[string]bool, len(entries))
	for _, e := range entries {
		child := place{name: path.Join(p.name, e.Name()), packages: p.packages, shared: p.shared}
		child.inPackage = p.inPackage || p.packages && isPackage(p.name)
		child.ignored = p.ignored || w.ignored[child.name]
		if wanted[e.Name()], err = w.entry(child, e, p.ignored); err != nil {
			return err
		}
	}
	for _, e := range there {
		extra := filepath.Join(target, e.Name())
		// A build cache of the copy's own stays, to make the next run quick.
		if wanted[e.Name()] || e.IsDir() && project.IsTaggedBuild(extra) ||
			wantedInOtherCase(wanted, target, e.Name()) {
			continue
		}
		if err := removeAll(extra); err != nil {
			return err
		}
	}
	return nil
}

// wantedInOtherCase covers a file that was renamed on a file system that ignores case.
func wantedInOtherCase(wanted map[string]bool, dir, name string) bool {
	for other, is := range wanted {
		if is && strings.EqualFold(other, name) && disk.Same(filepath.Join(dir, other), filepath.Join(dir, name)) {
			return true
		}
	}
	return false
}

// entry brings one entry over, and reports whether the copy should have it.
func (w *walk) entry(p place, e fs.DirEntry, inIgnored bool) (bool, error) {
	source, target := filepath.Join(w.from, p.name), filepath.Join(w.to, p.name)
	isLink := e.Type()&fs.ModeSymlink != 0
	switch {
	case project.IsRecord(e.Name()), w.outOfScope(p.name), disk.Within(source, w.to):
		return false, nil
	case !p.inPackage && (e.Name() == "__pycache__" || p.packages && project.IsPackageCache(e.Name())):
		return false, nil
	case p.shared && e.IsDir() && isPackage(p.name):
		return true, link(source, target)
	case !p.packages && (e.IsDir() || isLink) && w.holdsPackages(source, p.ignored || isLink):
		p.packages, p.ignored = true, true
		p.shared = w.canLink && !w.installs && !fits(source, w.packages)
		return true, w.folder(p)
	case e.IsDir() && w.isStranger(p.name), e.IsDir() && e.Name() == "target" && project.IsTaggedBuild(source):
		return false, nil
	case p.ignored && !p.packages && (e.IsDir() || isLink) && project.IsBuild(source, isLink):
		return false, nil
	case isLink:
		to, err := os.Readlink(source)
		if err != nil {
			return false, nil
		}
		return true, link(w.linkTarget(source, to), target)
	case p.ignored && !p.packages && !inIgnored && isOversized(source):
		return false, nil
	case e.IsDir():
		return true, w.folder(p)
	}
	info, err := e.Info()
	if err != nil || !info.Mode().IsRegular() {
		return false, nil
	}
	err = w.file(p, info)
	if problem := (*fs.PathError)(nil); errors.As(err, &problem) && problem.Path == source {
		return false, nil
	}
	return true, err
}

func (w *walk) file(p place, info fs.FileInfo) error {
	const small = 256 << 10
	source, target := filepath.Join(w.from, p.name), filepath.Join(w.to, p.name)
	if p.shared && info.Size() > small {
		return link(source, target)
	}
	copied := &w.project
	if p.packages && !p.shared {
		copied = &w.packages
	}
	if !copied.add(info) {
		return errTooLarge
	}
	if p.ignored && info.Size() <= small && mayNameTheProject(p) {
		content, err := disk.Read(source)
		if err != nil {
			return err
		}
		if moved := w.Relocate(string(content)); moved != string(content) && !slices.Contains(content, 0) {
			return create(target, strings.NewReader(moved), info.Mode(), info.ModTime())
		}
	}
	// What git ignores was built, and must not look newer than its sources.
	if p.ignored || w.now.IsZero() {
		return update(source, target, info, info.ModTime())
	}
	return update(source, target, info, w.now)
}

// fits reports whether a folder of packages can be copied on top of what has been.
func fits(folder string, copied size) bool {
	folder = disk.RealPath(folder)
	return filepath.WalkDir(folder, func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if e.IsDir() && filepath.Dir(name) == folder && project.IsPackageCache(e.Name()) {
			return fs.SkipDir
		}
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() && !copied.add(info) {
			return errTooLarge
		}
		return nil
	}) == nil
}

func (w *walk) outOfScope(name string) bool {
	return w.rootOnly && !strings.HasPrefix(name, w.repo.prefix) && !strings.HasPrefix(w.repo.prefix, name+"/")
}

// isStranger reports a folder beside the project, or beside one above it, in which git tracks nothing.
// The repository may be a home folder.
func (w *walk) isStranger(name string) bool {
	root, parent := w.repo.prefix, strings.TrimPrefix(path.Dir(name)+"/", "./")
	if parent == root || !strings.HasPrefix(root, parent) || strings.HasPrefix(root, name+"/") {
		return false
	}
	i, _ := slices.BinarySearch(w.tracked, name+"/")
	return i == len(w.tracked) || !strings.HasPrefix(w.tracked[i], name+"/")
}

func (w *walk) holdsPackages(folder string, ignored bool) bool {
	if project.IsPythonEnvironment(folder) {
		w.venvs = append(w.venvs, folder)
		return true
	}
	return ignored && filepath.Base(folder) == "node_modules"
}

// isPackage reports a folder that is one installed package. The folders above it are the copy's own, so that
// the caches which tools put there are too.
func isPackage(name string) bool {
	parent, base := path.Base(path.Dir(name)), path.Base(name)
	if base[0] == '@' || base[0] == '.' && base != ".pnpm" {
		return false
	}
	return parent == "node_modules" || parent == "site-packages" || parent[0] == '@'
}

// mayNameTheProject reports launchers, editable installs and settings, which hold absolute paths.
func mayNameTheProject(p place) bool {
	folder, base := path.Base(path.Dir(p.name)), path.Base(p.name)
	return strings.HasPrefix(base, ".env") || p.packages && shell.Among(folder, "bin .bin Scripts site-packages")
}

func isOversized(name string) bool {
	var size int64
	_ = filepath.WalkDir(name, func(_ string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := e.Info(); err == nil {
			size += max(info.Size(), 4096)
		}
		if size > maxIgnored {
			return fs.SkipAll
		}
		return nil
	})
	return size > maxIgnored
}

// linkTarget makes a link lead to the copy of what it led to in the work tree, and to the same place outside it.
func (c *Copy) linkTarget(source, target string) string {
	if filepath.IsAbs(target) {
		return c.Relocate(target)
	}
	if full := filepath.Join(filepath.Dir(source), target); !disk.Within(c.from, full) {
		return full
	}
	return target
}
