package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// merge puts an attempt into the main tree: its edits to the shared files and, unless it is unfinished, its work.
// With a refusal, which says why it cannot be merged, the tree is as it was.
func (f *fanIn) merge(m *pendingMerge, a *attempt) (refusal string, err error) {
	if len(a.Unmergeable) > 0 {
		return "only this repository's own files can be merged, and it has work in " + loop.List(a.Unmergeable), nil
	}
	if m.Before, err = f.head(); err != nil {
		return "", err
	}
	m.After, m.Into = m.Before, f.project.Branch()
	after, files := m.Before, map[string]edit{}
	if m.Verdict == merged {
		after, err = f.repo.Merge(m.Before, a.Base, a.Tip, a.Subject)
	}
	if err == nil && f.shared.plan != "" && a.Plan != nil {
		files[f.shared.plan], err = f.mergeFile(f.shared.plan, a.Plan)
	}
	if err == nil && f.shared.notes != "" && a.Notes != nil {
		files[f.shared.notes], err = f.mergeNotes(a)
	}
	if conflict, ok := errors.AsType[git.Conflict](err); ok {
		a.Conflicted = true
		return "it conflicts with work merged since, in " + loop.List(conflict), nil
	} else if err != nil {
		return "", err
	}
	m.After, m.Files = after, files
	return "", f.apply(m)
}

// apply writes a merge to the work log, and then to the main tree.
func (f *fanIn) apply(m *pendingMerge) (err error) {
	if m.changed, err = f.repo.Changed(m.Before, m.After); err != nil {
		return err
	}
	if len(m.changed) > 0 {
		if m.Saved, m.Unusual, err = f.project.SaveUnusual(f.loopNow(), f.fromRoot(m.changed)); err != nil {
			return err
		}
	}
	f.workLog.Merge = m
	if err := f.workLog.save(); err != nil {
		return err
	}
	if m.After != m.Before {
		if err := f.moveCheckOutputAside(m); err != nil {
			return err
		}
		err := f.repo.Do("merge", "-q", "--ff-only", "--no-verify-signatures", "--no-autostash",
			"--no-overwrite-ignore", m.After)
		if err != nil {
			f.workLog.Merge = nil
			return text.Hint(fmt.Errorf("the main tree is in the way of a merge (%w)", err),
				"Commit or remove those changes first")
		}
	}
	for name, change := range m.Files {
		if err := disk.Replace(filepath.Join(f.repo.Dir, name), change.After); err != nil {
			return err
		}
	}
	return nil
}

// reject takes a merge back out of the main tree, before its pass is counted.
func (f *fanIn) reject(m *pendingMerge) error {
	if err := f.saveEdits(m); err != nil {
		return err
	}
	if err := f.takeBack(m); err != nil {
		return err
	}
	m.Verdict, m.After, m.Files, m.changed = rejected, m.Before, nil, nil
	f.workLog.Merge = m
	return f.workLog.save()
}

// saveEdits checkpoints the tree if a merge's files were edited since, because takeBack overwrites them.
func (f *fanIn) saveEdits(m *pendingMerge) error {
	if len(m.changed) == 0 {
		return nil
	}
	uncommitted, err := f.repo.Uncommitted()
	edited := slices.DeleteFunc(slices.Clone(m.changed), func(name string) bool { return uncommitted[name] == 0 })
	if err != nil || len(edited) == 0 {
		return err
	}
	undo, err := f.project.SaveUndo(f.loopNow(), "rejected-"+strconv.Itoa(m.Pass+1), f.fromRoot(edited))
	if err == nil {
		f.note("Edited during the checks, and taken back with the merge: " + loop.List(edited) + ". " +
			f.wayBack(undo))
	}
	return err
}

// loopNow is the work log's loop, or at least its id if its state is gone.
func (f *fanIn) loopNow() loop.State {
	if s, _ := f.run.Store.Peek(); s.ID == f.workLog.Loop {
		return s
	}
	return loop.State{ID: f.workLog.Loop}
}

func (f *fanIn) wayBack(undo string) string {
	s, _ := f.run.Store.Peek()
	return s.UndoCommand(undo) + " brings that back."
}

const takeBackMessage = "ralph-loop: take back a merge"

var errBuiltOn = errors.New("a commit was made on top of a merge that is not accepted yet, so the merge stays")

