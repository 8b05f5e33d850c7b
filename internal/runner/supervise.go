package runner

import (
	"context"
	"slices"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

const (
	pollInterval = 125 * time.Millisecond
	// heartbeat bounds the time and usage that a kill leaves uncounted.
	heartbeat = 10 * time.Second
)

// slot is a job under way.
type slot struct {
	Job
	cut  context.CancelCauseFunc
	tool string
	// counted is the part of the present start's usage that the run has added up.
	counted loop.Usage
	waiting *agent.Failure
}

// supervise notices a cancel or a spent budget, keeps the record and the screen current, and returns when ctx ends.
func (r *Run) supervise(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.poll()
		}
	}
}

func (r *Run) poll() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s, err := r.watcher.Peek()
	if err != nil {
		// A file that is half written is no cancel. If it stays unreadable, the commit says so.
		return
	}
	if !r.drives(s) {
		r.halt(engine.ErrOvertaken)
		return
	}
	r.seen = s
	status, reason := r.activeStatus()
	if status != s.Status || reason != s.Reason || time.Since(s.Clock.Updated).Abs() > heartbeat {
		r.record()
	}
	for _, slot := range r.slots {
		r.enforceBudget(slot)
	}
	r.Display.draw(r.upToDate(), r.slots)
}

// activeStatus is `waiting` while every job waits.
func (r *Run) activeStatus() (loop.Status, string) {
	if len(r.slots) == 0 || slices.ContainsFunc(r.slots, func(s *slot) bool { return s.waiting == nil }) {
		return loop.Running, ""
	}
	return loop.Waiting, waitingFor(*r.slots[0].waiting)
}

// record writes the time, the usage and the status. What fails now is written with the next.
func (r *Run) record() {
	written := false
	s, err := r.watcher.Update(func(change *state.Change) error {
		written = r.drives(change.State)
		if !written {
			return state.Unchanged
		}
		change.Tick(time.Now())
		change.Meter.Used = change.Meter.Used.Plus(r.unrecorded)
		change.Status, change.Reason = r.activeStatus()
		return nil
	})
	if err == nil && written {
		r.seen, r.unrecorded = s, loop.Usage{}
	}
}

// upToDate is the loop with all that has been used so far.
func (r *Run) upToDate() loop.State {
	s := r.seen
	s.Tick(time.Now())
	s.Meter.Used = s.Meter.Used.Plus(r.unrecorded)
	return s
}

func (r *Run) enforceBudget(slot *slot) {
	if cutsShort(r.upToDate(), slot.tool != "") {
		slot.cut(errSpent)
	}
}

// cutsShort is true when time is up, or when the agent calls a tool with another budget spent. A reply
// that needs no more tools is let finish, since it may be the one that completes the loop.
func cutsShort(s loop.State, callsTool bool) bool {
	s.Limit.Max, s.Meter.Admitted = 0, 0
	// The call under way is already counted.
	s.Meter.Used.ToolCalls--
	_, flag := s.Spent()
	return flag == "--max-time" || flag != "" && callsTool
}

func (r *Run) outOfBudget() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	reason, _ := r.upToDate().Spent()
	return &Halt{loop.BudgetStop, reason, ExitBudget}
}

// affords reports whether the budgets leave anything for a new job, beside some that are not judged yet.
func (r *Run) affords(s loop.State, unjudged int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := r.upToDate()
	now.Pass, now.Limit = s.Pass+unjudged, s.Limit
	reason, _ := now.Spent()
	return reason == ""
}

// costLeft is one job's share of the money that is left, or 0 if there is no cap.
func (r *Run) costLeft() float64 {
	const least = 0.0001
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.upToDate()
	if s.Terms.Budget.Cost == 0 {
		return 0
	}
	return max((s.Terms.Budget.Cost-s.Meter.Used.Cost)/float64(max(r.Parallel, 1)), least)
}

func (r *Run) addJob(job Job, cut context.CancelCauseFunc) *slot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	taken := &slot{Job: job, cut: cut}
	r.slots = append(r.slots, taken)
	r.Display.began(job)
	return taken
}

func (r *Run) removeJob(left *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.slots = slices.DeleteFunc(r.slots, func(s *slot) bool { return s == left })
}

func (r *Run) observe(slot *slot, progress agent.Progress) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if progress.Tool != "" && progress.Usage.ToolCalls > slot.counted.ToolCalls {
		r.Display.called(slot.Job, progress.Tool)
	}
	if progress.Retry != nil && progress.Retry != slot.waiting {
		r.Display.waits(slot.Job, *progress.Retry)
	}
	r.count(slot, progress.Usage)
	slot.tool, slot.waiting = progress.Tool, progress.Retry
	r.enforceBudget(slot)
}

// recordUsage records the final usage of one start, so that the pass is judged with it.
func (r *Run) recordUsage(slot *slot, usage loop.Usage) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.count(slot, usage)
	slot.counted, slot.tool = loop.Usage{}, ""
	if r.unrecorded != (loop.Usage{}) {
		r.record()
	}
}

func (r *Run) count(slot *slot, usage loop.Usage) {
	before := slot.counted
	r.unrecorded = r.unrecorded.Plus(loop.Usage{
		Tokens: usage.Tokens - before.Tokens, CacheReads: usage.CacheReads - before.CacheReads,
		Cost: usage.Cost - before.Cost, ToolCalls: usage.ToolCalls - before.ToolCalls,
	})
	slot.counted = usage
}
