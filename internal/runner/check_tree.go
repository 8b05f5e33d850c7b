package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/state"
)

// checkTree is a worktree in which --setup has run, for the checks of a merge that needs something installed.
// --setup never runs in the user's tree.
type checkTree struct {
	fanIn  *fanIn
	terms  loop.Terms
	commit string
	// dependencies are the lists of them that the merge changes.
	dependencies []string
	// setUp is how --setup came out on this very commit, once hasRun.
	setUp  error
	hasRun bool
	// askedFor means that a check failed before --setup had run for it.
	askedFor bool
}

// preparedTree lets the checks of a merge fall back on the worktree. Once one merge has needed it, all use it.
// A merge that changes the dependencies is rejected if --setup fails on it, as that would stop every later worker.
func (f *fanIn) preparedTree(ctx context.Context, s loop.State, m *pendingMerge, input *engine.Input) *checkTree {
	tree := &checkTree{fanIn: f, terms: s.Terms, commit: m.After}
	if f.run.Setup == "" || input.Rejected != "" {
		return tree
	}
	tree.dependencies = slices.DeleteFunc(slices.Clone(m.changed), func(name string) bool {
		return !project.ListsDependencies(name)
	})
	inUse := len(f.workLog.Installs) > 0
	if len(tree.dependencies) > 0 || inUse && f.workLog.CheckTree == "" {
		var err error
		f.unlocked(func() { _, err = tree.prepare(ctx) })
		if err != nil && len(tree.dependencies) > 0 {
			input.Rejected = "once it was merged, " + loop.AsReason(err)
			return tree
		}
	}
	if inUse {
		// If this fails, the checks do too, and prepare says why.
		input.CheckDir, _ = tree.checkOut()
	}
	if input.CheckDir == "" || !tree.hasRun || tree.setUp != nil {
		input.Prepare = func(ctx context.Context) (string, error) {
			tree.askedFor = true
			return tree.prepare(ctx)
		}
	}
	return tree
}

// checkOut puts the merge into the worktree, and keeps what is installed there. It returns the project's folder.
func (t *checkTree) checkOut() (string, error) {
	f, log := t.fanIn, t.fanIn.workLog
	var err error
	if log.CheckTree == "" {
		log.CheckTree = filepath.Join(log.folder, state.WorkersFolder, log.Loop+"-checks")
		if err = log.save(); err == nil {
			err = f.addFork(log.CheckTree, "--detach", t.commit)
		}
	} else {
		err = git.In(log.CheckTree).Do("checkout", "-q", "--force", "--detach", t.commit)
	}
	if err == nil {
		_, err = f.shared.copyInto(f.repo.Dir, log.CheckTree)
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(log.CheckTree, f.repo.Prefix), nil
}

// prepare runs --setup, once. It is called without fan-in's lock.
func (t *checkTree) prepare(ctx context.Context) (string, error) {
	checkOut := func() (string, error) {
		t.fanIn.mutex.Lock()
		defer t.fanIn.mutex.Unlock()
		return t.checkOut()
	}
	if !t.hasRun {
		dir, err := checkOut()
		if err != nil {
			return "", err
		}
		if there := fork.Of(dir); there.Unready {
			if err := cmp.Or(there.Fill(ctx, true, ""), there.Seal()); err != nil {
				return "", err
			}
		}
		t.hasRun, t.setUp = true, SetUp(ctx, t.fanIn.run, dir, t.terms.Timeout(), host.WorkerVariable+"=0")
	}
	if t.setUp != nil {
		return "", t.setUp
	}
	// What --setup changed in tracked files, as a generator or a formatter does, is not in the merge.
	return checkOut()
}

// noteNeed has the ending say what the user's tree lacks, after a merge that is accepted.
func (t *checkTree) noteNeed(a *attempt, m *pendingMerge, e *loop.Evidence) {
	f := t.fanIn
	needed, files := t.askedFor && e.CheckedIn != "", t.dependencies
	fails := func(c loop.Check) bool { return c.Result != loop.Passed }
	if len(f.workLog.Installs) > 0 && slices.ContainsFunc(e.Checks, fails) {
		// The checks ran there from the start, so nothing shows that --setup has helped.
		needed = false
	}
	if needed {
		f.workLog.Installs = append(f.workLog.Installs, a.Subject)
	}
	if needed && len(files) == 0 {
		files = m.changed
	}
	if needed || len(files) > 0 {
		e.Notify(loop.Notice{
			Kind: loop.NotInstalled, Item: cmp.Or(a.ID, a.Subject), Files: files, Command: f.run.Setup,
		})
	}
}

// restoreGreen holds merges to the checks that have passed in the worktree. A resume with --rollback runs them in
// the user's tree, and forgets those that fail there for want of what is not installed.
func (f *fanIn) restoreGreen() error {
	if len(f.workLog.Green) == 0 {
		return nil
	}
	_, err := f.run.Store.Update(func(change *state.Change) error {
		if !f.run.drives(change.State) {
			return state.Unchanged
		}
		all := slices.Concat(change.Progress.Green, f.workLog.Green)
		change.Progress.Green = slices.Compact(slices.Sorted(slices.Values(all)))
		return nil
	})
	return err
}

func (f *fanIn) removeCheckTree() error {
	dir := f.workLog.CheckTree
	if dir == "" {
		return nil
	}
	f.workLog.CheckTree = ""
	return f.forceRemove(dir)
}
