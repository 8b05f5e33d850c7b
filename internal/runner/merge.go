package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// merge works out what an attempt would make of the branch and of the shared files, and changes neither.
// Unfinished work adds only to the shared files. A refusal says why it cannot be merged.
func (f *fanIn) merge(m *pendingMerge, a *attempt) (refusal string, err error) {
	if len(a.Unmergeable) > 0 {
		return "only this repository's own files can be merged, and it has work in " + loop.List(a.Unmergeable), nil
	}
	after, files := m.Before, maps.Clone(m.Files)
	if m.Verdict == merged {
		after, err = f.project.Merge(m.Before, a.Base, a.Tip, a.Subject)
	}
	if plan := f.shared.plan; err == nil && plan != "" && a.Plan != nil {
		files[plan], err = f.mergeFile(plan, files[plan].Before, a.Plan)
	}
	if notes := f.shared.notes; err == nil && notes != "" && a.Notes != nil {
		files[notes], err = f.mergeFile(notes, files[notes].Before, a.Notes)
	}
	if conflict, ok := errors.AsType[work.Conflict](err); ok {
		a.Conflicted = true
		return "it conflicts with work merged since, in " + loop.List(conflict), nil
	}
	m.After, m.Files = after, files
	return "", err
}

func (f *fanIn) sharedWereEdited(m *pendingMerge) bool {
	for name, present := range f.shared.read(f.root) {
		if !bytes.Equal(present, m.Files[name].Before) {
			return true
		}
	}
	return false
}

// land writes a judged merge to the work log, and then moves the branch forward to it. It returns the files that it
// wrote.
func (f *fanIn) land(s loop.State, m *pendingMerge) (written []string, err error) {
	now, holder := f.project.Latest(s)
	if m.Verdict != merged || now.Head != m.Before || !f.project.IsAt(s.ID, now.Name) {
		now, err = f.project.Mark(s, work.Tip, now, holder)
	}
	now.Moment = s.Moment()
	changed, diffErr := f.project.Committed(m.Before, m.After)
	if err := errors.Join(err, diffErr); err != nil {
		return nil, err
	}
	f.workLog.Merge = m
	if err := f.workLog.save(); err != nil {
		return nil, err
	}
	if m.After != m.Before {
		if err := f.fastForward(s, m, now, changed); err != nil {
			return nil, err
		}
	}
	return append(changed, f.shared.paths()...), f.writeShared(m)
}

func (f *fanIn) fastForward(s loop.State, m *pendingMerge, now work.Checkpoint, changed []string) error {
	ofWork := slices.DeleteFunc(slices.Clone(changed), f.shared.has)
	shared := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !f.shared.has(name) })
	whose, _ := f.project.Whose(s.ID, now.Name)
	moved, err := f.moveAside(m, whose.Uncommitted(work.Setup, work.Checks, work.Generated), ofWork)
	if err != nil {
		return err
	}
	ofWork = slices.DeleteFunc(ofWork, func(name string) bool { return slices.Contains(moved, name) })
	undo, unusual, err := f.project.FastForward(now, m.After, ofWork, shared)
	if err == nil && len(unusual) > 0 {
		f.note("The merge replaced " + loop.List(unusual) + ", whose exact bytes or mode no commit has. " +
			s.Words().UndoCommand(undo) + " brings that back.")
	}
	return err
}

