package work

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

func (r *reverting) readSteps() error {
	for _, step := range slices.Backward(r.Steps) {
		changes, err := r.differences(step.To, step.From)
		if err != nil {
			return err
		}
		for _, d := range changes {
			if d.from.submodule() || d.to.submodule() {
				r.skip(d.path, "a submodule")
			} else if !r.keeps(d.path) {
				r.merged[d.path] = append(r.merged[d.path], d)
			}
		}
	}
	return nil
}

// planReturn picks the files that differ from the checkpoint's.
func (r *reverting) planReturn() (err error) {
	if r.then, err = r.files(r.Since); err == nil && r.Since.Loop == r.now.Loop && !r.isUndo() {
		err = r.keepEdits()
	}
	excludedThen, excludedNow := newPathSet(r.Since.excluded), newPathSet(r.now.excluded)
	for _, files := range []map[string]file{r.then, r.present} {
		for name := range files {
			switch have, want := r.present[name], r.then[name]; {
			case have.same(want), !r.returns(name), want.form == absent && excludedThen.covers(name):
			case have.form == submodule || want.form == submodule:
				r.skip(name, "a submodule")
			case have.form == absent && excludedNow[name]:
				r.skip(name, "an ignored or unsaved file is in its place")
			default:
				r.wanted[name] = want
			}
		}
	}
	r.noteUnsaved()
	return err
}

// keepEdits has each file that the user has edited since the checkpoint become the checkpoint's with those edits.
// One that they deleted comes back, which costs them nothing, and is the way out of a conflict.
func (r *reverting) keepEdits() error {
	changes, err := r.changesBetween(r.Since, r.now.Checkpoint, turn.edits)
	edits := map[string][]difference{}
	for _, d := range changes {
		if edits[d.path] = append(edits[d.path], d); d.to.absent() || d.to.submodule() || r.keeps(d.path) {
			delete(edits, d.path)
		}
	}
	before, after := map[string]entry{}, map[string]entry{}
	for name, changes := range edits {
		none := changes[0].from.none()
		have, was := cmp.Or(r.present[name].entry, none), cmp.Or(r.then[name].entry, none)
		want, errMerge := r.mergeAll(r.dir, was, changes)
		if errMerge != nil && have.absent() || errMerge == nil && want == was {
			continue
		}
		before[name], after[name], r.merged[name] = was, want, nil
		if r.accepts(name, errMerge, &err) && want != have {
			r.merged[name] = []difference{{name, have, want}}
		}
	}
	if err != nil || len(after) == 0 || len(r.conflicts) > 0 {
		return err
	}
	r.Edited = slices.Sorted(maps.Keys(after))
	r.theirs, err = r.stepOf(r.dir, before, after)
	return err
}

// accepts reports whether a file's merge went well. If not, it notes the conflict, or else the failure.
func (r *reverting) accepts(name string, err error, failure *error) bool {
	if errors.Is(err, errConflict) {
		r.conflicts = append(r.conflicts, name)
	} else if err != nil {
		*failure = err
	}
	return err == nil
}

// planMerges takes the span out of the files that hold later work too.
func (r *reverting) planMerges() (failure error) {
	if start, err := r.store.read(r.now.Loop, "0"); err == nil && r.then == nil {
		// Without it, a file comes back as git would check it out.
		r.then, _ = r.files(start)
	}
	var returning []string
	for name, changes := range r.merged {
		if len(changes) == 0 {
			continue
		}
		have := cmp.Or(r.present[name].entry, changes[0].from.none())
		if want, err := r.mergeAll(r.dir, have, changes); r.accepts(name, err, &failure) && want != have {
			if r.wanted[name] = r.fileFor(name, want); have.absent() {
				returning = append(returning, name)
			}
		}
	}
	r.conflicts = append(r.conflicts, slices.DeleteFunc(returning, r.hasRoom)...)
	return failure
}

// fileFor gives an entry the mode and the line ends that its file has now, or had then.
func (r *reverting) fileFor(name string, want entry) file {
	have, then, f := r.present[name], r.then[name], file{form: asCheckedOut, entry: want}
	switch {
	case want.absent():
		return file{}
	case then.entry == want && then.mode != 0:
		f = then
	case have.form == absent || have.entry.mode() != want.mode():
		return f
	case have.id == have.entry.id():
		f.form, f.id = asStored, want.id()
	case r.hasCRLF(have):
		f.form = withCRLF
	}
	if have.form != absent && have.entry.mode() == want.mode() {
		f.mode = have.mode
	}
	return f
}

// hasRoom reports that nothing which stays is where a deleted file has to come back.
func (r *reverting) hasRoom(name string) bool {
	stays := func(other string) bool {
		want, changes := r.wanted[other]
		return !changes || want.form != absent
	}
	for at := name; at != "."; at = path.Dir(at) {
		info, err := os.Lstat(r.onDisk(at))
		if err == nil && !info.IsDir() && stays(at) {
			return false
		}
		if err == nil && at == name {
			return !slices.ContainsFunc(slices.Concat(slices.Collect(maps.Keys(r.present)), r.now.excluded),
				func(other string) bool { return strings.HasPrefix(other, name+"/") && stays(other) })
		}
	}
	return true
}
