package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/reply"
	"ralph-loop/internal/text"
)

// worker runs one attempt, on a copy of its record.
type worker struct {
	fanIn *fanIn
	attempt
	job   Job
	terms loop.Terms
	// board and lent are the queue and the owned files as the attempt found them.
	board loop.Board
	lent  map[string][]byte
}

// startWorker starts an attempt at an item, or at the task as a whole if item is nil.
func (f *fanIn) startWorker(ctx context.Context, s loop.State, board loop.Board, item *loop.Item) error {
	key := cmp.Or(item, &loop.Item{}).Key
	before := f.journal.latest(key)
	a := f.newAttempt(item)
	carried, err := f.addWorktree(a, before)
	if err != nil {
		return err
	}
	lent, err := f.shared.copyInto(f.top, a.Dir)
	if err != nil {
		return err
	}

	if s.Pass += len(f.unjudged); item != nil {
		s.Work.Current, s.Feedback, s.Progress.Failures = key, f.journal.Feedback[key].Feedback, f.journal.Feedback[key].Failures
	}
	s.Feedback = append(slices.Clip(s.Feedback), "You have a git worktree of your own. Stay in it, and on its branch: your work is merged for you.")
	if carried {
		s.Feedback = append(s.Feedback, "It holds what the last attempt left unfinished.")
	} else if before != nil {
		s.Feedback = append(s.Feedback, "It starts afresh from the latest merged work. The last attempt is on the branch "+before.Branch+".")
	}
	s.Progress.Failures = slices.Clone(s.Progress.Failures)
	for i, check := range s.Progress.Failures {
		if check.Log != "" && !filepath.IsAbs(check.Log) {
			s.Progress.Failures[i].Log = filepath.Join(f.run.Store.Root, check.Log)
		}
	}
	job, err := f.run.Brief(s, filepath.Join(a.Dir, f.prefix))
	if err != nil {
		return err
	}
	started := &flight{attempt: a, landed: make(chan struct{})}
	f.unjudged = append(f.unjudged, started)
	worker := worker{f, *a, job, s.Terms, board, lent}
	f.workers.Go(func() {
		if err := worker.work(ctx, started); err != nil {
			f.run.Abort(err)
		}
	})
	return nil
}

func (w *worker) work(ctx context.Context, flight *flight) (err error) {
	f := w.fanIn
	if err := w.setUp(ctx); err != nil {
		return err
	}
	turn, err := f.run.Attempt(ctx, w.job)
	if err != nil {
		return err
	}
	w.Reply = reply.Read(turn.Message, w.terms)
	f.shared.readEdits(&w.attempt, w.lent, w.board)
	if err = f.commitWork(&w.attempt); err != nil {
		return err
	}
	w.Stage, flight.turn = finished, turn
	if err := writeJSON(w.resultFile(), w.attempt); err != nil {
		return err
	}
	close(flight.landed)
	return nil
}

// setUp runs --setup, and notes what it leaves, which is no part of the agent's work.
func (w *worker) setUp(ctx context.Context) (err error) {
	run := w.fanIn.run
	if err := os.MkdirAll(w.job.Dir, 0o755); err != nil {
		return err
	}
	var made fileHashes
	if run.Setup != "" {
		shell := check.Runner{Root: w.job.Dir, Timeout: w.terms.Timeout(), Env: []string{loop.ItemVariable + "=" + w.ID, engine.RunVariable + "=" + run.Store.Root}}
		result := shell.Run(ctx, loop.Check{Command: run.Setup}, "")
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if result.Result != loop.Passed {
			return errors.New(strings.TrimSuffix("the --setup command "+result.Problem()+": "+text.OneLine(result.Output, 400), ": "))
		}
		if made, err = w.fanIn.hashUncommitted(w.Dir); err != nil {
			return err
		}
		ignored, err := w.fanIn.ignoredIn(w.Dir)
		if err := cmp.Or(err, writeJSON(w.ignoredList(), ignored)); err != nil {
			return err
		}
	}
	return writeJSON(w.setupList(), made)
}
