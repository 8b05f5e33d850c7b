package work

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/secret"
)

// No rollback restores what git ignores: it may be a database that is in use, or a build that has to match its
// sources. But the user's own such files are watched, and the small ones are kept as the loop found them.

// ignoredAtStart names the checkpoint that gives them back, as an undo does.
const ignoredAtStart = "ignored"

// mostIgnored bounds the files that are kept, and those of one folder that are watched. More are data or a build.
const mostIgnored = 100

// keepIgnored follows a loop's first checkpoint. What its first checks have written is not the user's.
func (r *Repo) keepIgnored(s loop.State, start Checkpoint) error {
	plan := cmp.Or(s.Terms.Queue, &loop.QueueSource{}).File
	loopsOwn := newPathSet([]string{plan, loop.ProgressFile, s.Terms.TaskFile})
	secrets := secret.Filter{Dirs: []string{r.onDisk("")}}
	var small []string
	for _, excluded := range start.excluded {
		for _, name := range r.filesIn(excluded, mostIgnored) {
			info, err := os.Lstat(r.onDisk(name))
			if err != nil || !holdsBytes(info) || isNewer(info, s.Clock.Started) || loopsOwn[name] ||
				project.IsInstalled(name) {
				continue
			}
			start.watched, start.stamps = append(start.watched, name), append(start.stamps, r.stampOf(name))
			fits := info.Size() <= largeObject && len(small) < mostIgnored
			if fits && !secret.HoldsVariables(name) && !secrets.IsCredential(name) {
				small = append(small, name)
			}
		}
	}
	if len(start.watched) == 0 {
		return nil
	}
	dir, release, err := r.workspace()
	if err != nil {
		return err
	}
	defer release()
	// Files that cannot be kept are still watched.
	start.replaced, _ = r.keepFiles(dir, small)
	start.Name = ignoredAtStart
	return r.store.write(start)
}

// noteUnsaved names what the checkpoint does not hold, and is gone or has changed since.
func (r *reverting) noteUnsaved() {
	start, _ := r.store.read(r.Since.Loop, ignoredAtStart)
	note := func(name, what, why string) {
		if _, isKept := start.replaced[name]; isKept {
			why = "`ralph-loop rollback " + ignoredAtStart + "` gives back the start's"
		}
		r.skip(name, cmp.Or(r.Skipped[name], what+", and "+why))
	}
	// Builds and checks rewrite other ignored files all the time.
	matters := newPathSet(slices.Concat(start.watched, r.Since.dirty, r.now.dirty))
	unsaved := newPathSet(slices.Concat(r.Since.excluded, r.now.excluded))
	for _, name := range slices.Concat(r.Since.excluded, start.watched) {
		if unsaved.covers(name) && !disk.Exists(r.onDisk(name)) && !project.IsCache(path.Base(name)) {
			note(name, "it is gone", "ignored files are not saved")
		}
	}
	for _, name := range slices.Concat(r.Since.excluded, r.now.excluded, start.watched) {
		info, err := os.Lstat(r.onDisk(name))
		if err == nil && unsaved.covers(name) && (matters[name] || strings.HasPrefix(path.Base(name), ".env")) &&
			isNewer(info, r.Since.saved) {
			note(name, "it has changed", "secrets, large files and other repositories are not saved")
		}
	}
	lines, _ := r.inRoot().List("diff-files", "-z", "--raw", "--relative", "--ignore-submodules=none")
	for ; len(lines) >= 2; lines = lines[2:] {
		if strings.HasPrefix(lines[0], ":160000 160000") {
			r.skip(lines[1], "a submodule")
		}
	}
}

// stampOf stands for a file's present version.
func (r *Repo) stampOf(name string) string {
	info, err := os.Lstat(r.onDisk(name))
	if err != nil {
		return "gone " + name
	}
	return fmt.Sprintf("%d,%d,%o %s", info.Size(), info.ModTime().UnixNano(), info.Mode(), name)
}

// restampIgnored ends one hand's turn for the watched files. Once another than the user has changed one, it has no
// stamp, so that no later edit of the user's makes that change theirs.
func (r *Repo) restampIgnored(loopID string, byUser bool) error {
	start, _ := r.store.read(loopID, ignoredAtStart)
	var stamps []string
	for _, then := range start.stamps {
		_, name, _ := strings.Cut(then, " ")
		if now := r.stampOf(name); byUser || now == then {
			stamps = append(stamps, now)
		}
	}
	if slices.Equal(stamps, start.stamps) {
		return nil
	}
	start.stamps = stamps
	return r.store.write(start)
}

