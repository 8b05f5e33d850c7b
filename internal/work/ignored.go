package work

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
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
			start.watched = append(start.watched, name)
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
	lines, _ := git.In(r.onDisk("")).List("diff-files", "-z", "--raw", "--relative", "--ignore-submodules=none")
	for ; len(lines) >= 2; lines = lines[2:] {
		if strings.HasPrefix(lines[0], ":160000 160000") {
			r.skip(lines[1], "a submodule")
		}
	}
}

// isNewer also sees a file that was replaced by an older one.
func isNewer(info fs.FileInfo, than time.Time) bool {
	return info.ModTime().After(than) || disk.Changed(info).After(than)
}
