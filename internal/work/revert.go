package work

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// errUnderWay means that git is in the middle of a merge, a rebase or the like.
var errUnderWay = errors.New("is under way")

// Span is work to take back: all that was done since a checkpoint, or some steps.
type Span struct {
	// Since gives back its files, and what was staged then. An undo gives back what its rollback changed.
	Since Checkpoint
	// Steps began at the commit Base. All that came after them stays.
	Steps []Step
	Base  string
	// Keep lists the root-relative paths that stay as they are. If only is set, so do all that it lacks.
	Keep []string
	only pathSet
	// Message is the revert commit's, which is then signed as the user's are.
	Message string
}

// Restored tells what a Revert did.
type Restored struct {
	Changes []loop.Change
	// Skipped maps what differs from the checkpoint, and could not be restored, to the reason.
	Skipped map[string]string
	// Edited are the files that keep what the user has changed since the checkpoint, and theirs is that change.
	Edited []string
	theirs Step
	// Undo names the checkpoint of what was replaced, which is saved first. It is set even if a later step
	// fails, and is empty if there was nothing to do.
	Undo string
	// Revert is the commit that undoes what was committed of the work, if one was needed.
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

// reverting is one Revert being worked out.
type reverting struct {
	*Repo
	Span
	Restored
	dir  string
	kept pathSet
	now  snapshot
	// present has the files as they are now, and then as the checkpoint has them.
	present, then map[string]file
	// merged has the files that hold later work too, each with the changes that take the span out of it.
	merged    map[string][]difference
	conflicts git.Conflict
	// These have to change: on disk, in HEAD and in the index.
	wanted            map[string]file
	committed, staged map[string]entry
}

func (r *reverting) keeps(name string) bool {
	return r.kept.covers(name) || r.only != nil && !r.only[name]
}

func (r *reverting) skip(name, why string) { r.Skipped[name] = why }

// Revert takes work back: in the files, in the index, and by a new commit as far as it was committed. What is
// to stay in the same file stays by a three-way merge. If that has a conflict, nothing changes, and the error is a
// git.Conflict. No file is touched that a checkpoint excludes. Each is replaced in one step, and running it again
// finishes a Revert that was interrupted. found is the timeline's latest checkpoint, which the undo follows.
func (r *Repo) Revert(found Checkpoint, span Span) (Restored, error) {
	dir, release, err := r.workspace()
	if err != nil {
		return Restored{}, err
	}
	defer release()
	job := &reverting{Repo: r, Span: span, dir: dir, kept: newPathSet(span.Keep)}
	job.Skipped, job.merged, job.wanted = map[string]string{}, map[string][]difference{}, map[string]file{}
	job.committed, job.staged = map[string]entry{}, map[string]entry{}
	if job.now, err = r.snapshot(dir, cmp.Or(found.Loop, span.Since.Loop), found.Moment); err != nil {
		return Restored{}, fmt.Errorf("save the present files first: %w", err)
	}
	job.now.timeline = found.timeline
	err = job.plan()
	if job.isUndo() {
		err = job.planUndo(err == nil && span.Since.Loop == found.Loop && span.Since.IsUndo())
	}
	if err == nil {
		err = job.carryOut()
	}
	return job.Restored, err
}

// RevertFiles is Revert for some files alone, anywhere in the work tree, to what they were in the commit since.Head.
func (r *Repo) RevertFiles(s loop.State, names []string, since loop.Checkpoint, message string) (Restored, error) {
	view, paths := r, names
	if slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }) {
		view, paths = r.whole(), r.ToTop(names...)
	}
	found, _ := view.Latest(s)
	then, _ := view.store.read(s.ID, since.Name)
	tree, err := view.rootOf(since.Head)
	if err != nil {
		return Restored{}, err
	}
	// Its files give way to the commit's, and none of the user's turns is to be made again.
	then.Checkpoint, then.Loop, then.others, found.Moment = since, s.ID, found.others, s.Moment()
	then.Branch = r.Branch()
	then.Tree, then.bytes, then.usualMode, then.exact, then.staged = tree, "", 0, nil, nil
	return view.Revert(found, Span{Since: then, only: newPathSet(paths), Message: message})
}

func (r *reverting) isUndo() bool { return len(r.Since.replaced) > 0 }

// returns reports whether a file simply becomes what the checkpoint has.
func (r *reverting) returns(name string) bool {
	_, isMerged := r.merged[name]
	return r.Since.Tree != "" && !isMerged && !r.keeps(name)
}

func (r *reverting) plan() (err error) {
	if what := r.user.Unfinished(); what != "" {
		return text.Hint(fmt.Errorf("a %s %w", what, errUnderWay), "Finish or abort it first")
	}
	committed, errCommitted := r.committedSince(cmp.Or(r.Base, r.Since.Head))
	r.present, err = r.files(r.now.Checkpoint)
	if err = cmp.Or(errCommitted, err, r.readSteps()); err == nil && r.Since.Tree != "" {
		err = cmp.Or(r.checkHistory(len(committed) > 0), r.planReturn())
	}
	if err = cmp.Or(err, r.planMerges(), r.planGit(committed)); err == nil && len(r.conflicts) > 0 {
		return git.Conflict(sortedSet(r.conflicts))
	}
	return err
}

// checkHistory refuses another branch, unless the loop made it from the checkpoint's work, and others' commits.
func (r *reverting) checkHistory(hasCommits bool) error {
	now, then := r.now.Checkpoint.Checkpoint, r.Since.Checkpoint
	start, _ := r.store.read(r.Since.Loop, "0")
	if now.Branch != then.Branch && (len(start.branches) == 0 || !r.grewFrom(start, then, now)) {
		was, is := BranchName(then.Branch), BranchName(now.Branch)
		cause := fmt.Errorf("%w: it was %s and is now %s", ErrBranchChanged, was, is)
		return text.Hint(cause, "Go back to "+was+", and try again")
	}
	if !hasCommits {
		return nil
	}
	others, err := r.othersCommits(then, now.Head)
	if len(others) > 0 {
		return fmt.Errorf("%w: %s", ErrOthersCommits, loop.List(others))
	}
	return err
}

// planUndo narrows the plan to an undo's own files. If nothing else differs, git's state may come back too.
func (r *reverting) planUndo(wholeIsPossible bool) error {
	own := slices.Collect(maps.Keys(r.Since.replaced))
	planned := slices.Collect(maps.Keys(r.wanted))
	if r.Partial = !wholeIsPossible || len(intersect(planned, own)) < len(planned); r.Partial {
		r.committed, r.staged = nil, nil
	}
	present, err := r.keepFiles(r.dir, own)
	r.wanted, r.Skipped = maps.Clone(r.Since.replaced), map[string]string{}
	maps.DeleteFunc(r.wanted, func(name string, want file) bool { return present[name].same(want) })
	return err
}

func (r *reverting) carryOut() error {
	// Unpacking comes first, so that a full disk stops us before anything has changed.
	unpacked, err := r.unpack()
	if err != nil || len(r.wanted)+len(r.committed)+len(r.staged) == 0 {
		return err
	}
	undo, err := r.saveUndo(r.dir, r.now.Checkpoint, slices.Collect(maps.Keys(r.wanted)))
	if err != nil {
		return fmt.Errorf("save the present files first: %w", err)
	}
	r.Undo = undo.Name
	if err := r.changeGit(); err != nil {
		return err
	}
	return r.replaceFiles(unpacked, undo.replaced)
}

// BranchName words a checkpoint's branch for a message.
func BranchName(branch string) string { return cmp.Or(branch, "a detached HEAD") }
