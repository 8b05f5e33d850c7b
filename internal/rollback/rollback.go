// Package rollback takes a loop's files back at the user's word, and its marks and verdict with them.
package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// undoing is one call of Rollback or RollbackItem.
type undoing struct {
	store *state.Store
	repo  *work.Repo
	// before is the loop as the call found it.
	before  loop.State
	journal []loop.Record
	// plan is that of a loop which commits its marks, and planIsEdited means that not all of it is committed.
	plan         string
	planIsEdited bool
	// found is the timeline as the call found it.
	found work.Checkpoint
}

// ToCheckpoint restores the tree as it was after a pass. With no name it undoes what has changed since the
// last pass or, if nothing has, that pass. It returns what it changed, and the command that undoes it.
func ToCheckpoint(c engine.Caller, name string) (string, error) {
	return rollBack(c, func(r *undoing) (string, error) { return r.toCheckpoint(name) })
}

// rollBack does either kind of rollback, if the caller may. A loop whose worktree is gone has one meanwhile.
func rollBack(c engine.Caller, do func(*undoing) (string, error)) (message string, err error) {
	if err := c.UserOnly("rollback"); err != nil {
		return "", err
	}
	r := &undoing{store: c.Store()}
	if r.before, err = r.store.ReadEvenIfDeleted(); err != nil {
		return "", err
	}
	if r.before.Status.Active() && r.before.Owner.Runner {
		return "", text.Error("`ralph-loop run` has an agent at work on these files", "Run `ralph-loop pause` first")
	}
	w := r.store.Worktree()
	if w != nil {
		defer func() { _ = worktree.FreeBranch(w) }()
	}
	remade, err := worktree.Restore(r.store)
	if remade {
		defer worktree.DropUnlessNeeded(w)
	}
	if err == nil && remade {
		r.before, err = r.store.ReadEvenIfDeleted()
	}
	if err != nil {
		return "", err
	}
	if message, err = do(r); err == nil && !remade {
		message += "\n" + worktree.Leave(r.store)
	} else if err == nil {
		message += "\n" + strings.Join(worktree.HandBackPlan(w), "\n")
	}
	return message, err
}

// hold keeps checks from running, and a pass from being counted, over a tree that is half restored.
func (r *undoing) hold() (release func(), err error) {
	if err := r.store.Prepare(); err != nil {
		return nil, err
	}
	if release, err = r.store.HoldPass(); err != nil {
		return nil, text.Error("the loop's checks are running", "Run `ralph-loop pause` first")
	}
	commits := r.before.Terms.Branch != "" || r.before.Owner.Parallel
	if queue, _ := assignment.Queue(r.store, r.before); queue != nil && commits {
		if dirty, err := r.repo.Dirty(); err == nil {
			r.plan, r.planIsEdited = queue.File, slices.Contains(dirty, queue.File)
		}
	}
	s := r.before
	if s.Progress.Last.Name != "" {
		latest, holder := r.repo.Latest(s)
		// If the files cannot be saved, the restore says so.
		r.found, _ = r.repo.Mark(s, "now", latest, holder)
	}
	r.found.Loop, r.found.Moment = s.ID, s.Moment()
	if queue, _ := assignment.Queue(r.store, s); queue != nil {
		r.found.Moment.Ticked = s.Work.Ticked(*queue)
	}
	return release, nil
}

func (r *undoing) toCheckpoint(name string) (string, error) {
	target, err := r.find(name)
	if err != nil {
		return "", err
	}
	release, err := r.hold()
	if err != nil {
		return "", err
	}
	defer release()
	s, kept := r.before, []string{loop.ProgressFile}
	if s.Terms.Queue != nil {
		kept = assignment.Files(r.store.Root, s)
	}
	span := work.Span{Since: target, Keep: kept}
	restored, err := r.repo.Revert(r.found, span)
	switch conflict, isConflict := errors.AsType[work.Conflict](err); {
	case isConflict:
		return "", text.Error("nothing is restored, because you have edited the loop's work in "+
			text.Visible(loop.List(conflict)), "Move those files away, and try again: they come back as they were")
	case errors.Is(err, work.ErrOthersCommits):
		return "", text.Hint(fmt.Errorf("nothing is restored, because %w", err),
			"Give a pass that came after them, or revert the loop's own commits with git")
	case err != nil && restored.Undo == "":
		return "", err
	case err != nil:
		restored.Partial = true
	}
	err = errors.Join(err, r.followFiles(span, &restored))
	return describeRollback(target.Name, restored, s.Words().LoopFlag), err
}