// takeBack restores only the files that a merge changed, and then the branch. It can be repeated.
func (f *fanIn) takeBack(m *pendingMerge) error {
	for name, change := range m.Files {
		path := filepath.Join(f.repo.Dir, name)
		if present, _ := os.ReadFile(path); bytes.Equal(present, change.After) {
			if err := disk.Replace(path, change.Before); err != nil {
				return err
			}
		}
	}
	if m.After == m.Before {
		return nil
	}
	if m.Into != f.project.Branch() {
		// The tree has left the branch, so only the branch is left to put back. If it has moved on, the merge stays.
		if f.repo.Do("update-ref", "-m", takeBackMessage, "refs/heads/"+m.Into, m.Before, m.After) != nil {
			return errBuiltOn
		}
		return nil
	}
	head, err := f.head()
	if err != nil {
		return err
	} else if head != m.After && head != m.Before && !f.isCommitOf(m, head) {
		return errBuiltOn
	}
	// With the merge's files in the index, the restore also removes those that the merge added.
	if err := f.repo.ResetPaths(m.After, m.changed); err != nil {
		return err
	}
	if err := f.repo.RestorePaths(m.Before, m.changed); err != nil {
		return err
	}
	if m.Kept != "" {
		if err := f.repo.ResetPaths(m.Before, f.shared.paths()); err != nil {
			return err
		}
	}
	if err := f.repo.Do("update-ref", "-m", takeBackMessage, "HEAD", m.Before, head); err != nil || m.Saved == "" {
		return err
	}
	return f.project.PutBack(f.loopNow(), m.Saved)
}

// finishMerge follows a merge whose pass is counted. It can be repeated.
func (f *fanIn) finishMerge() error {
	m := f.workLog.Merge
	a := f.workLog.onBranch(m.Branch)
	if err := f.commitShared(fmt.Sprintf("chore: record pass %d (%s)", m.Pass+1, a.Subject)); err != nil {
		return err
	}
	if m.Verdict == merged && len(m.Unusual) > 0 {
		f.note("The merge replaced " + loop.List(m.Unusual) + ", whose exact bytes or mode no commit has. " +
			f.wayBack(m.Saved))
	}
	a.Stage, f.workLog.Merge = m.Verdict, nil
	if a.notesInOrder != nil && m.Verdict != rejected {
		f.workLog.Notes = a.notesInOrder
	}
	if a.Stage == merged && f.workLog.Shard {
		f.workLog.Bundled = append(f.workLog.Bundled, *a)
	}
	if err := f.workLog.save(); err != nil {
		return err
	}
	return f.cleanUp(a)
}

// cleanUpAll leaves the main tree with only judged work in it, and no worktree. It runs at the end of
// every run, and after a kill at the start of the next.
func (f *fanIn) cleanUpAll() error {
	if m := f.workLog.Merge; m != nil {
		s, err := f.run.Store.Peek()
		switch {
		case err != nil:
			return err
		case s.Status != loop.None && s.ID != f.workLog.Loop:
			// Another loop has worked on the tree since, and has made it its own.
			f.workLog.Merge = nil
		case s.Pass > m.Pass:
			err = f.finishMerge()
		default:
			err = f.takeBackUnjudged(m)
		}
		if err != nil {
			return err
		}
	}
	for _, a := range slices.Clone(f.workLog.Attempts) {
		if err := f.cleanUp(a); err != nil {
			return err
		}
	}
	spares := filepath.Join(f.workLog.folder, state.SparesFolder)
	return errors.Join(f.removeCheckTree(), fork.RemoveCopy(spares), f.workLog.save())
}

// takeBackUnjudged undoes a merge that was never judged. Its attempt stays finished, and is tried again.
func (f *fanIn) takeBackUnjudged(m *pendingMerge) (err error) {
	a := f.workLog.onBranch(m.Branch)
	if m.Verdict == merged && a.Key != "" {
		// The mark is written just before the pass is counted. A plan that cannot be read is reported later.
		_ = f.queueIn(f.run.Store.Root).Write([]loop.Mark{{Key: a.Key, Done: new(false)}})
	}
	var saved string
	if m.After != m.Before {
		// The user may have edited the merge's files since.
		if m.changed, err = f.repo.Changed(m.Before, m.After); err == nil {
			saved, err = f.project.SaveUndo(f.loopNow(), "unjudged", f.fromRoot(m.changed))
		}
		if err != nil {
			return err
		}
	}
	switch err := f.takeBack(m); {
	case errors.Is(err, errBuiltOn):
		f.note("Warning: " + err.Error() + ": " + a.Subject)
	case err != nil:
		return err
	case m.After != m.Before:
		f.note("Took back the unchecked merge of " + a.Subject + ". " + f.wayBack(saved))
	}
	f.workLog.Merge = nil
	return f.workLog.save()
}
