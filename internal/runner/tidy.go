package runner

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Cancel is engine.Cancel, but first cleans up after a parallel run that was killed. A live one does that itself.
func Cancel(c engine.Caller) (message string, err error) {
	store := c.Store()
	s, _ := store.Peek()
	if s.Status == loop.None || s.Owner.Runner && s.Status.Active() {
		return Stop(c, engine.Cancel)
	}
	var said strings.Builder
	untidy := tidyKilledRun(store, s, &Display{kept: &said})
	message, err = Stop(c, engine.Cancel)
	if err == nil && s.Status == loop.Paused && store.Worktree() != nil {
		message = strings.TrimSpace(message + "\n" + worktree.Leave(store))
	}
	return said.String() + message, errors.Join(err, untidy)
}

func tidyKilledRun(store *state.Store, s loop.State, display *Display) error {
	// A host may have taken the loop over since the kill, or started another.
	if left, _ := readWorkLog(store); !s.Owner.Runner && (left == nil || !left.halfDone()) {
		return nil
	}
	release, err := store.HoldRunner()
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	return AbandonParallel(&Run{Store: store, Display: display}, s.ID)
}

// AbandonParallel is RecoverParallel for a loop that will not go on, so it also names the branches that stay: those
// of a run that was killed, and in any case those of the loop with this id, which may be empty.
func AbandonParallel(run *Run, loopID string) error {
	left, err := readWorkLog(run.Store)
	if err != nil || !left.halfDone() && (loopID == "" || left.Loop != loopID) {
		return err
	}
	if err := RecoverParallel(run); err != nil {
		return err
	}
	if left, err = readWorkLog(run.Store); err == nil {
		left.listUnmerged(run.Display)
	}
	return err
}

// RecoverParallel finishes what a killed parallel run left half done. The caller holds the runner's lock.
func RecoverParallel(run *Run) error {
	left, err := readWorkLog(run.Store)
	if err != nil || !left.halfDone() {
		return err
	}
	f, err := newFanIn(run)
	if err != nil {
		return err
	}
	for _, name := range f.shared.paths() {
		// It would pass for an uncommitted change, over which a run refuses to go on.
		disk.ClearDrafts(filepath.Join(f.root, name))
	}
	if left.Merge != nil {
		work.ClearTreeLocks(f.root)
	}
	var branches []string
	for _, a := range f.workLog.Attempts {
		if branches = append(branches, a.Branch); a.Dir != "" && err == nil {
			a.fork, err = fork.At(run.Store.Root, a.Dir)
		}
	}
	if left.Fork != "" && err == nil {
		f.fork, err = fork.At(run.Store.Root, left.Fork)
	}
	if err != nil {
		return err
	}
	f.project.ClearBranchLocks(branches)
	return f.cleanUpAll()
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
	changed, err := f.project.Committed(m.Before, m.After)
	switch {
	case m.Verdict == rejected || a.Landed != nil:
		err = nil
	case !f.project.Contains(f.project.Head(), m.After):
		err = f.project.Stage("HEAD", f.shared.paths())
	case err == nil:
		a.Landed = &m.landing
		written := slices.Concat(changed, f.shared.paths())
		err = errors.Join(f.writeShared(m), timeline.MarkWritten(f.project, s, written), f.commitShared(m, a))
		if a.isOnBranch() {
			f.note("Merged, and not counted until a resume has judged it again: " + a.Subject)
			err = errors.Join(err, f.project.SetBranch(a.Branch, ""))
		}
	}
	if err != nil {
		return err
	}
	f.workLog.Merge = nil
	return f.workLog.save()
}
