package history

import (
	"cmp"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/review"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// View is the project's loop as it stands now, with its queue and what waits for approval.
func View(store *state.Store, s loop.State) report.View {
	silence := report.Silence(s, time.Now(), hosts.ResumeCommand(s))
	s.Tick(time.Now())
	view := report.ViewOf(s, hosts.ResumeCommand(s))
	view.NextStep = cmp.Or(view.NextStep, silence)
	// Only pinned terms may name a file to be read out.
	if s.Terms.Task == "" && s.Pinned && !s.OnlyInFile() {
		view.Prompt, _ = assignment.Task(store.Root, s.Terms)
	}
	queue, err := queueOf(store, s)
	if w := store.Worktree(); w != nil && disk.Exists(w.Root) {
		view.Worktree = w.Root
	}
	if s.Terms.Queue != nil {
		// A source that cannot be read leaves what the loop remembers of it.
		summary := report.QueueViewOf(s, queue)
		if err != nil {
			summary.Error = err.Error()
		} else if queue != nil {
			summary.Reading, summary.LeftOut = queue.Reading, queue.LeftOut
		}
		view.Queue = &summary
	}
	if s.Status != loop.Complete && s.Status != loop.None {
		s.Providers = review.Providers(store.Root, s.Terms)
		_, view.Approvals = s.Approve(queue, timeline.ProtectedNow(store, s))
	}
	if s.Queued() != nil && !s.Status.Active() {
		view.Warnings = append(view.Warnings, s.Words().ForUser(loop.Notice{Kind: loop.LoopQueued})...)
	}
	return view
}

// Glance is View from the loop's own record alone, for a status line that is drawn all the time.
func Glance(s loop.State) report.View {
	s.Tick(time.Now())
	view := report.ViewOf(s, hosts.ResumeCommand(s))
	if len(s.Work.Items) > 0 {
		view.Queue = new(report.QueueViewOf(s, nil))
	}
	return view
}

// queueOf is nil for a loop whose worktree is gone: the plan went with it, and the loop remembers its items.
func queueOf(store *state.Store, s loop.State) (*loop.Queue, error) {
	if w := store.Worktree(); w != nil && !disk.Exists(w.Root) {
		return nil, nil
	}
	return assignment.Queue(store, s)
}
