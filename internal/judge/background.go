package judge

import (
	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/reply"
	"ralph-loop/state"
)

// GatherWithoutChecks collects what loop.State.OnlyWaited needs to know of a pass. A check could get in the way
// of the command that the agent is waiting for.
func GatherWithoutChecks(store *state.Store, s loop.State, message string) (loop.Evidence, error) {
	evidence := loop.Evidence{Reply: reply.Read(message, s.Terms), SaysItWaits: reply.SaysItWaits(message)}
	if !s.WatchesTree() || evidence.Reply.Claims(evidence.SaysItWaits) {
		return evidence, nil
	}
	release, err := Hold(store, s)
	if err != nil {
		return evidence, err
	}
	defer release()
	newPass(store, s, Input{}).readTree(&evidence)
	readNested(store.Root, s, &evidence)
	// The judgement reports a queue that cannot be read.
	evidence.Queue, _ = assignment.Queue(store, s)
	return evidence, nil
}

// UpdatePass changes a loop that is still at the pass that s shows, or returns ErrOvertaken.
func UpdatePass(store *state.Store, s loop.State, edit func(*loop.State) error) (loop.State, error) {
	return store.Update(func(change *state.Change) error {
		if !samePass(change.State, s) {
			return ErrOvertaken
		}
		return edit(&change.State)
	})
}
