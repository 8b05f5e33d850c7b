package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/check"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/reply"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// worker runs one attempt, on a copy of its record.
type worker struct {
	fanIn *fanIn
	attempt
	job agentJob
	// loop, board and copies are the loop, the queue and the shared files as the attempt found them.
	loop   loop.State
	board  loop.Board
	copies map[string][]byte
	source queue.Source
	// carried means that the worktree has what the last attempt left unfinished.
	carried bool
}

// startWorker starts an attempt at an item, or at the task as a whole if item is nil.
func (f *fanIn) startWorker(ctx context.Context, number int, item *loop.Item) error {
	s, board := f.accepted.State, f.accepted.board
	before := f.workLog.latest(cmp.Or(item, &loop.Item{}).Key)
	a := f.newAttempt(item)
	a.Worker, a.afterConflict = number, before != nil && before.Conflicted
	carried, err := f.addWorktree(a, before)
	if err != nil {
		return err
	}
	w := worker{fanIn: f, attempt: *a, loop: s, board: board, source: queue.Of(f.run.Store.Root, s)}
	w.loop.Pass += len(f.unjudged)
	w.copies = f.shared.read(f.root)
	if err := copyShared(f.root, a.fork.Dir, w.copies); err != nil {
		return err
	}
	s = f.workersView(s, a, before, carried)
	if carried {
		ticks, err := f.shared.tickSteps(a, before, w.source)
		if err != nil {
			return err
		}
		if len(ticks) > 0 {
			s.Notify(loop.Notice{Kind: loop.StepsCarried, Detail: strings.Join(ticks, "; ")})
		}
	}
	if w.job, err = f.run.nextJob(s, a.fork.Dir); err != nil {
		return err
	}
	w.job.Worker, w.carried = number, carried
	f.unjudged = append(f.unjudged, a)
	f.workers.Go(func() {
		err := w.work(ctx)
		if err == nil {
			err = f.handIn(ctx, a, w.attempt)
		}
		if err != nil {
			f.run.halt(err)
		}
	})
	return nil
}

// workersView is the loop as an attempt's prompt shows it: at its own pass and item, and from its worktree.
func (f *fanIn) workersView(s loop.State, a, before *attempt, carried bool) loop.State {
	s.Pass += len(f.unjudged)
	if a.Key != "" {
		last := f.workLog.Feedback[a.Key]
		s.Work.Current, s.Feedback, s.Progress.Failures = a.Key, last.Feedback, last.Failures
	}
	s.Notify(loop.Notice{Kind: loop.OwnWorktree})
	if carried {
		s.Notify(loop.Notice{Kind: loop.Carried})
	} else if before != nil {
		s.Notify(loop.Notice{Kind: loop.Afresh, Detail: before.Branch})
	}
	s.Progress.Failures = slices.Clone(s.Progress.Failures)
	for i, check := range s.Progress.Failures {
		if check.Log != "" && !filepath.IsAbs(check.Log) {
			s.Progress.Failures[i].Log = filepath.Join(f.run.Store.Root, check.Log)
		}
	}
	return s
}

func (w *worker) work(ctx context.Context) (err error) {
	if err := w.setUp(ctx); err != nil {
		return err
	}
	if w.turn, err = w.fanIn.run.takeTurn(ctx, w.job); err != nil {
		return err
	}
	w.Reply, w.Host = reply.Read(w.turn.Message, w.loop.Terms), w.turn.by.Host
	w.fanIn.shared.readEdits(&w.attempt, w.copies, w.board, w.source)
	if w.movedPlan != "" {
		w.fanIn.note("The plan is not moved to " + w.movedPlan + ", since the other workers still need it.")
	}
	if err := w.fanIn.commitWork(&w.attempt); err != nil {
		return err
	}
	w.Stage = finished
	if err := writeJSON(w.resultFile(), w.attempt); err != nil {
		return err
	}
	if len(w.Unmergeable) > 0 {
		return nil
	}
	defer w.fork.Spare(w.spares())
	return w.judge(ctx)
}

// judge gathers the attempt's proofs in its own fork, beside the other workers, so that none waits for fan-in.
func (w *worker) judge(ctx context.Context) error {
	f, input := w.fanIn, w.input(w.board)
	if input.Rejected != "" || !w.loop.Checks().Any() && w.loop.Terms.Review == nil {
		return nil
	}
	// Only its own item's mark counts, and the reply has that.
	if err := copyShared(f.root, w.fork.Dir, w.copies); err != nil {
		return err
	}
	store := state.At(f.run.Store.Root).InFork(w.job.Dir, w.Worker)
	pass, err := f.run.judge(ctx, store, f.inForks(w.loop), input, w.turn)
	w.checkTime = pass.Evidence.CheckTime
	return err
}

// spares is the folder in which the worker's packages wait for its next attempt.
func (w *worker) spares() string {
	return filepath.Join(w.fanIn.workLog.folder, state.SparesFolder, strconv.Itoa(w.Worker))
}

// setUp fills the worktree, runs --setup, and notes what they leave, which is no part of the agent's work.
func (w *worker) setUp(ctx context.Context) (err error) {
	run := w.fanIn.run
	project, err := openIn(w.fork)
	if err := cmp.Or(err, w.fork.Fill(ctx, run.Setup != "", w.spares())); err != nil {
		return err
	}
	if lacking := w.fork.Lacking(); lacking != "" && w.number() == 1 {
		w.fanIn.note("Warning: " + lacking)
	}
	if run.Setup != "" {
		env := []string{loop.ItemVariable + "=" + w.ID, host.WorkerVariable + "=" + strconv.Itoa(w.Worker)}
		if err := SetUp(ctx, run, w.job.Dir, w.loop.Terms.Timeout(), env...); err != nil {
			if !w.carried || ctx.Err() != nil {
				return err
			}
			// Only the agent can mend its unfinished work, and a pause would meet the same at every resume.
			w.fanIn.note("Warning: with the unfinished work on " + w.Subject + ", " + err.Error())
			w.job.Prompt += "\n\nPut this right first, and run it again: with the unfinished work, " + err.Error()
		}
	}
	found, err := project.NotePrepared()
	if err := cmp.Or(err, w.fork.Seal()); err != nil {
		return err
	}
	return writeJSON(w.setupList(), found)
}

// SetUp runs --setup in a worktree.
func SetUp(ctx context.Context, run *Run, dir string, timeout time.Duration, env ...string) error {
	checkout := run.Store.Root
	if w := run.Store.Worktree(); w != nil {
		checkout = w.Project
	}
	env = append(env, engine.RunVariable+"="+checkout)
	shell := check.Runner{Root: dir, Shell: run.Shell, Timeout: timeout, Env: env}
	result := shell.Run(ctx, loop.Check{Command: run.Setup}, "")
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if result.Result != loop.Passed {
		cause := "the --setup command " + result.Problem() + ": " + text.OneLine(result.Output, 400)
		return errors.New(strings.TrimSuffix(cause, ": "))
	}
	return nil
}
