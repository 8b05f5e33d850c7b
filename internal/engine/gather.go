package engine

import (
	"context"
	"strconv"
	"time"

	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/reply"
	"ralph-loop/state"
)

// Input is what only the caller knows about a pass.
type Input struct {
	Message string
	// Reply, if set, is the message already read.
	Reply *loop.Reply
	Used  loop.Usage
	// These are as in loop.Evidence. No check runs for a rejected pass.
	Item, Rejected string
	Warnings       []string
	NoAgent        bool
	Steps          []loop.Step
	// Host is the one that the pass ran in, which --review means.
	Host     string
	Patience Patience
}

// Gather collects the evidence of the pass that has just ended. It holds no lock, and can take as
// long as the checks do. It gives up with ErrOvertaken, or with the cause of ctx's end.
func Gather(ctx context.Context, store *state.Store, s loop.State, input Input) (loop.Evidence, error) {
	evidence := loop.Evidence{
		Reply: reply.Read(input.Message, s.Terms), Used: input.Used, Message: input.Message,
		Item: input.Item, Rejected: input.Rejected, Warnings: input.Warnings, NoAgent: input.NoAgent,
		Steps: input.Steps,
	}
	if input.Reply != nil {
		evidence.Reply = *input.Reply
	}
	if !s.WatchesTree() {
		return evidence, nil
	}
	ctx, stop := watchPass(ctx, store, s)
	defer stop()

	readTree(store, s, &evidence)
	if evidence.Displaced != "" {
		return evidence, context.Cause(ctx)
	}
	evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	var err error
	if evidence.Queue, err = LoadQueue(store, s); err != nil {
		evidence.QueueError = err.Error()
	}
	if evidence.Queue != nil {
		evidence.PerItem = perItemCommands(store.Root, s)
	}
	if evidence.Rejected == "" {
		retry := func(failed loop.Check) bool { return s.CostsWork(failed, evidence) }
		evidence.Checks = checker{store: store, label: strconv.Itoa(s.Pass + 1), retry: retry}.
			run(ctx, s, s.ChecksDue(evidence))
	}
	if len(evidence.Tampered) == 0 && len(evidence.Checks) > 0 {
		// A check can rewrite what it compares with, as `jest -u` does.
		evidence.Tampered = check.ChangedFiles(store.Root, s.Protected)
	}
	claimed := func() bool { return ctx.Err() == nil && loop.ClaimOf(s, evidence).Any() }
	evidence.Now = time.Now()
	if s.HoldsToOriginal() && claimed() {
		recheck(ctx, store, s, &evidence)
	}
	if s.Terms.Review != nil && claimed() {
		evidence.Review, err = secondOpinion(ctx, store, s, evidence, input)
		return evidence, err
	}
	return evidence, context.Cause(ctx)
}

// LoadQueue reads a loop's queue, or returns nil if it has none.
func LoadQueue(store *state.Store, s loop.State) (*loop.Queue, error) {
	if s.Terms.Queue == nil {
		return nil, nil
	}
	loaded, err := queue.Of(store.Root, s).Load()
	if err != nil {
		return nil, err
	}
	return &loaded, nil
}

// writeMarks writes marks to the source of a loop's queue.
func writeMarks(store *state.Store, s loop.State, marks []loop.Mark) error {
	if len(marks) == 0 {
		return nil
	}
	return queue.Of(store.Root, s).Write(marks)
}
