package hook

import (
	"ralph-loop/hook/host"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// candidate is the loop that this session may run: the one on record, or one that was written over it.
func (h *handler) candidate(s loop.State) loop.State {
	next := s.Found.Successor
	if next == nil {
		return s
	}
	stranger := s.Owner.Session != "" && !h.owns(s)
	newTurn := s.Owner.Turn != "" && h.event.Turn != "" && s.Owner.Turn != h.event.Turn
	// Another session or a new turn shows that the user has spoken, even if we did not hear it.
	if s.Status.Active() && stranger && !s.Pinned && (next.Owner.Session == "" || h.owns(*next)) ||
		!s.Status.Active() && (stranger || newTurn) {
		return *next
	}
	return s
}

// claim returns the loop as this session's own, taking it up if nobody has. If the session has no
// pass to end, it returns nil and what the user should hear.
func (h *handler) claim(store *state.Store, seen loop.State) (*loop.State, string, error) {
	s := h.candidate(seen)
	unrecorded := s.Found.Fresh || s.Found.Unpinned
	switch {
	case !unrecorded && s.Status.Active() && h.owns(s):
		return &s, "", nil
	case !unrecorded && (!s.Status.Active() || !s.Owner.Nobody()):
		notice, err := h.announce(store, s)
		return nil, notice, err
	case !s.Status.Active() && !s.Found.Unrecorded, store.Told(h.event.Session):
		return nil, "", nil
	}
	if s = store.Vet(s, host.Began(h.event)); !s.Status.Active() {
		return nil, h.offer(store, s), nil
	}
	if !s.Owner.Nobody() && !h.owns(s) {
		return nil, "", nil
	}

	s, err := store.Update(func(change *state.Change) error {
		next := h.candidate(change.State)
		if !next.Found.Written.Equal(s.Found.Written) || !next.Status.Active() || next.Owner.Runner || next.Owner.Session != s.Owner.Session {
			return state.Unchanged
		}
		next.Owner.Session = h.event.Session
		next.Oust(change.State)
		change.State = next
		return takeUp(store, &change.State)
	})
	if err != nil || !s.Status.Active() || !h.owns(s) || s.Found.Fresh {
		return nil, "", err
	}
	return &s, "", nil
}

// offer tells a session, once, of a loop that it could resume.
func (h *handler) offer(store *state.Store, s loop.State) string {
	if s.Status != loop.Paused || store.Told(h.event.Session) {
		return ""
	}
	store.Tell(h.event.Session)
	return "ralph-loop: a loop is paused here, after " + loop.Count(s.Pass, "pass") + ": " + s.Reason + ".\n" +
		"Task: " + text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 200) + "\n" +
		"Next: " + engine.TypedForm(h.host.Traits().Name, host.LoopCommand) + " --resume adopts it in this session."
}

// announce tells a loop's own conversation, once, that the loop stopped behind its back.
func (h *handler) announce(store *state.Store, s loop.State) (string, error) {
	if s.Ousted != "" && s.Ousted == h.event.Session && !h.owns(s) && store.Once("ousted "+s.ID+s.Ousted+s.Owner.Session) {
		return "ralph-loop: this session no longer runs a loop, because it was replaced or resumed elsewhere.\n" +
			"Next: `ralph-loop status` shows the loop that is here now.", nil
	}
	if s.Found.DeletedInPause {
		engine.RunEndActions(store, s)
	}
	if !s.Unannounced || !h.owns(s) && s.Owner.Session != "" {
		return h.explainRewrite(store, s), nil
	}
	var unrecorded, due bool
	s, err := store.Update(func(change *state.Change) error {
		if unrecorded, due = change.Found.Unrecorded, change.Unannounced; !due {
			return state.Unchanged
		}
		change.Unannounced = false
		if h.event.Kind == host.Stop {
			change.Owner.Turn = h.event.Turn
		}
		return nil
	})
	switch {
	case err != nil || !due:
		return "", err
	case unrecorded:
		return engine.RunEndActions(store, s), nil
	}
	return engine.EndMessage(s), nil
}

// explainRewrite says, once, why a loop that was written over another has not started.
func (h *handler) explainRewrite(store *state.Store, s loop.State) string {
	next := s.Found.Successor
	if next == nil || !next.Status.Active() || h.event.Kind != host.Stop || s.Status.Active() && !s.Owner.Runner && next.Owner.Session == s.Owner.Session ||
		store.Told("rewrite "+h.event.Session) {
		return ""
	}
	store.Tell("rewrite " + h.event.Session)
	if s.Status.Active() {
		return "ralph-loop: the state file was rewritten, but another session's loop is still running here, and keeps its terms.\n" +
			"Next: `ralph-loop status` shows it, and `ralph-loop cancel` ends it."
	}
	return "ralph-loop: the state file was written again after the loop stopped. No new loop starts until you have spoken.\n" +
		"Next: say anything to let it start, or run `ralph-loop cancel`."
}
