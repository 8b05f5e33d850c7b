// Package runner drives a loop from outside a host: each pass is a new headless process, judged and
// recorded by the same code as a hook's.
package runner

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/reply"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Run is one process's turn at driving a loop. Its caller holds the runner's lock.
type Run struct {
	Options
	// Store is for the goroutine that judges passes.
	Store   *state.Store
	Display *Display
	// ByAgent means that the run was started from a host's shell.
	ByAgent bool
	// Verbose streams the agent's words.
	Verbose bool
	// Shell is the loop's. Before a loop starts it is empty, for the one that this process would pick.
	Shell string

	loopID string
	order  hostOrder
	// reviewer stands in for the loop's own host, where an ACP agent has taken over a loop that began in one.
	reviewer string
	// halt ends every pass under way. The first cause given is the run's.
	halt context.CancelCauseFunc
	// failures counts the passes in a row that the agent ended by crashing or hanging, the last at failedAt.
	failures int
	failedAt time.Time
	echo     echo
	// ending is the notice of a loop that a judged pass stopped, and exit its status.
	ending string
	exit   int
	faulty bool
	// driving is true while passes run, and tells the goroutine of Ctrl-Z that it may use the other fields.
	driving atomic.Bool
	awake   stayAwake

	// mutex guards the rest, which passes under way share.
	mutex sync.Mutex
	// watcher is a store of their own, and seen the loop as it last read there.
	watcher *state.Store
	seen    loop.State
	// unrecorded is what has been used that the state does not show yet.
	unrecorded loop.Usage
	active     []*activeJob
	// discounted is how much of the time spent suspended has been taken off the loop's clock.
	discounted time.Duration
	// suspended is true from a Ctrl-Z until the run is continued.
	suspended bool
}

// errEnded stops the passes once a decision has stopped the loop.
var errEnded = errors.New("the loop has ended")

// OnSignal returns a context that ends with a haltError when the process is told to stop.
func OnSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	// A reader that goes away is no reason to die in mid-pass. Ignoring SIGPIPE would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-ctx.Done():
		case got := <-signals:
			number, _ := got.(syscall.Signal)
			names := map[os.Signal]string{os.Interrupt: "Ctrl-C", syscall.SIGTERM: "SIGTERM", syscall.SIGHUP: "SIGHUP"}
			cancel(&haltError{loop.Paused, loop.Interrupted, "it was interrupted by " + names[got], 128 + int(number)})
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Drive runs passes on a loop that has just started or resumed, until the loop stops. It announces
// why, and returns the exit status. passes returns only with an error, and leaves no pass under way.
func (r *Run) Drive(ctx context.Context, s loop.State, notice string, passes func(context.Context) error) int {
	r.loopID, r.Shell, r.seen, r.discounted = s.ID, s.Shell, s, proc.Suspended()
	r.Display.namesHosts = len(r.Fallbacks) > 0
	r.watcher = state.At(r.Store.Root)
	ctx, r.halt = context.WithCancelCause(ctx)
	defer r.halt(nil)
	r.Display.started(history.View(r.Store, s), r.Store.Recent(s, recordsShown), notice)

	err := r.prepare(s)
	if err == nil {
		r.awake.hold(r.Display)
	}
	r.Display.showWarnings()
	if err == nil {
		defer r.awake.letGo(true)
		forgetSuspension(r.Store)
		r.driving.Store(true)
		var watching sync.WaitGroup
		watching.Go(func() { r.supervise(ctx) })
		err = passes(ctx)
		r.driving.Store(false)
		r.halt(err)
		watching.Wait()
		err = context.Cause(ctx)
	}
	r.closeAgents()
	return r.finish(err)
}

// fail reports a fault outside the loop's passes, after which even a complete run does not exit 0.
func (r *Run) fail(fault error) {
	r.Display.Note("Error: " + fault.Error())
	r.faulty = true
}

// HasAgent is false for a merge that only takes in what others did.
func (r *Run) HasAgent() bool { return r.Named() }

func (r *Run) prepare(s loop.State) error {
	if r.PassTimeout == nil {
		r.PassTimeout = new(s.Terms.PassTime())
	}
	if err := r.remember(); err != nil || !r.HasAgent() {
		return err
	}
	return r.openAgents(s.Terms)
}

// finish records why the run stops, unless a decision or someone else has.
func (r *Run) finish(cause error) int {
	halt, deliberate := errors.AsType[*haltError](cause)
	if !deliberate {
		halt = paused(cause, exitFailure)
	}
	halted := false
	s, message, err := engine.End(r.Store, engine.Ending{
		Status: halt.Status, Cause: halt.Cause, Reason: halt.Reason,
		Prepare: func(change *state.Change) error {
			halted = r.drives(change.State) && !judge.Overtaken(cause)
			ours := change.ID == r.loopID && change.Owner.Runner
			stoppedMeanwhile := !change.Status.Active() && (r.unrecorded != loop.Usage{} || change.EndActionsDue())
			if !ours || !halted && !stoppedMeanwhile {
				return state.Unchanged
			}
			change.Meter.Used = change.Meter.Used.Plus(r.unrecorded)
			change.Unannounced = false
			return nil
		},
	})
	if err == nil && s.ID == r.loopID && !s.Status.Active() && r.ending == "" {
		timeline.HandOver(r.Store, s)
	}
	exit := exitFor(s.Status)
	switch {
	case r.ending != "":
		message, exit = r.ending, r.exit
	case err != nil:
		unrecorded := engine.Ending{Status: loop.Paused, Cause: loop.Obstructed, Reason: loop.AsReason(err)}
		s, message = engine.EndGone(r.Store, r.seen, unrecorded)
		exit = exitFailure
	case halted:
		exit = halt.Exit
	case s.ID != r.loopID:
		s, message = engine.EndGone(r.Store, r.seen, engine.Replaced)
		exit = exitCancelled
	case s.Status.Active():
		s = r.seen
		s.Stop(loop.Paused, loop.Requested, "it was resumed elsewhere, and goes on there", time.Now())
		message, exit = engine.EndMessage(s), exitPaused
	}
	if r.faulty && exit == exitComplete {
		exit = exitFailure
	}
	if kept := worktree.Leave(r.Store); kept != "" {
		message += "\n" + kept
	}
	r.Display.ended(history.View(r.Store, s), message, exit)
	return exit
}

// current is the loop as it stands, or an error if this run may not go on with it.
func (r *Run) current(ctx context.Context) (loop.State, error) {
	if ctx.Err() != nil {
		return loop.State{}, context.Cause(ctx)
	}
	s, err := r.Store.Peek()
	if err == nil && !r.drives(s) {
		err = judge.ErrOvertaken
	}
	return s, err
}

func (r *Run) drives(s loop.State) bool {
	return s.ID == r.loopID && s.Status.Active() && s.Owner.Runner
}

// Serially runs one pass after another in the project's own tree.
func (r *Run) Serially(ctx context.Context) error {
	for {
		s, err := r.current(ctx)
		if err != nil {
			return err
		}
		job, err := r.nextJob(s, r.Store.Root)
		if err != nil {
			return err
		}
		turn, err := r.takeTurn(ctx, job)
		if err != nil {
			return err
		}
		input := judge.Input{Evidence: loop.Evidence{Reply: reply.Read(turn.Message, s.Terms)}}
		pass, err := r.judge(ctx, r.Store, s, input, turn)
		if err != nil {
			return err
		}
		if _, err := r.recordPass(ctx, s, pass, turn); err != nil {
			return err
		}
	}
}
