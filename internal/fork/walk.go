package fork

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// The bounds on what is copied of a project, and again of its installed packages. What commands build comes on top.
const (
	maxBytes = 2 << 30
	maxFiles = 300_000
	// maxIgnored bounds one file or folder that git ignores. A larger one is data or a build, and is left out.
	maxIgnored = 256 << 20
)

var (
	errTooLarge         = errors.New("the project is too large to copy: it has over 2 GB or 300,000 files")
	errPackagesTooLarge = errors.New("the installed packages are too large to copy: over 2 GB or 300,000 files")
)

// walk makes a part of a fork equal to that of the checkout.
type walk struct {
	// project and packages are what has been copied of each. They come first, where 32-bit systems align them.
	project, packages size
	*Fork
	ctx context.Context
	// noPackages leaves them out, but for the active Python environment: an installer writes to whichever is on PATH.
	noPackages bool
	spares     string
	rootOnly   bool
	ignored    map[string]bool
	tracked    []indexEntry
	// now is the time that a changed source gets, so that it is newer than all that was built from its last version.
	// It is zero for a new fork, whose files keep their times, and with them what make knows.
	now time.Time
	// filled is when the files that are there already were last made equal to the checkout's.
	filled time.Time
	// slots bound the goroutines.
	slots chan struct{}
	// environments are the checkout's Python environments.
	environments []string
}

func (f *Fork) newWalk(ctx context.Context) *walk {
	// A folder holds its slot while it waits for those inside it, so one for each core would leave cores idle.
	return &walk{Fork: f, ctx: ctx, slots: make(chan struct{}, 8*runtime.GOMAXPROCS(0))}
}

type size struct{ bytes, files int64 }

// add counts a file, and reports whether the bounds still hold.
func (s *size) add(info fs.FileInfo) bool {
	return atomic.AddInt64(&s.bytes, info.Size()) <= maxBytes && atomic.AddInt64(&s.files, 1) <= maxFiles
}

// place is a folder or file, by its path from the top of the work tree.
type place struct {
	name string
	// here is what the checkout has at that path, and there what the fork has, if anything.
	here, there fs.FileInfo
	ignored     bool
	// packages means that it is in node_modules or a Python environment.
	packages bool
	// inPackage means that it is a part of one of those packages, whatever its name.
	inPackage bool
}

func (w *walk) folder(p place) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	target := filepath.Join(w.Top, p.name)
	if err := makeFolder(target, p.there); err != nil {
		return err
	}
	there, err := list(target)
	if err != nil {
		return err
	}
	// What we cannot read, the checks cannot either.
	here, _ := list(filepath.Join(w.From, p.name))
	if p.packages && !hasLaunchers(p.name) && !w.dropCurrent(here, there) {
		return errPackagesTooLarge
	}
	for name := range there {
		// This comes first, since the file system may take a file that was renamed in case for the same.
		if here[name] == nil {
			err = errors.Join(err, w.clear(path.Join(p.name, name)))
		}
	}
	return cmp.Or(err, w.entries(p, here, there))
}

// dropCurrent takes out of two listings the files that need nothing done, and reports whether the bounds still hold.
// In packages that are used again, those are nearly all.
func (w *walk) dropCurrent(here, there map[string]fs.FileInfo) bool {
	fits := true
	for name, info := range here {
		if name[0] != '.' && w.isCurrent(info, there[name]) {
			fits = w.packages.add(info)
			delete(here, name)
			delete(there, name)
		}
	}
	return fits
}

// isCurrent reports a copy of a file, where neither has changed since. Size and time alone would not show that, since
// some installers give every version of a file the same time.
func (w *walk) isCurrent(here, there fs.FileInfo) bool {
	return looksAlike(here, there) && there.ModTime().Equal(here.ModTime()) &&
		!disk.Changed(here).After(disk.Changed(there)) && !disk.Changed(there).After(w.filled)
}

func looksAlike(here, there fs.FileInfo) bool {
	return there != nil && here.Mode().IsRegular() && there.Mode() == here.Mode().Perm() && there.Size() == here.Size()
}

// clear removes what the fork should not have. A build cache of its own stays, to make the next run quick.
func (w *walk) clear(name string) error {
	extra := filepath.Join(w.Top, name)
	if info := lstat(extra); info == nil || info.IsDir() && project.IsTaggedBuild(extra) {
		return nil
	}
	return removeAll(extra)
}

// entries brings a folder's over. Installed packages are most of the work, so their folders go side by side.
func (w *walk) entries(p place, here, there map[string]fs.FileInfo) error {
	errs := make([]error, len(here))
	var others sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(here)) {
		child := p
		child.name, child.here, child.there = path.Join(p.name, name), here[name], there[name]
		child.inPackage = p.inPackage || p.packages && isPackage(p.name)
		child.ignored = p.ignored || w.ignored[child.name]
		bring := func() {
			var wanted bool
			if wanted, errs[i] = w.entry(child, p.ignored); !wanted && child.there != nil {
				errs[i] = w.clear(child.name)
			}
		}
		if p.packages && child.here.IsDir() && w.takeSlot() {
			others.Go(func() {
				bring()
				<-w.slots
			})
		} else if bring(); errs[i] != nil {
			break
		}
	}
	others.Wait()
	return cmp.Or(errs...)
}

