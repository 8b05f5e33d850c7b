package work

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
)

// errUnderWay means that git is in the middle of a merge, a rebase or the like.
var errUnderWay = errors.New("is under way")

// Restored tells what a restore did.
type Restored struct {
	Changes []loop.Change
	// Skipped maps what differs from the checkpoint, and could not be restored, to the reason.
	Skipped map[string]string
	// Undo names the checkpoint of what was replaced, which is saved first. It is set even if a later step
	// fails, and is empty if there was nothing to do.
	Undo string
	// Revert is the commit that undoes what was committed since the checkpoint, if one was needed.
	Revert string
	// Partial means that only an undo's own files came back, and that later work stays around them.
	Partial bool
}

// NotRestored lists Skipped for a message.
func (r Restored) NotRestored() string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(r.Skipped)) {
		list = append(list, name+" ("+r.Skipped[name]+")")
	}
	return loop.List(list)
}

// restoring is one restore being worked out.
type restoring struct {
	*Repo
	Restored
	dir    string
	now    snapshot
	target Checkpoint
	kept   pathSet
	// wanted holds the files that have to change.
	wanted map[string]file
	// message is the revert commit's, if it has one of its own. Such a commit is signed as the user's are.
	message string
}

func (r *restoring) skip(name, why string) { r.Skipped[name] = why }

// Restore brings back a checkpoint's files, and what was staged then, except the root-relative paths in keep.
// It touches no file that was excluded then or is now. Commits since then are undone by a new commit.
// An undo brings back what its rollback changed, and leaves later work in other files alone.
// Each file is replaced in one step, and running it again finishes a restore that was interrupted.
// The undo is given what found, the timeline's latest checkpoint, says of the loop.
func (r *Repo) Restore(found, target Checkpoint, keep []string) (Restored, error) {
	dir, release, err := r.workspace()
	if err != nil {
		return Restored{}, err
	}
	defer release()
	job := &restoring{Repo: r, dir: dir, Restored: Restored{Skipped: map[string]string{}}, target: target}
	job.kept = newPathSet(keep)
	if job.now, err = r.snapshot(dir, cmp.Or(found.Loop, target.Loop), found.Moment); err != nil {
		return Restored{}, fmt.Errorf("save the present files first: %w", err)
	}
	job.now.timeline = found.timeline
	committed, err := job.planWholeTree()
	if len(target.replaced) > 0 {
		err = job.planUndo(err == nil && target.Loop == found.Loop)
	}
	switch {
	case err != nil:
	case job.Partial:
		err = job.carryOut(nil, nil)
	default:
		err = job.carryOut(committed, r.indexChanges(job.now.status, target, committed, job.kept))
	}
	return job.Restored, err
}

// planWholeTree picks the files that differ from the target's, and returns the committed differences.
func (r *restoring) planWholeTree() (committed []difference, err error) {
	if err := r.checkBranch(); err != nil {
		return nil, err
	}
	if committed, err = r.committedSince(r.now.Head, r.target.Head, r.kept); err != nil {
		return nil, err
	}
	if len(committed) > 0 {
		if others, err := r.othersCommits(r.target.Checkpoint, r.now.Head); err != nil {
			return nil, err
		} else if len(others) > 0 {
			return nil, fmt.Errorf("%w: %s", ErrOthersCommits, loop.List(others))
		}
	}
	present, errPresent := r.files(r.now.Checkpoint)
	then, errThen := r.files(r.target)
	if err := errors.Join(errPresent, errThen); err != nil {
		return nil, err
	}
	for name := range present {
		if _, saved := then[name]; !saved {
			then[name] = file{}
		}
	}
	r.wanted = map[string]file{}
	excludedThen, excludedNow := newPathSet(r.target.excluded), newPathSet(r.now.excluded)
	for name, want := range then {
		have := present[name]
		switch {
		case have.same(want), r.kept.covers(name), want.form == absent && excludedThen.covers(name):
		case have.form == submodule || want.form == submodule:
			r.skip(name, "a submodule")
		case have.form == absent && excludedNow[name]:
			r.skip(name, "an ignored or unsaved file is in its place")
		default:
			r.wanted[name] = want
		}
	}
	r.noteUnsaved()
	return committed, nil
}

