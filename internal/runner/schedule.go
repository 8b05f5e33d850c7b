package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

// work keeps the workers busy, and judges their attempts as they finish.
func (f *fanIn) work(ctx context.Context) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for {
		err := f.read(ctx)
		if err == nil {
			err = f.startWorkers(ctx)
		}
		if err != nil {
			return err
		}
		if len(f.unjudged) == 0 {
			return f.outOfWork(f.accepted.State, f.accepted.board)
		}
		if err := f.openFork(ctx); err != nil {
			return err
		}
		if f.judging = nextToJudge(f.unjudged); f.judging == nil {
			f.unlocked(func() {
				select {
				case <-f.finished:
				case <-ctx.Done():
				}
			})
			continue
		}
		if err := f.judge(ctx, f.judging); err == nil {
			f.unjudged = without(f.unjudged, f.judging)
		} else if !errors.Is(err, errOutdated) {
			return err
		}
		f.judging = nil
	}
}

// accepted is the loop as it stood before the merge that is being judged. New attempts start from it.
type accepted struct {
	loop.State
	board loop.Board
	head  string
}

// unlocked lets workers finish and start while fan-in waits for something slow.
func (f *fanIn) unlocked(wait func()) {
	f.mutex.Unlock()
	defer f.mutex.Lock()
	wait()
}

func without(all []*attempt, a *attempt) []*attempt {
	return slices.DeleteFunc(all, func(other *attempt) bool { return other == a })
}

// nextToJudge returns the attempt that finished first, or nil. One that follows a conflict goes before all others,
// however long it takes, so that it cannot meet a second. So does one that is on the branch already.
func nextToJudge(unjudged []*attempt) *attempt {
	if i := slices.IndexFunc(unjudged, func(a *attempt) bool { return a.afterConflict || a.Landed != nil }); i >= 0 {
		unjudged = unjudged[i : i+1]
	}
	if i := slices.IndexFunc(unjudged, func(a *attempt) bool { return a.Stage != working }); i >= 0 {
		return unjudged[i]
	}
	return nil
}

// handIn takes a worker's result, and gives the worker its next item without waiting for the judgement.
func (f *fanIn) handIn(ctx context.Context, a *attempt, result attempt) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	*a = result
	f.unjudged = append(without(f.unjudged, a), a)
	select {
	case f.finished <- struct{}{}:
	default:
	}
	if f.judging == nil || ctx.Err() != nil {
		// Fan-in is awake now, and starts the next from a fresh reading.
		return nil
	}
	return f.startWorkers(ctx)
}

// read brings accepted up to date. It takes the project anew, since an agent may have configured a hook.
func (f *fanIn) read(ctx context.Context) error {
	s, err := f.run.current(ctx)
	if err != nil {
		return err
	}
	f.project = f.project.Anew()
	head, err := f.headOn(s)
	if err != nil {
		return err
	}
	queue, err := assignment.Queue(f.run.Store, s)
	if err != nil {
		return text.Hint(fmt.Errorf("the queue cannot be read: %w", err), "Repair it first")
	}
	f.accepted = accepted{State: s, board: s.Work.Board(*queue), head: head}
	return nil
}

// headOn returns the checkout's commit. It pauses a run that has left its branch: merges would land apart from the
// earlier ones.
func (f *fanIn) headOn(s loop.State) (string, error) {
	then := s.Progress.Last
	head, now := f.project.Position()
	if then.Tree == "" || now == then.Branch {
		return head, nil
	}
	cause := "the branch was changed from " + work.BranchName(then.Branch) + " to " + work.BranchName(now) +
		", so nothing more is merged"
	return "", paused(text.Error(cause, "Go back to it, or resume to go on here"), exitPaused)
}

// startWorkers gives each free worker the next item that is ready.
func (f *fanIn) startWorkers(ctx context.Context) error {
	if !f.run.HasAgent() {
		return nil
	}
	s, ready := f.accepted.State, f.accepted.board.Ready()
	if len(ready)+len(f.unjudged) == 0 && f.run.Shards == 0 && f.run.affords(s, 0) {
		// No item is left, but a check or the promise is.
		return f.startWorker(ctx, 1, nil)
	}
	for i := range ready {
		worker := freeWorker(f.unjudged)
		if worker > f.run.Parallel || !f.run.affords(s, len(f.unjudged)) {
			break
		}
		last := f.workLog.latest(ready[i].Key)
		// After a conflict it must start from all that is merged.
		isBehind := f.judging != nil && last != nil && last.Conflicted
		if !isBehind && mayStart(ready[i], last, f.unjudged, s.Terms.Groups) {
			if err := f.startWorker(ctx, worker, &ready[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// freeWorker returns the lowest number, from 1, that no attempt at work has.
func freeWorker(unjudged []*attempt) (number int) {
	for number = 1; ; number++ {
		if !slices.ContainsFunc(unjudged, func(a *attempt) bool { return a.Stage == working && a.Worker == number }) {
			return number
		}
	}
}

// mayStart reports whether an item may start beside the attempts that are not judged yet. last is its own latest,
// or nil.
func mayStart(item loop.Item, last *attempt, beside []*attempt, groups [][]string) bool {
	if len(beside) == 0 {
		return true
	}
	// Only one attempt can go before all others.
	if last != nil && last.Conflicted && slices.ContainsFunc(beside, func(a *attempt) bool { return a.afterConflict }) {
		return false
	}
	ids := []string{item.ID}
	for _, other := range beside {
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
	if spent, _ := s.Allowance().Spent(); spent != "" {
		return &haltError{Status: loop.BudgetStop, Cause: loop.Spent, Reason: spent, Exit: exitBudget}
	}
	reason := "no result was merged for " + loop.List(board.IDs(loop.Pending))
	if len(board.IDs(loop.Pending)) == 0 {
		reason = "every item is merged, but the loop is not complete"
		for _, last := range f.run.Store.Recent(s, 1) {
			reason += ": " + last.Reason
		}
	}
	return &haltError{Status: loop.HumanEscalation, Cause: loop.Exhausted, Reason: reason, Exit: exitEscalation}
}
