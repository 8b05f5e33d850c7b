package hook

import (
	"os"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/deny"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// signOfLife is how often a tool call is recorded, so that a long pass is not taken for a dead one.
const signOfLife = 10 * time.Minute

// tool refuses a call that the loop denies, and every call once a budget is spent: one pass can last hours.
func (h *handler) tool() host.Answer {
	s := h.Recorded
	if !h.OnRecord() || !s.Status.Active() {
		return host.Answer{}
	}
	if !h.WorksOn(s) {
		// Until a loop has an owner, any session may be the one that works on it.
		if h.Role == loop.Claimant && !h.Loop.OnlyInFile() {
			return h.refuseIfDenied(s)
		}
		return host.Answer{}
	}
	if answer := h.refuseIfDenied(s); answer.Deny != "" {
		return answer
	}
	if !s.Terms.Budget.Metered() && time.Since(s.Clock.Updated) < signOfLife {
		s.Tick(time.Now())
		return host.Answer{Deny: s.Allowance().ToolRefusal()}
	}
	var refusal string
	// If the count cannot be stored, the stop that follows reports it.
	_, _ = h.Store.Update(func(change *state.Change) error {
		if change.ID != s.ID || !change.Status.Active() {
			return state.Unchanged
		}
		change.Tick(time.Now())
		_ = h.meter(&change.State)
		if change.Owner.Via == "" {
			change.Owner.Via = h.via
		}
		if h.via != change.Owner.Via {
			// The other registration counts this call, and refuses it if need be.
			return state.Unchanged
		}
		refusal = change.Allowance().ToolRefusal()
		if refusal == "" {
			change.Meter.Admitted++
		}
		return nil
	})
	return host.Answer{Deny: refusal}
}

// underRunner is the hook inside an agent that `ralph-loop run` started. The runner counts the passes
// and the budget, so only the denied calls are left to us.
func (h *handler) underRunner() host.Answer {
	if h.event.Kind != host.Tool || h.event.Shell == "" {
		return host.Answer{}
	}
	if list := os.Getenv(host.AskedVariable); list != "" {
		return h.answerRunner(list)
	}
	// The user's own installation is all that enforces --deny for this agent.
	s, err := h.Store.Peek()
	if err != nil || !s.Status.Active() {
		return host.Answer{}
	}
	return h.refuseIfDenied(s)
}

// answerRunner decides by the runner's patterns, and notes on its list that the hook was asked.
func (h *handler) answerRunner(list string) host.Answer {
	var patterns []string
	for _, pattern := range gjson.Parse(os.Getenv(host.DenyVariable)).Array() {
		patterns = append(patterns, pattern.Str)
	}
	answer, asked := h.refusal(patterns), host.Asked{Via: h.via}
	if answer.Deny != "" {
		asked.Refused = h.event.Shell
	}
	// The runner notices a call that is missing from the list.
	_ = asked.AppendTo(list)
	return answer
}

func (h *handler) refuseIfDenied(s loop.State) host.Answer {
	answer := h.refusal(s.Terms.Deny)
	if answer.Deny == "" {
		return answer
	}
	// The call is refused whether or not the note of it can be stored.
	_, _ = h.Store.Update(func(change *state.Change) error {
		if change.ID != s.ID || !change.NoteDenied(text.Visible(h.event.Shell)) {
			return state.Unchanged
		}
		return nil
	})
	return answer
}

// refusal is empty unless one of the patterns denies the call.
func (h *handler) refusal(patterns []string) host.Answer {
	if len(patterns) == 0 {
		return host.Answer{}
	}
	pattern, denied := deny.Match(patterns, h.event.Shell)
	if !denied {
		return host.Answer{}
	}
	reason := "ralph-loop: `" + pattern + "` is denied while the loop runs, so that it cannot happen " +
		"again and again. Do not work around this: it is listed for the user to run once."
	if len(shell.Read(h.event.Shell).Unparsed) > 0 {
		reason += " The line does not parse as bash, so having those words was enough. " +
			"If it runs no such command, write it more simply."
	}
	return host.Answer{Deny: reason}
}
