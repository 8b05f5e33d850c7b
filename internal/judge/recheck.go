package judge

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// HoldToStart notes what the checks are made of, so that claims can be held to that.
func HoldToStart(store *state.Store, s *loop.State) {
	s.Progress.HoldTo(s.Progress.Good)
	if s.Progress.Good.Name == "" && s.HoldsToOriginal() {
		s.Progress.OwnFiles = suite.Pin(store.Root, s.Commands(), s.Terms.MayEdit)
	}
}

// recheck runs the checks that accepted a claim again, aside, with their own files as they were.
func (p *Pass) recheck(ctx context.Context, claim loop.Claim) (loop.Proof, error) {
	store, s, evidence := p.Store, p.began, p.Evidence
	if s.Progress.Original.Name == "" {
		if changed := loop.Paths(check.ChangedFiles(store.Root, s.Progress.OwnFiles)); len(changed) > 0 {
			tests := slices.DeleteFunc(changed, func(name string) bool { return !project.IsTest(name) })
			return loop.Recheck{Files: tests, Obstacle: "there is no checkpoint of them, which needs git"}, nil
		}
		return loop.Recheck{}, nil
	}
	repo, err := p.project()
	if evidence.Checkpoint.Name == "" {
		err = cmp.Or(err, errors.New("the pass's files could not be checkpointed"))
	}
	if err != nil {
		return cannotCompare(err), nil
	}
	r := rechecker{store: store, repo: repo, s: s, claim: claim, now: evidence.Checkpoint}
	r.run = Checker{Store: store, Label: strconv.Itoa(s.Pass+1) + "-aside"}.inCopy(s)
	for _, c := range evidence.Checks {
		if s.Guards(c) {
			r.checks = append(r.checks, c)
		}
	}
	found := r.againstEveryBase(ctx)
	for _, doubt := range s.Doubts {
		if r.putsRight(ctx, doubt) {
			found.PutRight = append(found.PutRight, doubt)
		}
	}
	return found, nil
}

func cannotCompare(err error) loop.Recheck {
	return loop.Recheck{Files: []string{loop.UnknownFiles}, Obstacle: loop.AsReason(err)}
}

// rechecker has a claim's files, and the checks that bear it out.
type rechecker struct {
	store  *state.Store
	repo   *work.Repo
	s      loop.State
	claim  loop.Claim
	now    loop.Checkpoint
	checks []loop.Check
	run    func(context.Context, string, []string, loop.Check) loop.Check
}

func (r *rechecker) againstEveryBase(ctx context.Context) (found loop.Recheck) {
	var written []string
	for _, base := range r.s.Bases() {
		result := r.against(ctx, base, r.s.Answered(base))
		written = append(written, result.Written...)
		if result.Failed != nil && result.Failed.Fault != "" && len(r.s.Answered(base)) > 0 && !result.Failed.PerItem {
			// The start's tests need not build beside those that were changed with consent.
			continue
		}
		if result.Failed != nil || result.Obstacle != "" && found.Obstacle == "" {
			found, found.Base = result, base.Checkpoint
		}
		if found.Failed != nil {
			found.Inherited = r.unchanged(found.Files, r.s.Progress.Accepted)
			break
		}
	}
	found.Written = slices.Compact(slices.Sorted(slices.Values(written)))
	return found
}

// putsRight reports whether a doubt's check now passes as it was then. To have its files back is not enough,
// since another edit may keep them from running.
func (r *rechecker) putsRight(ctx context.Context, doubt loop.Doubt) bool {
	ran := slices.ContainsFunc(r.checks, func(c loop.Check) bool { return c.Command == doubt.Command })
	restored := doubt.Base.Name != "" && r.unchanged(doubt.Files, doubt.Base)
	worthRun := restored && doubt.Command == "" || ran && (restored || !r.unchanged(doubt.Files, r.s.Progress.Accepted))
	if doubt.Base.Name == "" || !worthRun {
		return false
	}
	others := slices.DeleteFunc(r.s.DoubtedFiles(), func(f string) bool { return slices.Contains(doubt.Files, f) })
	result := r.against(ctx, loop.Base{Checkpoint: doubt.Base}, others)
	return result.Failed == nil && result.Obstacle == ""
}

// unchanged reports whether some files are known to be as they are in a checkpoint.
func (r *rechecker) unchanged(files []string, then loop.Checkpoint) bool {
	_, changes, err := timeline.AgentsChanges(r.repo, r.s, then, r.now)
	isOne := func(c loop.Change) bool { return slices.Contains(files, c.Path) }
	return err == nil && !slices.ContainsFunc(changes, isOne)
}

// against runs the checks that a base covers with their own files as it has them.
func (r *rechecker) against(ctx context.Context, base loop.Base, answered []string) loop.Recheck {
	claim := suite.Claim{
		Root: r.store.Root, MayEdit: slices.Concat(r.s.Terms.MayEdit, assignment.Files(r.store.Root, r.s)),
		Checks: slices.DeleteFunc(slices.Clone(r.checks), func(c loop.Check) bool { return !base.Covers(r.claim, c) }),
		Run:    r.run, Holds: r.s.AsGoodAs(r.checks),
	}
	if len(claim.Checks) == 0 {
		return loop.Recheck{}
	}
	held, changes, err := timeline.AgentsChanges(r.repo, r.s, base.Checkpoint, r.now)
	claim.Prefix, claim.Old = r.repo.Prefix(), r.filesOf(held.Name, base.Checkpoint)
	claim.Changes = slices.DeleteFunc(changes, func(c loop.Change) bool { return slices.Contains(answered, c.Path) })
	if err == nil && len(claim.Changes) > 0 {
		claim.Folder, err = asideFolder(r.store)
	}
	if err != nil {
		return cannotCompare(err)
	}
	return suite.Recheck(ctx, claim)
}

type fileReader = func(path string) ([]byte, os.FileMode, error)

// filesOf reads a checkpoint's files. Most claims touch no check, so it is opened only once a file is asked for.
func (r *rechecker) filesOf(name string, base loop.Checkpoint) fileReader {
	around := sync.OnceValues(func() (work.Around, error) { return r.repo.Around(r.s.ID, base, r.now) })
	open := sync.OnceValues(func() (fileReader, error) {
		saved, err := r.repo.Read(r.s.ID, name)
		if err != nil {
			return nil, err
		}
		return r.repo.Reader(saved)
	})
	return func(path string) ([]byte, os.FileMode, error) {
		read, err := open()
		if err == nil && !filepath.IsLocal(path) {
			var found work.Around
			found, err = around()
			read = found.Old
		}
		if err != nil {
			return nil, 0, err
		}
		return read(path)
	}
}

func asideFolder(store *state.Store) (string, error) {
	folder, err := store.RunnerFolder()
	return filepath.Join(folder, state.CopyFolder), err
}

// RemoveAside frees the room that a loop's rechecks took. What stays is used by the next loop.
func RemoveAside(store *state.Store, s loop.State) {
	remove := fork.DiscardCopy
	if s.Owner.Runner {
		// No host waits for an answer, and a run leaves no process behind.
		remove = fork.RemoveCopy
	}
	if folder, err := asideFolder(store); err == nil {
		_ = remove(folder)
	}
}
