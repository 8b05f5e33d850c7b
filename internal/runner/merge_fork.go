package runner

import (
	"cmp"
	"context"
	"path/filepath"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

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
