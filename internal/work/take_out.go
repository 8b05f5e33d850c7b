package work

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/git"
)

// Work is some earlier steps that are to be taken out of the project, while all that came later stays.
type Work struct {
	Steps []Step
	// Head is the commit at which the first step began. What git has had since then cannot be this work.
	Head string
	// Keep lists the root-relative paths that stay as they are, and Message is for the revert commit.
	Keep    []string
	Message string
}

// takingOut is one TakeOut being worked out.
type takingOut struct {
	*restoring
	// undo has each file's changes, reversed and with the latest first.
	undo      map[string][]difference
	conflicts git.Conflict
	// These are the files on disk, and what has to change in HEAD and in the index.
	present   map[string]file
	committed []difference
	staged    map[string]entry
}

// TakeOut undoes some work by a three-way merge: in the files, in the index, and by a new commit as far as it was
// committed. If any of the three has a conflict, nothing changes, and the error is a git.Conflict.
func (r *Repo) TakeOut(found Checkpoint, work Work) (Restored, error) {
	dir, release, err := r.workspace()
	if err != nil {
		return Restored{}, err
	}
	defer release()
	job := &takingOut{undo: map[string][]difference{}, staged: map[string]entry{}, restoring: &restoring{
		Repo: r, dir: dir, Restored: Restored{Skipped: map[string]string{}}, wanted: map[string]file{},
		kept: newPathSet(work.Keep), message: work.Message,
	}}
	if err := r.checkNothingUnderWay(); err != nil {
		return Restored{}, err
	}
	if job.now, err = r.snapshot(dir, found.Loop, found.Moment); err != nil {
		return Restored{}, err
	}
	job.now.timeline = found.timeline
	if err := job.read(work.Steps); err != nil {
		return Restored{}, err
	}
	if err := errors.Join(job.planFiles(), job.planGit(work.Head)); err != nil {
		return Restored{}, err
	}
	if len(job.conflicts) > 0 {
		return Restored{}, git.Conflict(slices.Compact(slices.Sorted(slices.Values(job.conflicts))))
	}
	if err = job.giveToGit(); err == nil {
		err = job.carryOut(job.committed, job.staged)
	}
	return job.Restored, err
}

func (t *takingOut) read(steps []Step) (err error) {
	for _, step := range slices.Backward(steps) {
		changes, err := t.differences(step.From, step.To)
		if err != nil {
			return err
		}
		for _, d := range changes {
			if d.from.submodule() || d.to.submodule() {
				t.skip(d.path, "a submodule")
			} else if !t.kept.covers(d.path) {
				t.undo[d.path] = append(t.undo[d.path], d.reversed())
			}
		}
	}
	t.present, err = t.files(t.now.Checkpoint)
	return err
}

// undone returns one version of a file without the work.
func (t *takingOut) undone(name string, version entry) (_ entry, err error) {
	for _, change := range t.undo[name] {
		if version, err = t.merge(t.dir, version, change); err != nil {
			break
		}
	}
	return version, err
}

// note keeps a conflict, and returns any other error.
func (t *takingOut) note(name string, err error) error {
	if errors.Is(err, errConflict) {
		t.conflicts = append(t.conflicts, name)
		return nil
	}
	return err
}

// onDiskEntry is a file as git would add it now.
func (t *takingOut) onDiskEntry(name string) entry {
	return cmp.Or(t.present[name].entry, t.undo[name][0].from.none())
}

func (t *takingOut) planFiles() (err error) {
	entries, atStart := map[string]entry{}, map[string]file{}
	if start, err := t.store.read(t.now.Loop, "0"); err == nil {
		// Without it, a file comes back as git would check it out.
		atStart, _ = t.files(start)
	}
	for name := range t.undo {
		want, err := t.undone(name, t.onDiskEntry(name))
		if err == nil && want != t.onDiskEntry(name) {
			entries[name], t.wanted[name] = want, t.fileFor(name, want, atStart[name])
		} else if err := t.note(name, err); err != nil {
			return err
		}
	}
	for name, want := range entries {
		if !want.absent() && t.present[name].form == absent && t.isObstructed(name) {
			t.conflicts = append(t.conflicts, name)
		}
	}
	return nil
}

// fileFor gives an entry the mode and the line ends that its file has now, or had at the start.
func (t *takingOut) fileFor(name string, want entry, atStart file) file {
	have, f := t.present[name], file{form: asCheckedOut, entry: want}
	switch {
	case want.absent():
		return file{}
	case atStart.entry == want && atStart.mode != 0:
		f = atStart
	case have.form == absent || have.entry.mode() != want.mode():
		return f
	case have.id == have.entry.id():
		f.form, f.id = asStored, want.id()
	case t.hasCRLF(have):
		f.form = withCRLF
	}
	if have.form != absent && have.entry.mode() == want.mode() {
		f.mode = have.mode
	}
	return f
}

// isObstructed reports whether something that stays is where a deleted file has to come back.
func (t *takingOut) isObstructed(name string) bool {
	stays := func(other string) bool {
		want, changes := t.wanted[other]
		return !changes || want.form != absent
	}
	for at := name; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(t.onDisk(at))
		if err == nil && !info.IsDir() && stays(at) {
			return true
		}
		if err == nil && at == name {
			return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Keys(t.present)), t.now.excluded),
				func(other string) bool { return strings.HasPrefix(other, name+"/") && stays(other) })
		}
	}
	return false
}

// planGit works out the revert commit, and an index in which the user's staged changes are still all that is staged.
func (t *takingOut) planGit(since string) error {
	changed, err := t.committedSince(t.now.Head, since, t.kept)
	if err != nil {
		return err
	}
	reverts := map[string]difference{}
	for _, d := range changed {
		want, err := t.undone(d.path, d.from)
		if err == nil && want != d.from {
			reverts[d.path], t.staged[d.path] = difference{d.path, d.from, want}, want
			t.committed = append(t.committed, reverts[d.path])
		} else if err := t.note(d.path, err); err != nil {
			return err
		}
	}
	for _, d := range t.now.status.staged {
		want, err := t.undone(d.path, d.to)
		revert, isReverted := reverts[d.path]
		if isReverted && d.to != t.onDiskEntry(d.path) {
			want, err = t.merge(t.dir, d.to, revert)
		}
		delete(t.staged, d.path)
		switch {
		case err == nil && want != d.to:
			t.staged[d.path] = want
		case isReverted:
			if err := t.note(d.path, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// giveToGit copies into the repository what the commit and the index need, which only the store may have.
func (t *takingOut) giveToGit() error {
	entries := slices.Collect(maps.Values(t.staged))
	for _, d := range t.committed {
		entries = append(entries, d.to)
	}
	for _, e := range slices.Compact(slices.Sorted(slices.Values(entries))) {
		if e.absent() || !t.store.has(e.id()) {
			continue
		}
		content, err := t.blob(e.id())
		if err == nil {
			err = git.In(t.top).WithInput(string(content)).Do("hash-object", "-w", "--no-filters", "--stdin")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
