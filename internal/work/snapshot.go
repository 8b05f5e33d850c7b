package work

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// A snapshot is two trees, which in most projects are the same. One has the files as git would commit them, and
// answers every question. The other has their bytes, for restoring them. Each is written from an index that the
// store keeps, so that an unchanged file is not read again. What modes git cannot hold are listed beside them.

// clockGrain is how old a file's time must be before another write is sure to change it.
const clockGrain = 2 * time.Second

// snapshot is the project as it is now. Its objects are stored, and its record is not yet.
type snapshot struct {
	Checkpoint
	status status
	// newBytes is the size of the files that may have been added to the store.
	newBytes int64
}

// snapshot saves the files. dir is a scratch folder.
func (r *Repo) snapshot(dir, loopID string, moment loop.Moment) (now snapshot, err error) {
	root, err := os.Open(r.onDisk(""))
	if err != nil {
		return now, err
	}
	defer func() { _ = root.Close() }()
	var files members
	var filtered, raw *index
	var hidden bool
	err = together(
		func() (err error) { now.status, err = r.status(); return err },
		func() (err error) { files, hidden, err = r.trackedFiles(root); return err },
		func() error { filtered = r.takeIndex(dir, filteredIndex); return nil },
		func() error { raw = r.takeIndex(dir, rawIndex); return nil },
		func() error { now.Moves, now.Stashes = r.reflogLength("HEAD"), r.Stashes(); return nil })
	if err != nil {
		return now, err
	}
	files = files.withUncommitted(root, now.status)
	if r.writeTrees(&now, files, filtered, raw) != nil {
		var dropped []string
		files, dropped = r.dropUnreadable(files)
		now.status.excluded = append(now.status.excluded, dropped...)
		if err := r.writeTrees(&now, files, filtered.emptied(), raw.emptied()); err != nil {
			return now, err
		}
	}
	// After a failure they would have entries that git never compared with the files. To lose one costs only time.
	_, _ = disk.Rename(filtered.file, r.store.path(filteredIndex)), disk.Rename(raw.file, r.store.path(rawIndex))
	s := now.status
	now.Loop, now.Moment, now.saved = loopID, moment, time.Now()
	now.Head, now.Branch, now.dirty, now.excluded = s.head, s.branch, s.dirty, s.excluded
	for _, d := range s.staged {
		now.staged = append(now.staged, string(d.to)+"\t"+d.path)
	}
	for _, m := range files {
		if m.found && !m.changed.Before(raw.written) {
			now.newBytes += m.size
		}
	}
	if hidden {
		err = r.noteHidden(&now)
	}
	return now, errors.Join(err, r.noteModes(&now, files))
}

// together runs some jobs at once. In a large project each takes about as long as `git status`.
func together(jobs ...func() error) error {
	failures := make([]error, len(jobs))
	var running sync.WaitGroup
	for i, job := range jobs {
		running.Go(func() { failures[i] = job() })
	}
	running.Wait()
	return cmp.Or(failures...)
}

// takeIndex moves a kept index to a scratch folder, so there is no lock to go stale.
func (r *Repo) takeIndex(dir, name string) *index {
	x := r.newIndex(dir, name)
	info, err := os.Stat(r.store.path(name))
	if err != nil || os.Rename(r.store.path(name), x.file) != nil || x.list(r.storeAlone()) != nil {
		return x.emptied()
	}
	x.written = info.ModTime()
	return x
}

func (r *Repo) writeTrees(now *snapshot, files members, filtered, raw *index) error {
	var edited, uncommitted, committed []string
	recently := raw.written.Add(-clockGrain)
	hadFiltered, toFiltered := files.in(filtered, func(m *member) bool { return m.edited })
	hadRaw, toRaw := files.in(raw, (*member).bytesAreRead)
	for i, m := range files {
		if m.edited {
			edited = append(edited, m.name)
		}
		switch had := hadRaw[i]; {
		case !m.bytesAreRead():
		case m.edited || m.staged:
			uncommitted = append(uncommitted, m.name)
			// It may be unchanged since a commit held it, which no longer does. With its entry set, git reads it again.
			if had != "" && (!m.edited || had != m.entry) && !r.store.has(had.id()) {
				toRaw[m.name] = had
			}
		case m.changed.After(recently) || had != m.entry || hadFiltered[i] != m.entry:
			// To offer git the others too would cost as much as another `git status`.
			committed = append(committed, m.name)
		}
	}
	return together(func() (err error) {
		if err = cmp.Or(filtered.set(r.storeAlone(), toFiltered), filtered.add(r.withStore(), edited)); err == nil {
			now.Tree, err = r.writeTree(filtered)
		}
		return err
	}, func() (err error) {
		err = cmp.Or(raw.set(r.storeAlone(), toRaw), raw.add(r.storeAlone(), uncommitted))
		if err = cmp.Or(err, raw.add(r.unfiltered(), committed)); err == nil {
			now.bytes, err = r.writeTree(raw)
		}
		return err
	})
}

// noteModes lists the files and folders whose mode may not be the usual one. A folder's may be all that keeps its
// files private.
func (r *Repo) noteModes(now *snapshot, files members) (err error) {
	if now.usualMode, err = r.usualMode(); err != nil {
		return err
	}
	now.exact = map[string]file{}
	visited := pathSet{"": true, ".": true}
	for _, m := range files {
		name := m.name
		switch {
		case !m.found:
		case !m.bytesAreRead():
			now.exact[name] = file{form: asCheckedOut, mode: m.mode}
		case m.edited || m.mode != now.usualFile(m.entry).mode:
			now.exact[name] = file{form: asStored, mode: m.mode}
		}
		for dir := name[:max(strings.LastIndexByte(name, '/'), 0)]; !visited[dir]; dir = path.Dir(dir) {
			visited[dir] = true
			if info, err := os.Lstat(r.onDisk(dir)); err == nil && info.IsDir() && info.Mode().Perm() != now.usualMode {
				now.exact[dir] = file{form: folder, mode: modeOf(info)}
			}
		}
	}
	return nil
}

// usualMode is the mode that the umask gives a new folder.
func (r *Repo) usualMode() (fs.FileMode, error) {
	probe := r.store.path("new-folder")
	_ = os.Mkdir(probe, 0o777)
	info, err := os.Stat(probe)
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

// noteHidden adds the uncommitted files that `git status` was told to overlook.
func (r *Repo) noteHidden(now *snapshot) error {
	head, errHead := r.rootOf(now.Head)
	changed, err := r.changedPaths(head, now.Tree)
	now.dirty = sortedSet(append(changed, now.dirty...))
	return cmp.Or(errHead, err)
}
