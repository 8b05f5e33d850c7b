package hook

import (
	"time"

	"ralph-loop/hook/host"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// conversation follows what happens between stops, so that an interrupted loop pauses and does not
// take over whatever the user says next.
func (h *handler) conversation(store *state.Store, s loop.State) (answer host.Answer, err error) {
	switch {
	case h.event.Command != "":
		// The command gives the answer. It should find a loop that was interrupted paused, not running.
		if s.Status == loop.Running && s.Owner.Engaged && h.owns(s) && h.event.Turn != "" && !s.Found.Fresh {
			_, err = h.whileRunning(store, s)
		}
	case s.Found.Fresh || s.Found.Unpinned && (s.Pinned || !s.Status.Active()):
		if h.event.Kind == host.Opened && (s.Status.Active() || s.Found.Unrecorded) && !store.Told(h.event.Session) {
			answer.Notice = h.offer(store, store.Vet(s, time.Time{}))
		}
	case !s.Status.Active():
		answer.Notice, err = h.afterStopping(store, s)
	case h.concerned(s):
		answer, err = h.whileRunning(store, s)
	}
	if engine.Overtaken(err) {
		return host.Answer{}, nil
	}
	return answer, err
}

func (h *handler) whileRunning(store *state.Store, s loop.State) (host.Answer, error) {
	// Nothing tells us when the turn was cut short, so the time since the last record does not count.
	foundLate := func(change *state.Change) {
		change.Clock, change.Spoken = s.Clock, h.event.Kind == host.Prompt
	}
	// A host may not show what we answer to these events, so the next one that it does show says it again.
	unheard := func(change *state.Change) {
		change.Unannounced, change.Owner.Gone = true, h.event.Kind == host.Closed
	}
	switch h.event.Kind {
	case host.Interrupt:
		return h.pause(store, s, "the turn was cut short by "+h.event.Cause, unheard)
	case host.Closed:
		return h.pause(store, s, "it was interrupted by "+h.event.Cause, unheard)
	case host.Compacted:
		prompt, err := engine.Prompt(store, s, h.host.Traits().FirstRoom)
		return host.Answer{Context: prompt}, err
	case host.Opened:
		if s.Owner.Engaged {
			return h.pause(store, s, "its conversation was closed in the middle of a pass", foundLate)
		}
	case host.Prompt:
		if s.Owner.Engaged && (h.event.Turn == "" || h.event.Turn != s.Owner.Turn) {
			return h.pause(store, s, "it was interrupted", foundLate)
		}
		if !s.Owner.Engaged {
			return host.Answer{}, h.followTurn(store, s)
		}
	case host.Wake:
		return host.Answer{}, h.followTurn(store, s)
	}
	return host.Answer{}, nil
}

// followTurn records a new turn that is the loop's own.
func (h *handler) followTurn(store *state.Store, s loop.State) error {
	_, err := store.Update(func(change *state.Change) error {
		if change.ID != s.ID || !h.concerned(change.State) {
			return state.Unchanged
		}
		change.Owner.Turn, change.Owner.Engaged = h.event.Turn, true
		if change.Status == loop.Waiting {
			change.Status, change.Reason = loop.Running, ""
		}
		return nil
	})
	return err
}

// afterStopping keeps the user informed about a loop that has paused or ended, and notes when they speak.
func (h *handler) afterStopping(store *state.Store, s loop.State) (string, error) {
	mine := h.owns(s) || s.Owner.Session == ""
	switch h.event.Kind {
	case host.Opened:
		if !h.owns(s) {
			if s.Owner.Gone {
				return h.offer(store, s), nil
			}
			return "", nil
		}
		if s.Status == loop.Paused && !s.Unannounced {
			return engine.EndMessage(s), nil
		}
		return h.announce(store, s)
	case host.Wake:
		if mine && !s.Spoken {
			return "", h.followTurn(store, s)
		}
	case host.Prompt:
		if !mine || s.Spoken && !s.Unannounced {
			return "", nil
		}
		notice, err := h.announce(store, s)
		if err == nil {
			_, err = store.Update(func(change *state.Change) error {
				if change.ID != s.ID || change.Status.Active() {
					return state.Unchanged
				}
				change.Spoken = true
				return nil
			})
		}
		return notice, err
	}
	return "", nil
}
