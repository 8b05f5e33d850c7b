package hook

import (
	"ralph-loop/internal/engine"
	"ralph-loop/internal/reply"
	"ralph-loop/state"
)

// uncheckedPromise speaks up when a blocked agent, answered outside the loop, declares the promise.
// The user could take that for a completion.
func (h *handler) uncheckedPromise() string {
	s := h.Loop
	if !h.Mine() || !s.Spoken || !s.AwaitsAnswer() {
		return ""
	}
	message := h.host.Inspect(h.event, s.Owner.Position).Message
	// Two registrations may bring the same stop.
	if !reply.Read(message, s.Terms).Promised || !h.Store.Once("unchecked "+s.ID+state.Hash(h.event.Payload)) {
		return ""
	}
	return engine.UncheckedNotice(s)
}