func (r *undoing) find(name string) (target work.Checkpoint, err error) {
	s := r.before
	noLoop := text.Error("there is no loop here, so there is no checkpoint", timeline.WhoKeepsCheckpoints)
	r.repo, err = work.Open(r.store.Root)
	if s.Status == loop.None && (err != nil || name == "") {
		return target, noLoop
	}
	if err != nil {
		return target, text.Hint(fmt.Errorf("there are no checkpoints: %w", err), "They need git and a repository")
	}
	r.journal, err = r.store.Journal(s)
	if err == nil && name == "" {
		name, err = r.latestDifferent()
	}
	if err != nil {
		return target, err
	}
	target, err = r.repo.Find(s.ID, name)
	switch {
	case !errors.Is(err, work.ErrNotFound):
		return target, err
	case s.Status == loop.None:
		return target, noLoop
	case !s.WatchesTree():
		return target, text.Error("a plain loop keeps no checkpoints", timeline.WhoKeepsCheckpoints)
	}
	return target, r.askForPass("this loop has no checkpoint " + strconv.Quote(name))
}

func (r *undoing) askForPass(cause string) error {
	return text.Error(cause, "Give a pass from 0, the start, to "+strconv.Itoa(r.before.Pass))
}

// latestDifferent names the last pass that was kept and whose files are not the present ones, but for the user's edits.
func (r *undoing) latestDifferent() (string, error) {
	s := r.before
	if !s.WatchesTree() {
		return "0", nil
	}
	now, err := timeline.Mark(r.store, r.repo, s, "now")
	if err != nil {
		return "", err
	}
	if len(r.journal) == 0 && s.Pass > 0 {
		return "", r.askForPass("the loop's journal is gone, so it is not known which passes were kept")
	}
	for _, record := range slices.Backward(r.journal) {
		if record.TreeAfter == "" || record.RolledBack || record.Rejected {
			continue
		}
		name := strconv.Itoa(record.Pass)
		changes, err := r.repo.Unedited(s.ID, loop.Checkpoint{Name: name, Tree: record.TreeAfter}, now)
		if err != nil || assignment.ChangesWork(r.store.Root, s, changes) {
			return name, nil
		}
	}
	return "0", nil
}

// followFiles brings the loop's marks and verdict in line with the restored files.
func (r *undoing) followFiles(span work.Span, restored *work.Restored) error {
	s, target := r.before, span.Since
	idleUndo := len(restored.Changes) == 0 && (restored.Partial || target.IsUndo() && s.Status == loop.Complete)
	if s.NeverRan() || idleUndo {
		return nil
	}
	return r.returnTo(r.momentOf(target, *restored), span, restored, func(change *state.Change, now loop.Checkpoint) {
		change.ForgetUndo(target.Name)
		change.NoteDeleted("your rollback to "+target.Name, restored.Changes, restored.Undo)
		if change.Progress.Original.Name != "" && target.Name == "0" && target.Loop == s.ID {
			change.Progress.HoldTo(target.Checkpoint)
		} else if change.Progress.Original.Name != "" && !slices.Equal(s.Moment().Done, change.Moment().Done) {
			// The last accepted item is another one now. Its own files are not known, so the start's must do.
			start, _ := r.repo.Read(s.ID, "0")
			change.Progress.Original, change.Progress.Accepted = cmp.Or(start.Checkpoint, now), now
		}
	})
}