// noteUnsaved names what no checkpoint holds and may have changed.
func (r *restoring) noteUnsaved() {
	for _, name := range r.target.excluded {
		if !disk.Exists(r.onDisk(name)) && !project.IsCache(filepath.Base(name)) {
			r.skip(name, "it is gone, and ignored files are not saved")
		}
	}
	untracked := newPathSet(slices.Concat(r.target.dirty, r.now.dirty))
	for _, name := range slices.Concat(r.target.excluded, r.now.excluded) {
		// Builds and checks rewrite other ignored files all the time.
		matters := untracked[name] || strings.HasPrefix(filepath.Base(name), ".env")
		info, err := os.Lstat(r.onDisk(name))
		if err == nil && matters && info.ModTime().After(r.target.saved) && r.Skipped[name] == "" {
			r.skip(name, "it has changed, and secrets, large files and other repositories are not saved")
		}
	}
	lines, _ := git.In(r.onDisk("")).List("diff-files", "-z", "--raw", "--relative", "--ignore-submodules=none")
	for ; len(lines) >= 2; lines = lines[2:] {
		if strings.HasPrefix(lines[0], ":160000 160000") {
			r.skip(lines[1], "a submodule")
		}
	}
}

// planUndo narrows the plan to an undo's own files. If nothing else differs, git's state may come back too.
func (r *restoring) planUndo(wholeIsPossible bool) error {
	r.Partial = !wholeIsPossible
	for name := range r.wanted {
		if _, own := r.target.replaced[name]; !own {
			r.Partial = true
		}
	}
	r.wanted, r.Skipped = map[string]file{}, map[string]string{}
	present, err := r.keepFiles(r.dir, slices.Collect(maps.Keys(r.target.replaced)))
	for name, want := range r.target.replaced {
		if !present[name].same(want) {
			r.wanted[name] = want
		}
	}
	return err
}

func (r *restoring) carryOut(committed []difference, staged map[string]entry) error {
	dir := r.dir
	// Unpacking comes first, so that a full disk stops us before anything has changed.
	unpacked, err := r.unpack(dir)
	if err != nil || len(r.wanted)+len(committed)+len(staged) == 0 {
		return err
	}
	undo, err := r.saveUndo(dir, r.now.Checkpoint, slices.Collect(maps.Keys(r.wanted)))
	if err != nil {
		return fmt.Errorf("save the present files first: %w", err)
	}
	r.Undo = undo.Name
	if r.Revert, err = r.revert(dir, committed, staged); err != nil {
		return err
	}
	return r.replaceFiles(unpacked, undo.replaced)
}

func (r *Repo) checkNothingUnderWay() error {
	if what := git.In(r.top).Unfinished(); what != "" {
		return text.Hint(fmt.Errorf("a %s %w", what, errUnderWay), "Finish or abort it first")
	}
	return nil
}

// checkBranch refuses to restore on another branch, unless the loop made it from the target's work.
func (r *restoring) checkBranch() error {
	if err := r.checkNothingUnderWay(); err != nil {
		return err
	}
	now, then := r.now.Checkpoint.Checkpoint, r.target.Checkpoint
	start, _ := r.store.read(r.target.Loop, "0")
	if now.Branch == then.Branch || len(start.branches) > 0 && r.grewFrom(start, then, now) {
		return nil
	}
	was, is := BranchName(then.Branch), BranchName(now.Branch)
	cause := fmt.Errorf("%w: it was %s and is now %s", ErrBranchChanged, was, is)
	return text.Hint(cause, "Go back to "+was+", and try again")
}

// BranchName words a checkpoint's branch for a message.
func BranchName(branch string) string { return cmp.Or(branch, "a detached HEAD") }
