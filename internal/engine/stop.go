package engine

import (
	"errors"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Cancel ends the caller's loop, whoever owns it, and returns the announcement. With no loop to end, it says so.
func Cancel(c Caller) (string, error) { return stop(c, loop.Cancelled) }

// Pause is Cancel for a loop that is meant to go on later.
func Pause(c Caller) (string, error) { return stop(c, loop.Paused) }

func stop(c Caller, status loop.Status) (string, error) {
	store, changed := c.Store(), false
	s, err := store.Halt(func(change *state.Change) error {
		if next := change.Found.Successor; next != nil && next.Status.Active() && !change.Status.Active() {
			change.State = *next
		}
		wasActive := change.Status.Active()
		if changed = wasActive || change.Status == loop.Paused && status == loop.Cancelled; !changed {
			return state.Unchanged
		}
		change.Adopt(time.Now())
		reason, inConversation := "you asked for it", c.Owner.Session != "" && !c.Agent
		if c.Agent {
			reason = "the request came from the agent's shell"
		} else if !inConversation {
			reason = "you asked for it in a terminal"
		}
		change.Stop(status, reason, time.Now())
		change.Unannounced = wasActive && !change.Owner.Runner && (!inConversation || c.Owner.Session != change.Owner.Session)
		return nil
	})
	switch {
	case err != nil:
		return "", err
	case changed, s.Status == status && (s.Found.Unrecorded || s.Found.DeletedInPause):
		return text.Printable(RunEndActions(store, s)), nil
	case s.Status == status:
		return text.Printable(EndMessage(s)), nil
	case status == loop.Paused:
		return "", errors.New("no loop is running here, so there is nothing to pause\nSee `ralph-loop status`")
	case s.Status == loop.None:
		return "ralph-loop: no loop is running here.", nil
	}
	return "ralph-loop: no loop is running here; the last one ended as " + string(s.Status) + ".", nil
}