func (w *walk) takeSlot() bool {
	select {
	case w.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// entry brings one entry over, and reports whether the copy should have it.
func (w *walk) entry(p place, inIgnored bool) (bool, error) {
	e, source, target := p.here, filepath.Join(w.From, p.name), filepath.Join(w.Top, p.name)
	isLink := e.Mode()&fs.ModeSymlink != 0
	switch {
	case project.IsRecord(e.Name()), isHandWrittenLoop(p.name):
		return false, nil
	case !p.packages && (w.outOfScope(p.name) || disk.Within(source, w.Top)):
		return false, nil
	case !p.inPackage && (e.Name() == "__pycache__" || p.packages && project.IsPackageCache(e.Name())):
		return false, nil
	case !p.packages && (e.IsDir() || isLink) && w.holdsPackages(source, p.ignored || isLink):
		if w.noPackages && !disk.Same(source, os.Getenv("VIRTUAL_ENV")) {
			return false, nil
		}
		// To find that out by copying would take ten times as long.
		if p.there == nil && !fits(source) {
			return false, errPackagesTooLarge
		}
		p.packages, p.ignored = true, true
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
		w.Lacks = append(w.Lacks, p.name)
		return false, nil
	case e.IsDir():
		return true, w.folder(p)
	case !e.Mode().IsRegular():
		return false, nil
	}
	err := w.file(p)
	if problem := (*fs.PathError)(nil); errors.As(err, &problem) && problem.Path == source {
		return false, nil
	}
	return true, err
}

func (w *walk) file(p place) error {
	const small = 256 << 10
	info, source, target := p.here, filepath.Join(w.From, p.name), filepath.Join(w.Top, p.name)
	if p.packages && !w.packages.add(info) {
		return errPackagesTooLarge
	} else if !p.packages && !w.project.add(info) {
		return errTooLarge
	}
	if isPackageMap(p.name) || p.ignored && info.Size() <= small && mayNameTheProject(p) {
		content, err := disk.Read(source)
		if err != nil {
			return err
		}
		moved := w.Relocate(string(content))
		if isPackageMap(p.name) {
			moved = w.movePackageMap(p.name, moved)
		}
		if moved != string(content) && !slices.Contains(content, 0) {
			return create(target, strings.NewReader(moved), info.Mode(), info.ModTime())
		}
	}
	switch {
	case w.isCurrent(info, p.there):
		return nil
	case p.ignored || w.now.IsZero():
		// What git ignores was built, and must not look newer than its sources.
		return copyFile(source, target, info.Mode(), info.ModTime())
	case looksAlike(info, p.there) && sameContent(source, target):
		return nil
	}
	return copyFile(source, target, info.Mode(), w.now)
}

// fits reports whether a folder of packages is within the bounds.
func fits(folder string) bool {
	var counted size
	for _, info := range filesIn(disk.RealPath(folder), ".", project.IsPackageCache) {
		if info.Mode().IsRegular() && !counted.add(info) {
			return false
		}
	}
	return true
}

func (w *walk) outOfScope(name string) bool {
	return w.rootOnly && !strings.HasPrefix(name, w.prefix) && !strings.HasPrefix(w.prefix, name+"/")
}

// isStranger reports a folder beside the project, or beside one above it, in which git tracks nothing.
// The repository may be a home folder.
func (w *walk) isStranger(name string) bool {
	root, parent := w.prefix, strings.TrimPrefix(path.Dir(name)+"/", "./")
	if parent == root || !strings.HasPrefix(root, parent) || strings.HasPrefix(root, name+"/") {
		return false
	}
	return !strings.HasPrefix(firstFrom(w.tracked, name+"/"), name+"/")
}

func (w *walk) holdsPackages(folder string, ignored bool) bool {
	if project.IsPythonEnvironment(folder) {
		w.environments = append(w.environments, folder)
		return true
	}
	return ignored && filepath.Base(folder) == "node_modules"
}

// isPackage reports a folder that is one installed package.
func isPackage(name string) bool {
	parent, base := path.Base(path.Dir(name)), path.Base(name)
	if base[0] == '@' || base[0] == '.' && base != ".pnpm" {
		return false
	}
	return parent == "node_modules" || parent == "site-packages" || parent[0] == '@'
}

// mayNameTheProject reports launchers, editable installs and settings, which hold absolute paths.
func mayNameTheProject(p place) bool {
	return strings.HasPrefix(path.Base(p.name), ".env") || p.packages && hasLaunchers(path.Dir(p.name))
}

func hasLaunchers(folder string) bool {
	return shell.Among(path.Base(folder), "bin .bin Scripts site-packages")
}

func isOversized(name string) bool {
	var size int64
	for _, info := range filesIn(name, ".", project.IsRecord) {
		if size += max(info.Size(), 4096); size > maxIgnored {
			return true
		}
	}
	return false
}
