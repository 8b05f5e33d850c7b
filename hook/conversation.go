package hook

import (
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// conversation follows what happens between stops, so that an interrupted loop pauses and does not
// take over whatever the user says next.
func (h *handler) conversation() (answer host.Answer, err error) {
	switch s := h.Recorded; {
	case !h.OnRecord():
		if h.event.Kind == host.Opened && h.Role == loop.Invited {
			answer.Notice = h.Offer(h.Loop, h.host.Traits().Name)
		}
	case h.event.Kind == host.Continuing:
		// What the user typed meanwhile came first, and may have stopped the loop or taken it further.
		if h.Mine() && (!s.Status.Active() || h.event.Pass != s.Pass+1) {
			pass := strconv.Itoa(h.event.Pass)
			answer.Notice = "ralph-loop: the prompt of pass " + pass + " is out of date, and is not sent."
			answer.Halt = true
		}
	case h.event.Command != "":
		// The command gives the answer. It should find a loop that was interrupted paused, not running.
		if s.Status == loop.Running && s.Owner.Engaged && h.Mine() && h.event.Turn != "" {
			_, err = h.whileRunning(s)
		}
	case !s.Status.Active():
		answer.Notice, err = h.afterStopping(s)
	case h.WorksOn(s):
		answer, err = h.whileRunning(s)
	}
	if judge.Overtaken(err) {
		return host.Answer{}, nil
	}
	return answer, err
}

func (h *handler) whileRunning(s loop.State) (host.Answer, error) {
	// Nothing tells us when the turn was cut short, so the time since the last record does not count.
	foundLate := func(change *state.Change) {
		change.Clock = s.Clock
		change.Spoken = h.event.Kind == host.Prompt
	}
	// A host may not show what we answer to these events, so the next one that it does show says it again.
	unheard := func(change *state.Change) {
		change.Unannounced = true
		change.Owner.Gone = h.event.Kind == host.Closed
	}
	switch h.event.Kind {
	case host.Interrupt:
		cause := loop.Interrupted
		if h.event.Cause == host.RateLimited {
			cause = loop.RateLimited
		}
		return h.end(s, cause, "the turn was cut short by "+h.event.Cause, unheard)
	case host.Closed:
		return h.end(s, loop.Interrupted, "it was interrupted by "+h.event.Cause, unheard)
	case host.Compacted:
		prompt, err := assignment.Prompt(h.Store, s, h.host.Traits().FirstRoom)
		return host.Answer{Context: prompt}, err
	case host.Opened:
		if s.Owner.Engaged {
			return h.end(s, loop.Interrupted, "its conversation was closed in the middle of a pass", foundLate)
		}
	case host.Prompt:
		if !s.Owner.Engaged {
			return host.Answer{}, h.followTurn(s)
		}
		if h.event.Turn == "" || h.event.Turn != s.Owner.Turn {
			return h.end(s, loop.Interrupted, "it was interrupted", foundLate)
		}
	case host.Wake:
		return host.Answer{}, h.followTurn(s)
	}
	return host.Answer{}, nil
}

// followTurn records a new turn that is the loop's own.
func (h *handler) followTurn(s loop.State) error {
	_, err := h.Store.Update(func(change *state.Change) error {
		if change.ID != s.ID || !h.WorksOn(change.State) {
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
func (h *handler) afterStopping(s loop.State) (string, error) {
	mine := h.Mine() || s.Owner.Session == ""
	switch kind := h.event.Kind; {
	case kind == host.Opened && !h.Mine() && s.Owner.Gone:
		return h.Offer(s, h.host.Traits().Name), nil
	case kind == host.Opened && h.Mine() && s.Status == loop.Paused && !s.Unannounced:
		return engine.EndMessage(s), nil
	case kind == host.Opened && h.Mine():
		return h.Announce(s, false)
	case kind == host.Wake && mine && !s.Spoken:
		return "", h.followTurn(s)
	case kind == host.Prompt && mine && (!s.Spoken || s.Unannounced):
		notice, err := h.Announce(s, false)
		if notice == "" && h.Mine() && s.AwaitsAnswer() {
			notice = engine.RepliedNotice(s)
		}
		if err == nil {
			_, err = h.Store.Update(func(change *state.Change) error {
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