// moveAside takes out of the checkout what the first checks or --on-pass wrote, where a merge needs its place. It is
// kept, since an edit that the user made while they ran looks the same.
func (f *fanIn) moveAside(m *pendingMerge, leftovers, changed []string) (inWay []string, err error) {
	inWay = slices.DeleteFunc(leftovers, func(name string) bool {
		return !slices.ContainsFunc(changed, func(other string) bool {
			return strings.HasPrefix(other+"/", name+"/") || strings.HasPrefix(name, other+"/")
		})
	})
	if len(inWay) == 0 {
		return nil, nil
	}
	folder, err := fork.SetAside(f.run.Store, f.project.Top(), f.project.ToTop(inWay...), "pass"+strconv.Itoa(m.Pass+1))
	if err != nil {
		return nil, err
	}
	f.note("Written during the checks, and in the way of a merge: " + loop.List(inWay) + ". Moved to " + folder)
	untracked := func(name string) bool { return !f.project.HasFile("HEAD", name) }
	tracked := slices.DeleteFunc(slices.Clone(inWay), untracked)
	return inWay, f.project.Discard(tracked, m.Before, m.Before)
}

// writeShared follows the branch's move. It can be repeated.
func (f *fanIn) writeShared(m *pendingMerge) (err error) {
	present := f.shared.read(f.root)
	for name, change := range m.Files {
		if bytes.Equal(present[name], change.Before) && !bytes.Equal(change.Before, change.After) {
			err = errors.Join(err, disk.Replace(filepath.Join(f.root, name), change.After))
		}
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

// finishMerge follows a merge whose pass is counted. It can be repeated.
func (f *fanIn) finishMerge() error {
	m := f.workLog.Merge
	a := f.workLog.onBranch(m.Branch)
	if err := f.commitShared(m, a); err != nil {
		return err
	}
	a.Stage, a.Landed, f.workLog.Merge = m.Verdict, nil, nil
	if a.Stage == merged && f.workLog.Shard {
		f.workLog.Bundled = append(f.workLog.Bundled, *a)
	}
	if err := f.workLog.save(); err != nil {
		return err
	}
	return f.cleanUp(a)
}

// openFork makes the fork in which fan-in checks and commits each merge, once for a run.
func (f *fanIn) openFork(ctx context.Context) (err error) {
	if f.fork != nil {
		return nil
	}
	f.workLog.Fork = filepath.Join(f.workLog.folder, state.WorkersFolder, f.workLog.Loop+"-checks")
	if f.fork, err = fork.At(f.run.Store.Root, f.workLog.Fork); err != nil {
		return err
	}
	if err := f.workLog.save(); err != nil {
		return err
	}
	if err := f.fork.Add("--detach", f.accepted.head); err != nil {
		return err
	}
	f.unlocked(func() { err = cmp.Or(f.fork.Fill(ctx, f.run.Setup != "", ""), f.fork.Seal()) })
	return err
}

// checkOut puts a merge's files into the fork, with HEAD at some commit. What git ignores there stays, as do the
// files that it came with.
func (f *fanIn) checkOut(m *pendingMerge, head string, clean bool) error {
	err := work.CheckOut(f.fork.Top, m.After, head)
	if err == nil && clean {
		err = work.Clean(f.fork.Top, f.fork.Carried)
	}
	contents := map[string][]byte{}
	for name, change := range m.Files {
		contents[name] = change.After
	}
	return cmp.Or(err, copyShared(f.root, f.fork.Dir, contents))
}

// setUp runs --setup on a merge, since any may need something installed. One that it fails on is refused, as that
// would stop every later worker.
func (f *fanIn) setUp(ctx context.Context, m *pendingMerge, terms loop.Terms) (refusal string, err error) {
	f.unlocked(func() { err = SetUp(ctx, f.run, f.fork.Dir, terms.Timeout(), host.WorkerVariable+"=0") })
	if err != nil {
		return "once it was merged, " + loop.AsReason(err), context.Cause(ctx)
	}
	// What it changed in tracked files, as a generator or a formatter does, is not in the merge.
	return "", f.checkOut(m, m.After, false)
}

// removeForks removes fan-in's, and what the workers kept between their attempts.
func (f *fanIn) removeForks() error {
	if f.workLog.Fork = ""; f.fork != nil {
		if err := f.fork.Remove(); err != nil {
			return err
		}
	}
	return fork.RemoveCopy(filepath.Join(f.workLog.folder, state.SparesFolder))
}
