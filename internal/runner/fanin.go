package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
)

// fanIn works on several queue items at once, each in a git worktree and branch of its own. It takes their
// results in a fixed order, and is the only writer of the main tree and the plan. It also takes the bundles
// that shards leave on other machines.
type fanIn struct {
	*repo
	run     *Run
	project *checkpoint.Repo
	shared  sharedFiles
	journal *journal
	// unjudged holds the attempts that are not judged yet, in the order of their start, which is the order of merging.
	unjudged []*flight
	workers  sync.WaitGroup
}

type flight struct {
	*attempt
	turn Turn
	// landed is closed when the attempt is finished. It stays open if the worker stops the run.
	landed chan struct{}
}

// AdmitParallel refuses terms that cannot be worked on in parallel, and a project with uncommitted changes.
func AdmitParallel(run *Run, terms loop.Terms) error {
	if terms.Queue == nil {
		return errors.New("parallel work needs a list of items\nGive one with --prd, --queue, --each or --plan")
	}
	f, err := newFanIn(run)
	if err != nil {
		return err
	}
	if file := terms.Queue.File; file != "" && f.inTree(file) == "" {
		return errors.New(file + " is outside the repository, so workers cannot have copies of it\nMove it into the project")
	}
	return f.refuseUncommitted(run.Store.Root, terms.Queue, f.journal.CheckOutput)
}

// ParallelPasses returns the passes of a parallel run, for Drive. It first takes the results of shards, if any are given.
func ParallelPasses(run *Run, shards []Shard) func(context.Context) error {
	return func(ctx context.Context) error {
		s, err := run.Current(ctx)
		if err != nil {
			return err
		}
		f, err := newFanIn(run)
		if err == nil {
			err = f.begin(s, shards)
		}
		if err != nil {
			return err
		}
		err = f.work(ctx)
		run.Abort(err)
		f.workers.Wait()
		if problem := errors.Join(f.cleanUpAll(), f.writeBundle(s.Terms)); problem != nil {
			run.Fail(problem)
		}
		f.journal.listUnmerged(run.Display)
		return err
	}
}

func (l *journal) listUnmerged(display *Display) {
	for _, a := range l.Attempts {
		display.Note("Not merged, and kept on the branch " + a.Branch + ": " + a.Subject)
	}
}

// AbandonParallel is Recover for a loop that will not go on, so it also names the branches that stay.
func AbandonParallel(run *Run, loopID string) error {
	if err := RecoverParallel(run); err != nil {
		return err
	}
	left, err := ledgerOf(run)
	if err == nil && left.Loop == loopID {
		left.listUnmerged(run.Display)
	}
	return err
}

func ledgerOf(run *Run) (*journal, error) {
	folder, err := run.Store.RunnerFolder()
	if err != nil {
		return nil, err
	}
	return readJournal(folder)
}

// RecoverParallel finishes or undoes whatever a killed parallel run left half done. The caller holds the runner's lock.
func RecoverParallel(run *Run) error {
	left, err := ledgerOf(run)
	if err != nil || left.Merge == nil && !slices.ContainsFunc(left.Attempts, func(a *attempt) bool { return a.Dir != "" || a.Stage == merged }) {
		return err
	}
	f, err := newFanIn(run)
	if err != nil {
		return err
	}
	if left.Merge != nil {
		f.freeTree(f.top)
		// The checks that were cut short may have written their files again.
		for name := range f.journal.CheckOutput {
			f.journal.CheckOutput[name] = f.hashOf(f.top, name)
		}
	}
	refs := []string{"packed-refs"}
	for _, a := range left.Attempts {
		refs = append(refs, "refs/heads/"+a.Branch)
	}
	f.free(f.top, refs)
	return f.cleanUpAll()
}

func newFanIn(run *Run) (f *fanIn, err error) {
	f = &fanIn{run: run}
	if f.repo, err = openRepo(run.Store.Root); err != nil {
		return nil, err
	}
	if f.project, err = checkpoint.Open(run.Store.Root); err != nil {
		return nil, err
	}
	if f.journal, err = ledgerOf(run); err != nil {
		return nil, err
	}
	f.shared = f.sharedFilesOf(f.journal.Source)
	return f, nil
}

