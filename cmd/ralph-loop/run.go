package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/options"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/runner"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// errNoShare ends a shard that has nothing to do, which is no failure of a CI matrix.
var errNoShare = errors.New("this shard's share of the queue has nothing pending, so it leaves no bundle")

// unattended is one call of run or merge.
type unattended struct {
	request options.Request
	caller  engine.Caller
	runner  runner.Run
	// merging is set by merge, and shards are the results that it takes in.
	merging bool
	shards  []runner.Shard
}

func runUnattended(argv []string) error {
	u := &unattended{caller: caller()}
	if err := u.parse(argv); err != nil {
		return err
	}
	if u.request.Status {
		return status(nil)
	}
	return u.drive()
}

func merge(argv []string) error {
	u := &unattended{caller: caller(), merging: true}
	// The words name bundles, and there may be none.
	if err := u.parse(append([]string{"task"}, argv...)); err != nil {
		return err
	}
	root := u.caller.StoreToStart().Root
	paths := u.request.Words[1:]
	for i := range paths {
		paths[i] = absolute(paths[i])
	}
	if len(paths) == 0 {
		paths = []string{runner.BundleFolder(root)}
	}
	var err error
	if u.shards, err = runner.ReadShards(root, paths); err != nil {
		return err
	}
	terms, first := &u.request.Terms, u.shards[0]
	if terms.Task = ""; u.request.Plan == "" {
		terms.Task, terms.TaskFile, terms.Queue = first.Task, cmp.Or(terms.TaskFile, first.TaskFile), cmp.Or(terms.Queue, &first.Source)
	}
	return u.drive()
}

func (u *unattended) parse(argv []string) (err error) {
	switch u.request, err = options.ParseRun(argv); {
	case err != nil:
		return usageError{err}
	case u.request.Help:
		return options.ErrHelp
	case u.request.Given("shard") && (u.merging || u.request.Resume):
		return usageError{text.Error("a shard's share is fixed when it starts", "Leave --shard out")}
	case u.request.Given("bundle"):
		return u.request.Set("bundle", absolute(u.request.Run.Bundle))
	}
	return nil
}

// absolute leaves a path as it is if the current folder has been deleted.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func (u *unattended) drive() error {
	r := &u.runner
	r.Display, r.ByAgent = runner.NewDisplay(os.Stdout, os.Stderr, u.request.JSON), u.caller.Agent
	begin, before := engine.Start, loop.State{}
	if r.Store = u.caller.StoreToStart(); u.request.Resume {
		begin, r.Store = engine.Resume, u.caller.Store()
		var err error
		if before, err = r.Store.Peek(); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Join(r.Store.Root, state.OfficialName)); err != nil && before.Status == loop.None {
			return errors.New("there is no loop to resume here\nStart one with `ralph-loop run \"task\"`")
		}
	}
	r.Options = runner.Recall(r.Store, before.ID)
	wasParallel := r.Parallel > 0 && before.Owner.Runner
	if err := u.choose(before); err != nil {
		return err
	}
	ctx, stop := runner.OnSignal()
	defer stop()
	release, err := u.takeLock(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := runner.RecoverParallel(r); err != nil {
		return err
	}
	if wasParallel && before.Status == loop.Complete {
		// Only the tidying was left.
		r.Display.Note(engine.EndMessage(before))
		return runner.RewriteBundle(r, before)
	}
	if u.request.Resume && r.Parallel > 0 {
		if err := runner.AdmitParallel(r, before.Terms); err != nil {
			return err
		}
	}

	u.caller.Owner, u.caller.Traits, u.caller.Narrow = loop.Owner{Runner: true, Host: r.Host}, nil, u.narrow
	if r.HasAgent() {
		u.caller.Traits = new(r.Traits())
	}
	started, err := begin(ctx, u.caller, u.request)
	if errors.Is(err, errNoShare) {
		r.Display.Note("ralph-loop: " + err.Error() + ".")
		return nil
	} else if err != nil {
		return err
	}
	passes := r.Serially
	if r.Parallel > 0 {
		passes = runner.ParallelPasses(r, u.shards)
	}
	return exitStatus(r.Drive(ctx, started.State, started.Notice, passes))
}

// choose settles the options: the flags, over what the loop was last run with, over the defaults.
func (u *unattended) choose(before loop.State) (err error) {
	r := &u.runner
	if u.merging {
		r.Parallel = 1
	}
	if err := r.Take(u.request); err != nil {
		return usageError{err}
	}
	if !u.merging && !r.HasAgent() {
		if r.Host = cmp.Or(before.Owner.Host, u.caller.Owner.Host); r.Host == "" {
			if r.Host, err = agent.Find(); err != nil {
				return err
			}
		}
	}
	if !r.HasAgent() {
		return nil
	}
	return r.Check()
}

// takeLock makes this process the project's one runner. With --replace it first ends the one before.
func (u *unattended) takeLock(ctx context.Context) (release func(), err error) {
	const patience = 30 * time.Second
	store := u.runner.Store
	release, err = store.HoldRunner()
	if errors.Is(err, state.ErrBusy) && u.request.Replace && !u.caller.Agent {
		if _, err := engine.Cancel(u.caller); err != nil {
			return nil, err
		}
		for deadline := time.Now().Add(patience); errors.Is(err, state.ErrBusy) && ctx.Err() == nil && time.Now().Before(deadline); {
			release, err = store.HoldRunner()
		}
	}
	if errors.Is(err, state.ErrBusy) {
		return nil, errors.New("`ralph-loop run` is already running here\nSee `ralph-loop status --watch`, end it with `ralph-loop cancel`, or add --replace")
	}
	return release, err
}

// tidyKilledRun cleans up after a parallel run that was killed, and will not be resumed. A live one does that itself.
func tidyKilledRun(store *state.Store) error {
	s, _ := store.Peek()
	if !s.Owner.Runner || s.Status.Active() {
		return nil
	}
	release, err := store.HoldRunner()
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	return runner.AbandonParallel(&runner.Run{Store: store, Display: runner.NewDisplay(os.Stdout, os.Stderr, false)}, s.ID)
}

// narrow ties the options to a new loop, and fits its terms to parallel work.
func (u *unattended) narrow(s *loop.State) error {
	r, terms := &u.runner, &s.Terms
	if err := r.RememberFor(s.ID); err != nil || r.Parallel == 0 {
		return err
	}
	if err := runner.AdmitParallel(r, *terms); err != nil {
		return err
	}
	if r.Shards > 0 || !r.HasAgent() {
		// No agent here sees the whole task, so none can make its promise.
		terms.PromiseOnly = false
	}
	if r.Shards == 0 {
		return nil
	}
	whole, err := queue.Load(r.Store.Root, *terms.Queue)
	if err != nil {
		return err
	}
	if terms.Queue.Share = runner.Share(whole.Items, r.Shard, r.Shards); len(terms.Queue.Share) == 0 {
		return fmt.Errorf("shard %d of %d: %w", r.Shard, r.Shards, errNoShare)
	}
	return nil
}
