package runner

import (
	"context"
	"slices"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

const (
	pollInterval = 125 * time.Millisecond
	// heartbeat bounds the time and usage that a kill leaves uncounted.
	heartbeat = 10 * time.Second
)

// activeJob is a job under way.
type activeJob struct {
	agentJob
	cut  context.CancelCauseFunc
	tool string
	// counted is the part of the present start's usage that the run has added up.
	counted loop.Usage
	waiting *host.Failure
	since   time.Time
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
		r.halt(judge.ErrOvertaken)
		return
	}
	r.seen = s
	status, reason := r.activeStatus()
	sameWorkers := slices.EqualFunc(r.workers(), s.Workers, func(a, b loop.Worker) bool {
		return a.Number == b.Number && a.Since.Equal(b.Since) && a.Waiting == b.Waiting
	})
	if status != s.Status || reason != s.Reason || !sameWorkers || time.Since(s.Clock.Updated).Abs() > heartbeat {
		r.record()
	}
	for _, job := range r.active {
		r.enforceBudget(job)
	}
	r.Display.draw(r.upToDate(), r.active)
}

// activeStatus is `waiting` while every job waits.
func (r *Run) activeStatus() (loop.Status, string) {
	if r.suspended {
		return loop.Waiting, "it is stopped by Ctrl-Z, until `fg` in its terminal"
	}
	if len(r.active) == 0 || slices.ContainsFunc(r.active, func(s *activeJob) bool { return s.waiting == nil }) {
		return loop.Running, ""
	}
	return loop.Waiting, waitingFor(*r.active[0].waiting)
}

// workers lists the parallel ones that are at work, by number.
func (r *Run) workers() (all []loop.Worker) {
	for _, job := range r.active {
		if job.Worker > 0 {
			worker := loop.Worker{Number: job.Worker, Item: job.Item, Since: job.since}
			if job.waiting != nil {
				worker.Waiting = waitingFor(*job.waiting)
			}
			all = append(all, worker)
		}
	}
	slices.SortFunc(all, func(a, b loop.Worker) int { return a.Number - b.Number })
	return all
}

// record writes the time, the usage and the status. What fails now is written with the next.
func (r *Run) record() {
	written, discounted := false, r.discounted
	s, err := r.watcher.Update(func(change *state.Change) error {
		written = r.drives(change.State)
		if !written {
			return state.Unchanged
		}
		discounted = r.tick(&change.State)
		change.Meter.Used = change.Meter.Used.Plus(r.unrecorded)
		change.Status, change.Reason = r.activeStatus()
		change.Workers = r.workers()
		return nil
	})
	if err == nil && written {
		r.seen, r.unrecorded, r.discounted = s, loop.Usage{}, discounted
	}
}

// upToDate is the loop with all that has been used so far.
func (r *Run) upToDate() loop.State {
	s := r.seen
	r.tick(&s)
	s.Meter.Used = s.Meter.Used.Plus(r.unrecorded)
	return s
}

func (r *Run) enforceBudget(job *activeJob) {
	if cutsShort(r.upToDate(), job.tool != "") {
		job.cut(errSpent)
	}
}

// cutsShort is true when time is up, or when the agent calls a tool with another budget spent. A reply
// that needs no more tools is let finish, since it may be the one that completes the loop.
func cutsShort(s loop.State, callsTool bool) bool {
	s.Limit.Max, s.Meter.Admitted = 0, 0
	// The call under way is already counted.
	s.Meter.Used.ToolCalls--
	_, flag := s.Allowance().Spent()
	return flag == "--max-time" || flag != "" && callsTool
}

func (r *Run) outOfBudget() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	reason, _ := r.upToDate().Allowance().Spent()
	return &haltError{loop.BudgetStop, loop.Spent, reason, exitBudget}
}

// affords reports whether the budgets leave anything for a new job, beside some that are not judged yet.
func (r *Run) affords(s loop.State, unjudged int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := r.upToDate()
	now.Pass, now.Limit = s.Pass+unjudged, s.Limit
	reason, _ := now.Allowance().Spent()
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

func (r *Run) addJob(job agentJob, cut context.CancelCauseFunc) *activeJob {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	taken := &activeJob{agentJob: job, cut: cut, since: time.Now().UTC().Round(0)}
	r.active = append(r.active, taken)
	if job.Prompt != "" {
		// One with no prompt only waits, for the reviewer.
		r.Display.began(job)
	}
	return taken
}

func (r *Run) removeJob(left *activeJob) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.active = slices.DeleteFunc(r.active, func(s *activeJob) bool { return s == left })
}

func (r *Run) observe(job *activeJob, progress host.Progress) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if progress.Tool != "" && progress.Usage.ToolCalls > job.counted.ToolCalls {
		r.Display.called(job.agentJob, progress.Tool)
	}
	if progress.Retry != nil && progress.Retry != job.waiting {
		r.Display.waits(job.agentJob, *progress.Retry)
	}
	r.count(job, progress.Usage)
	job.tool, job.waiting = progress.Tool, progress.Retry
	r.enforceBudget(job)
}

// recordUsage records the final usage of one start, so that the pass is judged with it.
func (r *Run) recordUsage(job *activeJob, usage loop.Usage) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.count(job, usage)
	job.counted, job.tool = loop.Usage{}, ""
	if r.unrecorded != (loop.Usage{}) {
		r.record()
	}
}

// recordRefused lists denied shell calls for the user, whether or not their pass is ever judged.
func (r *Run) recordRefused(commands []string) {
	if len(commands) == 0 {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// They were refused whether or not the note of them can be stored.
	_, _ = r.watcher.Update(func(change *state.Change) error {
		if change.ID != r.loopID {
			return state.Unchanged
		}
		for _, command := range commands {
			change.NoteDenied(text.Visible(command))
		}
		return nil
	})
}

func (r *Run) count(job *activeJob, usage loop.Usage) {
	before := job.counted
	r.unrecorded = r.unrecorded.Plus(loop.Usage{
		Tokens: usage.Tokens - before.Tokens, CacheReads: usage.CacheReads - before.CacheReads,
		Cost: usage.Cost - before.Cost, ToolCalls: usage.ToolCalls - before.ToolCalls,
	})
	job.counted = usage
}
