package runner

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

// merge works out what an attempt would make of the branch and of the shared files, and changes neither.
// Unfinished work adds only to the shared files. A refusal says why it cannot be merged.
func (f *fanIn) merge(m *pendingMerge, a *attempt) (refusal string, err error) {
	if len(a.Unmergeable) > 0 {
		return "only this repository's own files can be merged, and it has work in " + loop.List(a.Unmergeable), nil
	}
	after, files := m.Before, maps.Clone(m.Files)
	if m.Verdict == merged {
		after, err = f.repo.Merge(m.Before, a.Base, a.Tip, a.Subject)
	}
	if plan := f.shared.plan; err == nil && plan != "" && a.Plan != nil {
		files[plan], err = f.mergeFile(plan, files[plan].Before, a.Plan)
	}
	if notes := f.shared.notes; err == nil && notes != "" && a.Notes != nil {
		files[notes], err = f.mergeNotes(a, files[notes].Before)
	}
	if conflict, ok := errors.AsType[git.Conflict](err); ok {
		a.Conflicted = true
		return "it conflicts with work merged since, in " + loop.List(conflict), nil
	}
	m.After, m.Files = after, files
	return "", err
}

// isOutdated reports whether the user has committed, or edited a shared file, since a merge was worked out.
func (f *fanIn) isOutdated(m *pendingMerge) bool {
	for name, present := range f.shared.read(f.repo.Dir) {
		if !bytes.Equal(present, m.Files[name].Before) {
			return true
		}
	}
	return f.project.Head() != m.Before
}

// land writes a judged merge to the work log, and then moves the branch forward to it. It returns the project's files
// that it wrote.
func (f *fanIn) land(s loop.State, m *pendingMerge) (written []string, err error) {
	leftovers, err := engine.Leftovers(f.project, s, work.Tip)
	changed, diffErr := f.repo.Changed(m.Before, m.After)
	if err := errors.Join(err, diffErr); err != nil {
		return nil, err
	}
	f.workLog.Merge = m
	if err := f.workLog.save(); err != nil {
		return nil, err
	}
	if m.After != m.Before {
		if err := f.fastForward(s, m, changed, leftovers); err != nil {
			return nil, err
		}
	}
	return f.writeShared(m, changed)
}

func (f *fanIn) fastForward(s loop.State, m *pendingMerge, changed, leftovers []string) error {
	ofWork := slices.DeleteFunc(slices.Clone(changed), f.shared.has)
	if err := f.moveAside(m, leftovers, ofWork); err != nil {
		return err
	}
	undo, unusual, err := f.project.SaveUnusual(s, f.fromRoot(ofWork))
	if err != nil {
		return err
	}
	// Git leaves alone a file that is staged already, and the shared ones may be uncommitted.
	shared := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !f.shared.has(name) })
	if err := f.repo.ResetPaths(m.After, shared); err != nil {
		return err
	}
	err = f.repo.Do("merge", "-q", "--ff-only", "--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore",
		m.After)
	if err != nil {
		return text.Hint(fmt.Errorf("your changes are in the way of a merge (%w)", err), "Commit or stash them first")
	}
	if len(unusual) > 0 {
		f.note("The merge replaced " + loop.List(unusual) + ", whose exact bytes or mode no commit has. " +
			s.UndoCommand(undo) + " brings that back.")
	}
	return nil
}

// moveAside takes out of the checkout what the first checks or --on-pass wrote, where a merge needs its place. It is
// kept, since an edit that the user made while they ran looks the same.
func (f *fanIn) moveAside(m *pendingMerge, leftovers, changed []string) error {
	var inWay []string
	for _, name := range leftovers {
		name = f.fromTop(name)
		if slices.ContainsFunc(changed, func(other string) bool {
			return other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}) {
			inWay = append(inWay, name)
		}
	}
	if len(inWay) == 0 {
		return nil
	}
	kinds, err := f.repo.Uncommitted()
	if err != nil {
		return err
	}
	folder, err := fork.SetAside(f.run.Store, f.repo.Dir, inWay, "pass"+strconv.Itoa(m.Pass+1))
	if err != nil {
		return err
	}
	f.note("Written during the checks, and in the way of a merge: " + loop.List(inWay) + ". Moved to " + folder)
	tracked := slices.DeleteFunc(inWay, func(name string) bool { return kinds[name] == git.Untracked })
	return f.repo.RestorePaths(m.Before, tracked)
}

// writeShared follows the branch's move, which changed some files. It can be repeated, and returns what land does.
func (f *fanIn) writeShared(m *pendingMerge, changed []string) (written []string, err error) {
	present := f.shared.read(f.repo.Dir)
	for name, change := range m.Files {
		if bytes.Equal(present[name], change.Before) && !bytes.Equal(change.Before, change.After) {
			err = errors.Join(err, disk.Replace(filepath.Join(f.repo.Dir, name), change.After))
		}
	}
	return f.fromRoot(append(changed, f.shared.paths()...)), err
}

// loopNow is the work log's loop, or at least its id if its state is gone.
func (f *fanIn) loopNow() loop.State {
	if s, _ := f.run.Store.Peek(); s.ID == f.workLog.Loop {
		return s
	}
	return loop.State{ID: f.workLog.Loop}
}

// finishMerge follows a merge whose pass is counted. It can be repeated.
func (f *fanIn) finishMerge() error {
	m := f.workLog.Merge
	a := f.workLog.onBranch(m.Branch)
	if err := f.commitShared(m, a); err != nil {
		return err
	}
	a.Stage, a.Landed, f.workLog.Merge = m.Verdict, nil, nil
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

// cleanUpAll leaves no merge half done, and no worktree. It runs at the end of every run, and after a kill at the
// start of the next.
func (f *fanIn) cleanUpAll() error {
	if m := f.workLog.Merge; m != nil {
		s, err := f.run.Store.Peek()
		switch {
		case err != nil:
		case s.ID != f.workLog.Loop:
			// The loop is gone, or another has worked on the files since.
			f.workLog.Merge = nil
		case s.Pass > m.Pass:
			err = f.finishMerge()
		default:
			err = f.finishUnrecorded(s, m)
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
	return errors.Join(f.removeForks(), f.workLog.save())
}

// finishUnrecorded deals with a merge whose pass was not counted. If the branch has it, it stays there. Either way
// its attempt is judged again.
func (f *fanIn) finishUnrecorded(s loop.State, m *pendingMerge) error {
	a := f.workLog.onBranch(m.Branch)
	changed, err := f.repo.Changed(m.Before, m.After)
	switch {
	case m.Verdict == rejected || a.Landed != nil:
		err = nil
	case !f.project.Contains(f.project.Head(), m.After):
		err = f.repo.ResetPaths("HEAD", f.shared.paths())
	case err == nil:
		a.Landed = &m.landing
		written, writeErr := f.writeShared(m, changed)
		err = errors.Join(writeErr, f.commitShared(m, a), engine.MarkUnrecordedMerge(f.project, s, written))
		if a.isOnBranch() {
			f.note("Merged, and not counted until a resume has judged it again: " + a.Subject)
			err = errors.Join(err, f.repo.Do("update-ref", "-d", a.ref()))
		}
	}
	if err != nil {
		return err
	}
	f.workLog.Merge = nil
	return f.workLog.save()
}
