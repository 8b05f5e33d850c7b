package judge

import (
	"context"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// Input is what only the caller knows about a pass.
type Input struct {
	// Evidence is the caller's part of it, such as the reply. No check runs for a pass that is Rejected.
	loop.Evidence
	// Reviewer is the host that --review means, for a pass that ran in none.
	Reviewer string
	// Routes are the ways that the work reaches its model, by host. A review there goes the same way.
	Routes   map[string]host.Route
	Patience Patience
	// Withheld, if set, says which variables the host keeps from us.
	Withheld string
	// Dir is where the agent ended its turn, if its host says.
	Dir string
	// Attempt is set for parallel work, whose store is InFork.
	Attempt *Attempt
}

// gather adds to the evidence what the project's files, its queue and its checks show.
func (p *Pass) gather(ctx context.Context, evidence *loop.Evidence) {
	store, s, input := p.Store, p.began, p.input
	if s.Branch.Worktree && !disk.Exists(store.Root) {
		evidence.Displaced = "the loop's worktree was deleted"
		return
	}
	if input.Attempt != nil {
		s.Protected = p.readAttempt(evidence)
	} else {
		p.withdraw(evidence)
		p.readTree(evidence)
		readNested(store.Root, s, evidence)
		p.lookElsewhere(evidence)
		repo, _ := p.project()
		p.pins = timeline.OthersProtected(store.Root, repo, s, evidence.Checkpoint)
		s.Protected = timeline.Repinned(s.Protected, p.pins)
		evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	}
	if evidence.Displaced != "" {
		return
	}
	var err error
	if evidence.Queue, err = assignment.Queue(store, s); err != nil {
		evidence.QueueError = err.Error()
	}
	if evidence.Queue != nil {
		evidence.PerItem = PerItemCommands(store.Root, s)
	}
	if evidence.Rejected == "" {
		runChecks(ctx, store, s, evidence)
	}
	if input.Withheld != "" && Failing(evidence.Checks) > 0 {
		evidence.Notify(loop.Notice{Kind: loop.KeyWithheld, Detail: input.Withheld})
	}
	evidence.Nested = nestedNow(store.Root, evidence.Nested, len(evidence.Checks) > 0)
	if len(evidence.Tampered) == 0 && len(evidence.Checks) > 0 {
		// A check can rewrite what it compares with, as `jest -u` does.
		evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	}
}

// runChecks adds the results of the checks that are due.
func runChecks(ctx context.Context, store *state.Store, s loop.State, evidence *loop.Evidence) {
	c := Checker{Store: store, Label: strconv.Itoa(s.Pass + 1)}
	c.Retry = func(failed loop.Check) bool { return s.Checks().CostsWork(failed, *evidence) }
	evidence.Checks = c.Run(ctx, s, s.Checks().Due(*evidence))
}

// Failing counts the checks that did not pass.
func Failing(checks []loop.Check) int {
	return len(slices.DeleteFunc(slices.Clone(checks), func(c loop.Check) bool { return c.Result == loop.Passed }))
}
