package fork

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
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

var errTooLarge = errors.New("the project is too large to copy: it has over 2 GB or 300,000 files")

// packageRule says what becomes of installed packages.
type packageRule int

const (
	copied packageRule = iota
	// copiedOrLinked links those that are too large to copy.
	copiedOrLinked
	// leftOut spares only the active Python environment, since an installer writes to whichever is on PATH.
	leftOut
)

// walk makes a part of a fork equal to that of the checkout.
type walk struct {
	*Fork
	ctx         context.Context
	packagesAre packageRule
	spares      string
	rootOnly    bool
	ignored     map[string]bool
	tracked     []indexEntry
	// now is the time that a changed source gets, so that it is newer than all that was built from its last version.
	// It is zero for a new fork, whose files keep their times, and with them what make knows.
	now time.Time
	// project and packages are what has been copied of each.
	project, packages size
	counting          sync.Mutex
	// slots bound the goroutines.
	slots chan struct{}
	// environments are the checkout's Python environments.
	environments []string
}

func (f *Fork) newWalk(ctx context.Context) *walk {
	return &walk{Fork: f, ctx: ctx, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

type size struct{ bytes, files int64 }

func (s *size) fits() bool { return s.bytes <= maxBytes && s.files <= maxFiles }

// add counts a file, and reports whether the bounds still hold.
func (s *size) add(info fs.FileInfo) bool {
	s.bytes, s.files = s.bytes+info.Size(), s.files+1
	return s.fits()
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

func (w *walk) folder(p place) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	target := filepath.Join(w.Top, p.name)
	there, err := makeFolder(target)
	if err != nil {
		return err
	}
	// What we cannot read, the checks cannot either.
	entries, _ := os.ReadDir(filepath.Join(w.From, p.name))
	wanted, err := w.entries(p, entries)
	if err != nil {
		return err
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

// entries brings a folder's over, and returns those that the fork should have. Installed packages are most of the
// work, so their folders go side by side.
func (w *walk) entries(p place, entries []fs.DirEntry) (map[string]bool, error) {
	wanted, errs := make([]bool, len(entries)), make([]error, len(entries))
	var others sync.WaitGroup
	for i, e := range entries {
		child := place{name: path.Join(p.name, e.Name()), packages: p.packages, shared: p.shared}
		child.inPackage = p.inPackage || p.packages && isPackage(p.name)
		child.ignored = p.ignored || w.ignored[child.name]
		if p.packages && e.IsDir() && w.takeSlot() {
			others.Go(func() {
				wanted[i], errs[i] = w.entry(child, e, p.ignored)
				<-w.slots
			})
		} else if wanted[i], errs[i] = w.entry(child, e, p.ignored); errs[i] != nil {
			break
		}
	}
	others.Wait()
	byName := make(map[string]bool, len(entries))
	for i, e := range entries {
		byName[e.Name()] = wanted[i]
	}
	return byName, cmp.Or(errs...)
}

func (w *walk) takeSlot() bool {
	select {
	case w.slots <- struct{}{}:
		return true
	default:
		return false
	}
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
	source, target := filepath.Join(w.From, p.name), filepath.Join(w.Top, p.name)
	isLink := e.Type()&fs.ModeSymlink != 0
	switch {
	case project.IsRecord(e.Name()), isHandWrittenLoop(p.name):
		return false, nil
	case !p.packages && (w.outOfScope(p.name) || disk.Within(source, w.Top)):
		return false, nil
	case !p.inPackage && (e.Name() == "__pycache__" || p.packages && project.IsPackageCache(e.Name())):
		return false, nil
	case p.shared && e.IsDir() && isPackage(p.name):
		return true, link(source, target)
	case !p.packages && (e.IsDir() || isLink) && w.holdsPackages(source, p.ignored || isLink):
		if w.packagesAre == leftOut && !disk.Same(source, os.Getenv("VIRTUAL_ENV")) {
			return false, nil
		}
		p.packages, p.ignored = true, true
		// To measure them takes a third as long as to compare them, so those that fitted last time are tried.
		if w.packagesAre == copiedOrLinked && !slices.Contains(w.Carried, p.name) {
			if p.shared = !fits(source, w.packages); !p.shared {
				w.Carried = append(w.Carried, p.name)
			}
		}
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
	source, target := filepath.Join(w.From, p.name), filepath.Join(w.Top, p.name)
	if p.shared && info.Size() > small {
		return link(source, target)
	}
	counted := &w.project
	if p.packages && !p.shared {
		counted = &w.packages
	}
	w.counting.Lock()
	room := counted.add(info)
	w.counting.Unlock()
	if !room {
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
	// What git ignores was built, and must not look newer than its sources.
	if p.ignored || w.now.IsZero() {
		return update(source, target, info, info.ModTime())
	}
	return update(source, target, info, w.now)
}

// fits reports whether a folder of packages can be copied on top of what has been.
func fits(folder string, counted size) bool {
	folder = disk.RealPath(folder)
	return filepath.WalkDir(folder, func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if e.IsDir() && filepath.Dir(name) == folder && project.IsPackageCache(e.Name()) {
			return fs.SkipDir
		}
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() && !counted.add(info) {
			return errTooLarge
		}
		return nil
	}) == nil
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
