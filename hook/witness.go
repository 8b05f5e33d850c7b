package hook

import (
	"cmp"
	"time"

	"ralph-loop/hook/host"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// witness records a loop that is in its first pass, before any stop has. Otherwise Esc in that pass
// would go unnoticed, and so would stories that the agent drops from its plan. It claims nothing: a
// loop that nobody owns still goes to the first session that stops. It returns the loop as it then is.
func (h *handler) witness(store *state.Store, seen loop.State) loop.State {
	s := h.candidate(seen)
	if !s.Status.Active() || !s.Owner.Nobody() && !h.owns(s) || s.Found.Unpinned {
		return seen
	}
	atWork := h.atWork(s)
	unseenWork := atWork && (!s.Owner.Engaged || h.concerned(s) && s.Owner.Turn == "" && h.event.Turn != "")
	unseenPlan := s.Found.Fresh && s.Terms.Queue != nil && h.event.Kind == host.Prompt
	if !unseenWork && !unseenPlan || store.Told(h.event.Session) || !store.Vet(s, host.Began(h.event)).Status.Active() {
		return seen
	}
	// If this fails, the first stop does the same and says what is wrong.
	recorded, err := store.Update(func(change *state.Change) error {
		next := h.candidate(change.State)
		if !next.Found.Written.Equal(s.Found.Written) || !next.Status.Active() {
			return state.Unchanged
		}
		if atWork {
			next.Owner.Engaged, next.Owner.Turn = true, h.event.Turn
			next.Owner.Witness, next.Owner.Host = h.event.Session, cmp.Or(next.Owner.Host, h.host.Traits().Name)
		}
		if next.Found.Fresh {
			if queue, _ := engine.LoadQueue(store, next); queue != nil {
				next.Work.Begin(*queue, false)
			}
		}
		change.State = next
		return takeUp(store, &change.State)
	})
	if err != nil {
		return seen
	}
	return recorded
}

// atWork reports whether the event shows its session in the middle of a pass of this loop.
func (h *handler) atWork(s loop.State) bool {
	switch h.event.Kind {
	case host.Tool:
		return true
	case host.Interrupt, host.Closed, host.Compacted:
		if !s.Found.Fresh || h.owns(s) {
			return s.Found.Fresh
		}
		began := host.Began(h.event)
		return !began.IsZero() && s.Found.Written.After(began)
	}
	return false
}

// concerned reports whether the event's session owns a loop, or was seen at work on one that has no owner yet.
func (h *handler) concerned(s loop.State) bool {
	return h.owns(s) || s.Owner.Nobody() && s.Owner.Engaged && s.Owner.Witness == h.event.Session
}

// takeUp makes a loop that was only a file one of ours.
func takeUp(store *state.Store, s *loop.State) error {
	if !s.Found.Fresh {
		return nil
	}
	s.Adopt(time.Now())
	if s.Limit.Max > 0 && s.Pass >= s.Limit.Max {
		// Other tools count a pass when it begins, so the one under way is the last.
		s.Pass--
	}
	if s.Terms.Queue != nil {
		return engine.CreateProgressFile(store.Root)
	}
	return nil
}