// returnTo gives the loop and its plan another moment, and has the next pass start from the files as they are now.
func (r *undoing) returnTo(
	then loop.Moment, span work.Span, restored *work.Restored, finish func(change *state.Change, now loop.Checkpoint),
) error {
	var uncommitted error
	_, err := r.store.Update(func(change *state.Change) (err error) {
		if change.ID != r.before.ID {
			return state.Unchanged
		}
		queue, _ := assignment.Queue(r.store, change.State)
		marks := change.ReturnTo(then, queue)
		if err := assignment.Mark(r.store, change.State, marks); err != nil {
			return err
		}
		uncommitted = r.commitMarks(marks, restored)
		var now work.Checkpoint
		if change.WatchesTree() {
			// A base may still refer to an earlier rollback's.
			name := "restored-" + strconv.Itoa(change.Pass) + "-" + restored.Undo
			now, err = r.repo.MarkReverted(change.State, name, r.found, span, *restored)
			change.Progress.StartFrom(now.Checkpoint)
		}
		finish(change, now.Checkpoint)
		return err
	})
	return errors.Join(uncommitted, err)
}

// momentOf is what the loop may say of the files after a restore.
func (r *undoing) momentOf(target work.Checkpoint, restored work.Restored) loop.Moment {
	s, kept := r.before, assignment.Files(r.store.Root, r.before)
	changed := loop.Paths(restored.Changes)
	number, err := strconv.Atoi(target.Name)
	ownWholeTree, isPass := target.Loop == s.ID && !restored.Partial, err == nil
	var then loop.Moment
	switch {
	case ownWholeTree && (target.Moment.Items > 0 || s.Terms.Queue == nil):
		then = target.Moment
	case ownWholeTree && isPass:
		then = loop.Moment{Done: s.Work.DoneBy(number, r.journal), Score: s.Progress.Scores.Baseline}
		work := loop.WorkOf(then.Done, r.journal, changed, kept)
		then = then.Except(r.repo.Dropped(work, s.Progress.Tree, target.Tree, true))
	default:
		// Nothing was ever checked in these very files.
		then = loop.Moment{Done: s.Moment().Done, Score: s.Progress.Scores.Current}
		then.Pass, then.Undone = s.Pass, s.Progress.Undone
		return then.Except(s.Work.Touching(r.journal, changed, kept))
	}
	for _, record := range r.journal {
		if isPass && record.Pass == number {
			then = then.After(record)
		}
	}
	if s.Status == loop.Complete && target.Tree == s.Progress.Tree {
		then = s.Moment()
	}
	if len(restored.Skipped) > 0 && len(changed) > 0 {
		skipped := slices.Collect(maps.Keys(restored.Skipped))
		then = then.Except(loop.KeysOf(loop.WorkOf(then.Done, r.journal, skipped, kept)))
	}
	return then
}

func describeRollback(name string, restored work.Restored, loopFlag string) string {
	lines := []string{"Restored checkpoint " + name + "; " + loop.Count(len(restored.Changes), "file") + " changed."}
	switch {
	case len(restored.Changes) > 0:
	case len(restored.Skipped) > 0:
		lines[0] = "No file could be restored from checkpoint " + name + "."
	default:
		lines[0] = "The files are already as checkpoint " + name + " has them."
	}
	lines = append(lines, changedLines(restored)...)
	if len(restored.Edited) > 0 {
		lines = append(lines, "Your later edits stay: "+text.Visible(loop.List(restored.Edited))+".")
	}
	if restored.Partial && len(restored.Changes) > 0 {
		lines = append(lines, "Other files, and all commits, stay as they are.")
	}
	if restored.Revert != "" {
		lines = append(lines, "What was committed since is undone by the new commit "+restored.Revert+".")
	}
	if restored.Undo != "" {
		lines = append(lines, "To undo this: ralph-loop rollback "+restored.Undo+loopFlag)
	}
	return strings.Join(lines, "\n")
}

func changedLines(restored work.Restored) (lines []string) {
	for _, change := range restored.Changes {
		lines = append(lines, fmt.Sprintf("  %-8s %s", change.Kind, text.Visible(change.Path)))
	}
	if len(restored.Skipped) > 0 {
		lines = append(lines, "Not restored: "+text.Visible(restored.NotRestored())+".")
	}
	return lines
}