// begin fills the window with the results that wait: a killed run's, then the shards'.
func (f *fanIn) begin(s loop.State, shards []Shard) error {
	if f.journal.Loop != s.ID {
		head, err := f.head()
		if err != nil {
			return err
		}
		f.journal = &journal{Loop: s.ID, Source: s.Terms.Queue, Origin: head, Shard: f.run.Shards > 0, folder: f.journal.folder}
		f.shared = f.sharedFilesOf(s.Terms.Queue)
	}
	if f.journal.Feedback == nil {
		f.journal.Feedback = map[string]itemFeedback{}
	}
	// The project was admitted, so what is uncommitted in it now came from the checks.
	if err := f.noteCheckOutput(nil, "--", ":(literal)"+cmp.Or(f.prefix, ".")); err != nil {
		return err
	}
	if err := f.addShardAttempts(shards); err != nil {
		return err
	}
	landed := make(chan struct{})
	close(landed)
	for _, a := range f.journal.Attempts {
		if a.Stage == finished {
			f.unjudged = append(f.unjudged, &flight{attempt: a, landed: landed})
		}
	}
	return f.journal.save()
}

func (f *fanIn) work(ctx context.Context) error {
	for {
		s, board, err := f.read(ctx)
		if err == nil {
			err = f.startWorkers(ctx, s, board)
		}
		if err != nil {
			return err
		}
		if len(f.unjudged) == 0 {
			return f.outOfWork(s, board)
		}
		next := f.unjudged[0]
		select {
		case <-next.landed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if next.Stage == working && !next.readResult() {
			return errors.New("cannot read the result of " + next.Subject + " in " + next.resultFile())
		}
		f.unjudged = f.unjudged[1:]
		if err := f.judge(ctx, next); err != nil {
			return err
		}
	}
}

func (f *fanIn) read(ctx context.Context) (loop.State, loop.Board, error) {
	s, err := f.run.Current(ctx)
	if err == nil {
		err = f.checkBranch(s)
	}
	if err != nil {
		return s, nil, err
	}
	queue, err := engine.LoadQueue(f.run.Store, s)
	if err != nil {
		return s, nil, fmt.Errorf("the queue cannot be read: %w; repair it first", err)
	}
	return s, s.Work.Board(*queue), nil
}

// checkBranch pauses a run whose main tree has left its branch: merges would land apart from the earlier ones.
func (f *fanIn) checkBranch(s loop.State) error {
	then, now := cmp.Or(s.Progress.Last, s.Progress.Good), f.project.Branch()
	if then.Tree == "" || now == then.Branch {
		return nil
	}
	reason := "the branch was changed from " + checkpoint.BranchName(then.Branch) + " to " + checkpoint.BranchName(now) +
		", so nothing more is merged. Go back to it, or resume to go on here"
	return &Halt{Status: loop.Paused, Reason: reason, Exit: ExitPaused}
}

// startWorkers starts attempts until the window is full.
func (f *fanIn) startWorkers(ctx context.Context, s loop.State, board loop.Board) error {
	if !f.run.HasAgent() {
		return nil
	}
	ready := board.Ready()
	if len(ready)+len(f.unjudged) == 0 && f.run.Shards == 0 && f.run.affords(s, 0) {
		// No item is left, but a check or the promise is.
		return f.startWorker(ctx, s, board, nil)
	}
	for i := range ready {
		if len(f.unjudged) >= f.run.Parallel || !f.run.affords(s, len(f.unjudged)) {
			break
		}
		if f.fits(ready[i], s.Terms.Groups) {
			if err := f.startWorker(ctx, s, board, &ready[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// fits reports whether an item may start beside those in the window.
func (f *fanIn) fits(item loop.Item, groups [][]string) bool {
	if len(f.unjudged) == 0 {
		return true
	}
	// After a conflict an item waits to be first in the order, where it cannot meet another.
	if last := f.journal.latest(item.Key); last != nil && last.Conflicted {
		return false
	}
	ids := []string{item.ID}
	for _, other := range f.unjudged {
		if other.Key == item.Key || other.Key == "" {
			return false
		}
		ids = append(ids, other.ID)
	}
	return len(groups) == 0 || slices.ContainsFunc(groups, func(group []string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(group, id) })
	})
}

// outOfWork stops a loop that would go on, when this run has nothing more to give it.
func (f *fanIn) outOfWork(s loop.State, board loop.Board) error {
	s.Tick(time.Now())
	if spent, _ := s.Spent(); spent != "" {
		return &Halt{Status: loop.BudgetStop, Reason: spent, Exit: ExitBudget}
	}
	reason := "no result was merged for " + loop.List(board.IDs(loop.Pending))
	if len(board.IDs(loop.Pending)) == 0 {
		reason = "every item is merged, but the loop is not complete"
		for _, last := range f.run.Store.Recent(s, 1) {
			reason += ": " + last.Reason
		}
	}
	return &Halt{Status: loop.HumanEscalation, Reason: reason, Exit: ExitEscalation}
}
