package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/config"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/review"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// draft is a new loop being built.
type draft struct {
	Caller
	store *state.Store
	loop  loop.State
	// notes are what the user should know about it.
	notes []string
	// lacking says what the user's plan has, and the one on the loop's branch has not.
	lacking string
}

func (d *draft) note(notes ...string) { d.notes = append(d.notes, notes...) }

// build makes the loop that a request asks for, and takes its baseline.
func (d *draft) build(ctx context.Context, request config.Request) (err error) {
	request, err = d.resolve(request)
	if err == nil {
		_, err = assignment.Task(d.store.Root, request.Terms)
	}
	if err != nil {
		return err
	}
	d.loop = loop.New(request.Terms, loop.Limit{}, time.Now())
	s := &d.loop
	s.Pinned, s.Shell = true, proc.PickShell()
	leave, err := d.enterBranch()
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			leave()
		}
	}()
	if s.Terms.HasEvidence() {
		d.carryOn()
	}
	if d.Narrow != nil {
		if err := d.Narrow(s); err != nil {
			return err
		}
	}
	queue, err := assignment.Queue(d.store, *s)
	if err != nil {
		return err
	}
	pending := 0
	if queue != nil {
		s.Work.Begin(*queue, true)
		board := s.Work.Board(*queue)
		pending = len(board.IDs(loop.Pending))
		if pending == 0 && d.lacking != "" {
			return text.Error(d.lacking, "Give --branch a new name, or bring that branch up to date")
		} else if pending == 0 {
			return nothingPending(*queue, board)
		}
		d.note(queue.Warnings...)
	}
	if d.Forks {
		if err := AdmitToForks(d.store, *s); err != nil {
			return err
		}
	}
	s.Limit = passLimit(request, pending)
	s.Owner = d.Owner
	if err := checkReviewer(d.store.Root, *s); err != nil {
		return err
	}
	if err := refuseHiddenFailures(*s); err != nil {
		return err
	}
	if s.Terms.RequireVerified && !s.Checks().Any() {
		return text.Error("--require-verified needs a check, or nothing could ever be verified", "Add --verify CMD")
	}
	if len(s.Terms.Protect) > 0 {
		if s.Protected, err = check.PinFiles(d.store.Root, s.Terms.Protect); err != nil {
			return err
		}
	}
	s.Providers = review.Providers(d.store.Root, s.Terms)
	s.Allowed = d.approvedOf(s.Commands(), request.Entries)
	d.addTerminalPath(s)
	if err := d.store.Prepare(); err != nil {
		return err
	}
	d.noteBranch(queue)
	if s.Terms.Queue != nil && s.Terms.Queue.PRD {
		if err := assignment.CreateProgressFile(d.store.Root); err != nil {
			return err
		}
	}
	return d.takeBaseline(ctx, queue)
}

// takeBaseline checkpoints the tree and, if the loop waits for that, runs its checks. queue may be nil.
func (d *draft) takeBaseline(ctx context.Context, queue *loop.Queue) (err error) {
	b := baseline{&d.loop, d.store, "0"}
	if !b.WatchesTree() {
		return nil
	}
	if b.Terms.Branch != "" || b.Owner.Parallel {
		timeline.Begin(d.store, d.loop)
	}
	var results []loop.Check
	if b.ChecksAtStart() {
		ctx = judge.Metering(ctx, &b.Meter.Used)
		if d.Waiting != nil && b.Checks().Any() {
			d.Waiting(beforeChecks(d.loop))
		}
		if err := d.settlePassingFiles(ctx, queue); err != nil {
			return err
		}
		b.tryOwnChecks(ctx)
		if results, err = b.runChecks(ctx, queue); err != nil {
			return err
		}
	}
	_, notices, err := b.saveTree(timeline.FoundAtStart)
	d.note(b.Words().ForUser(notices...)...)
	judge.HoldToStart(d.store, &d.loop)
	for _, check := range results {
		if check.Result != loop.Passed && !d.Agent {
			d.note("at the start, " + check.Problem() + whatThatMeans(check, queue != nil))
		}
	}
	return err
}

// whatThatMeans says whether a check that fails at the start can still guard a queue's items.
func whatThatMeans(c loop.Check, inQueue bool) string {
	switch {
	case !inQueue || c.PerItem || c.Role == loop.RoleScore:
		return ""
	case c.NamesFailures() && c.Fault != loop.Unbuilt:
		return ", in " + loop.List(c.FailedTests) + "; an item that adds a failure is refused"
	}
	return ", and names no tests that ran, so items count as not checked until it passes"
}

func nothingPending(queue loop.Queue, board loop.Board) error {
	cause := fmt.Sprintf("nothing is pending in %s: %d of %s done",
		cmp.Or(queue.File, "the queue"), len(board.IDs(loop.Done)), loop.Count(len(board), "item"))
	if undone := board.Residuals(); len(undone) > 0 {
		cause += "; left undone: " + loop.List(undone)
	}
	if len(queue.Warnings) > 0 {
		cause += "; " + loop.List(queue.Warnings)
	}
	for _, left := range queue.LeftOut {
		cause += "; left out, " + left.String()
	}
	return text.Error(cause, "Add or reopen an item, then start again")
}