// IgnoredAsFound returns the watched files that are no longer as the user left them, as the loop found them. Those
// that were not kept are given as absent, and named.
func (r *Repo) IgnoredAsFound(s loop.State) (changed map[string]File, notKept []string) {
	start, _ := r.store.read(s.ID, ignoredAtStart)
	changed = map[string]File{}
	for _, name := range start.watched {
		if slices.Contains(start.stamps, r.stampOf(name)) {
			continue
		}
		info, gone := os.Lstat(r.onDisk(name))
		then, mode, err := r.read(name, start.replaced[name])
		if err != nil && gone == nil {
			changed[name], notKept = File{}, append(notKept, name)
		} else if err == nil && mode.IsRegular() {
			if now, _ := disk.Read(r.onDisk(name)); gone != nil || modeOf(info) != mode || !bytes.Equal(now, then) {
				changed[name] = File{string(then), mode}
			}
		}
	}
	return changed, notKept
}

// isNewer also sees a file that was replaced by an older one.
func isNewer(info fs.FileInfo, than time.Time) bool {
	return info.ModTime().After(than) || disk.Changed(info).After(than)
}

// Listing names a loop's first checkpoint, with the files in the folders that git ignores listed one by one.
const Listing = "listing"

// mostListed bounds the files that are listed of one ignored folder.
const mostListed = 5000

// ListIgnored saves the Listing, so that a new file in an ignored folder can be told from the others.
func (r *Repo) ListIgnored(s loop.State, first string) error {
	whole, found, err := r.widest(s.ID, first)
	if err != nil {
		return err
	}
	var listed []string
	for _, name := range found.excluded {
		listed = append(listed, whole.filesIn(name, mostListed)...)
	}
	found.Name, found.excluded = Listing, listed
	return whole.store.write(found)
}

// filesIn lists a folder's files. A folder that tools fill, or one with too many, stands for all of its own.
func (r *Repo) filesIn(folder string, most int) (names []string) {
	_ = filepath.WalkDir(r.onDisk(folder), func(file string, e fs.DirEntry, err error) error {
		name, _ := disk.Below(r.onDisk(""), file)
		switch name = filepath.ToSlash(name); {
		case len(names) > most:
			names = []string{folder}
			return fs.SkipAll
		case err != nil:
		case !e.IsDir():
			names = append(names, name)
		case IsInstalled(file, name) || project.IsBuild(file, false) || disk.Exists(filepath.Join(file, ".git")):
			names = append(names, name)
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// IsInstalled reports whether a file, or folder, with some name in the project is a cache's or a package's.
func IsInstalled(file, name string) bool {
	return project.IsInstalled(name+"/") || project.IsPythonEnvironment(file)
}

// Beside is what a clone of HEAD would not have as the work tree has it.
type Beside struct {
	// Files may be folders too. Left out are installed packages, what git ignored at the loop's start, and the
	// untracked files that were prepared for it.
	Files []string
	// Added are those of them that are new in one of the Folders, which git ignored at the start.
	Added, Folders []string
	// Ignored are all the files and folders that git ignores.
	Ignored []string
}

// BesideCommits looks in the whole work tree.
func (r *Repo) BesideCommits(s loop.State) (beside Beside, err error) {
	whole, start, readErr := r.widest(s.ID, "0")
	found, _ := whole.store.read(s.ID, Listing)
	now, err := whole.status()
	wasIgnored, wasThere, listed := newPathSet(start.excluded), newPathSet(found.excluded), pathSet{}
	for _, name := range found.excluded {
		for ; name != "."; name = path.Dir(name) {
			listed[path.Dir(name)] = true
		}
	}
	add := func(list *[]string, name string) {
		if name = strings.TrimSuffix(name, "/"); !IsInstalled(whole.onDisk(name), name) {
			*list = append(*list, r.fromRoot(whole, name))
		}
	}
	for _, name := range now.dirty {
		if start.owners[name] != Setup || !slices.Contains(now.untracked, name) {
			add(&beside.Files, name)
		}
		if wasIgnored.covers(name) && !wasThere.covers(name) {
			add(&beside.Added, name)
		}
	}
	for _, name := range now.excluded {
		beside.Ignored = append(beside.Ignored, r.fromRoot(whole, name))
		switch {
		case !wasIgnored.covers(name):
			add(&beside.Files, name)
		case listed[name] || !wasIgnored[name]:
			for _, file := range slices.DeleteFunc(whole.filesIn(name, mostListed), wasThere.covers) {
				// One that has grown too large to list is not new for that.
				if !listed[file] {
					add(&beside.Files, file)
					add(&beside.Added, file)
					add(&beside.Folders, name)
				}
			}
		}
	}
	return beside, errors.Join(readErr, err)
}
