package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/state"
)

// OnSuspend has Ctrl-Z stop the agent, the checks and --setup with the run. They have sessions of their own, which
// the terminal does not reach. It lasts as long as the process.
func (r *Run) OnSuspend() {
	requests := make(chan os.Signal, 1)
	proc.NotifySuspend(requests)
	go func() {
		for range requests {
			r.suspend()
			// A second Ctrl-Z that came before the stop asked for the same.
			select {
			case <-requests:
			default:
			}
		}
	}()
}

// suspend returns once the run is continued. Until then it needs no lock that a write to a full pipe may hold.
func (r *Run) suspend() {
	if !r.driving.Load() || r.decidedToStop() {
		// No loop runs yet, or any more, so there is none to cancel.
		proc.Suspend(func() bool { return true })
		return
	}
	store := state.At(r.Store.Root)
	r.Display.hide(true)
	r.awake.letGo(false)
	if path, err := suspendedFile(store); err == nil {
		// Without it, a cancel ends the agent only after `fg`.
		_ = disk.Replace(path, []byte(strconv.Itoa(os.Getpid())))
	}
	r.recordSuspension()
	wanted := true
	proc.Suspend(func() bool {
		if s, err := store.Peek(); err == nil && !r.drives(s) {
			r.halt(judge.ErrOvertaken)
			wanted = false
		}
		return wanted
	})
	forgetSuspension(store)
	if wanted {
		r.mutex.Lock()
		r.suspended = false
		r.record()
		r.mutex.Unlock()
		r.Display.hide(false)
		r.awake.hold(r.Display)
	}
}

// recordSuspension has `status` say why nothing happens. It gives up on a lock that is not free soon.
func (r *Run) recordSuspension() {
	for range 50 {
		if r.mutex.TryLock() {
			defer r.mutex.Unlock()
			r.suspended = true
			r.record()
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// decidedToStop is true once a pass has ended the loop. What runs then, such as --on-end, is to finish.
func (r *Run) decidedToStop() bool {
	store := state.At(r.Store.Root)
	s, _ := store.Peek()
	return slices.ContainsFunc(store.Recent(s, 1), func(last loop.Record) bool {
		return !s.Status.Active() && last.Decision == s.Status
	})
}

// suspendedFile holds the id of the run's process, while that is suspended.
func suspendedFile(store *state.Store) (string, error) {
	folder, err := store.RunnerFolder()
	return filepath.Join(folder, "suspended"), err
}

func forgetSuspension(store *state.Store) {
	if path, err := suspendedFile(store); err == nil {
		// One that is left costs the next cancel a moment.
		_ = os.Remove(path)
	}
}

// Stop calls engine.Cancel or engine.Pause, and wakes a suspended run, which then ends its agent.
func Stop(c engine.Caller, action func(engine.Caller) (string, error)) (string, error) {
	store := c.Store()
	// The loop of a run that was killed does not read as active, so no stranger with its id is woken.
	before, _ := store.Peek()
	message, err := action(c)
	if before.Owner.Runner && before.Status.Active() {
		wake(store)
	}
	return message, err
}

// wake tries until the run has answered, since it may have been only about to stop.
func wake(store *state.Store) {
	const patience = 2 * time.Second
	path, err := suspendedFile(store)
	for began := time.Now(); err == nil && time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
		content, _ := os.ReadFile(path)
		if pid, _ := strconv.Atoi(string(content)); !proc.Continue(pid) {
			return
		}
	}
}

// discountSuspension takes a Ctrl-Z off the loop's clock before a pass is judged by it. The commands go on first
// after `fg`, so a pass can end before suspend has recorded anything.
func (r *Run) discountSuspension() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if proc.Suspended() != r.discounted {
		r.record()
	}
}

// tick brings a loop's clock up to date, without the time spent suspended. It returns r.discounted for that loop.
func (r *Run) tick(s *loop.State) (suspended time.Duration) {
	s.Tick(time.Now())
	suspended = proc.Suspended()
	s.Clock.Elapsed = max(s.Clock.Elapsed-(suspended-r.discounted), 0)
	return suspended
}
