package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// work keeps the workers busy, and judges their attempts in the order of their start.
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
		if next.Stage == working {
			select {
			case <-next.done:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
			if readJSON(next.resultFile(), next) != nil {
				return errors.New("cannot read the result of " + next.Subject + " in " + next.resultFile())
			}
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
		return s, nil, text.Hint(fmt.Errorf("the queue cannot be read: %w", err), "Repair it first")
	}
	return s, s.Work.Board(*queue), nil
}

// checkBranch pauses a run whose main tree has left its branch: merges would land apart from the earlier ones.
func (f *fanIn) checkBranch(s loop.State) error {
	then, now := cmp.Or(s.Progress.Last, s.Progress.Good), f.project.Branch()
	if then.Tree == "" || now == then.Branch {
		return nil
	}
	cause := "the branch was changed from " + checkpoint.BranchName(then.Branch) + " to " + checkpoint.BranchName(now) +
		", so nothing more is merged"
	return paused(text.Error(cause, "Go back to it, or resume to go on here"), exitPaused)
}

// startWorkers starts attempts until --parallel of them are not judged yet.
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
		if mayStart(ready[i], f.workLog.latest(ready[i].Key), f.unjudged, s.Terms.Groups) {
			if err := f.startWorker(ctx, s, board, &ready[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// mayStart reports whether an item may start beside the attempts under way. last is its own latest, or nil.
func mayStart(item loop.Item, last *attempt, beside []*attempt, groups [][]string) bool {
	if len(beside) == 0 {
		return true
	}
	// After a conflict an item waits to be first in the order, where it cannot meet another.
	if last != nil && last.Conflicted {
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
	if spent, _ := s.Spent(); spent != "" {
		return &haltError{Status: loop.BudgetStop, Reason: spent, Exit: exitBudget}
	}
	reason := "no result was merged for " + loop.List(board.IDs(loop.Pending))
	if len(board.IDs(loop.Pending)) == 0 {
		reason = "every item is merged, but the loop is not complete"
		for _, last := range f.run.Store.Recent(s, 1) {
			reason += ": " + last.Reason
		}
	}
	return &haltError{Status: loop.HumanEscalation, Reason: reason, Exit: exitEscalation}
}
