package engine

import (
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// Offer tells a session, once, of a paused loop that it could resume.
func (n *Nearest) Offer(s loop.State, hostName string) string {
	if s.Status != loop.Paused || n.Store.Told(n.asker.Session) {
		return ""
	}
	n.Store.Tell(n.asker.Session)
	// A loop that waited too long for a session paused with nobody there.
	runPauseAction(n.Store, s)
	return "ralph-loop: a loop is paused here, after " + loop.Count(s.Pass, "pass") + ": " + s.Reason + ".\n" +
		"Task: " + text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 200) + "\n" +
		"Next: " + hosts.TypedForm(hostName, host.LoopCommand) + " --resume adopts it in this session."
}

// Announce tells a session, once, that its loop has stopped or gone elsewhere without its hearing of it.
func (n *Nearest) Announce(s loop.State, atStop bool) (string, error) {
	session := n.asker.Session
	lostIt := s.Ousted != "" && s.Ousted == session && !s.Owner.Is(session)
	if lostIt && n.Store.Once("ousted "+s.ID+s.Ousted+s.Owner.Session) {
		return "ralph-loop: this session no longer runs a loop, because it was replaced or resumed elsewhere.\n" +
			"Next: `ralph-loop status` shows the loop that is here now.", nil
	}
	if !s.Unannounced && s.EndActionsDue() {
		// Its file was deleted in a pause, of which the session has been told.
		runEndActions(n.Store, s)
	}
	if !s.Unannounced || !s.Owner.Is(session) && s.Owner.Session != "" {
		if !atStop {
			return "", nil
		}
		return n.explainRewrite(s), nil
	}
	due := false
	s, message, err := End(n.Store, Ending{Prepare: func(change *state.Change) error {
		due = change.Unannounced
		if !due {
			return state.Unchanged
		}
		change.Unannounced = false
		if atStop {
			change.Owner.Turn = n.asker.Turn
		}
		return nil
	}})
	if !due {
		return "", err
	}
	if atStop && err == nil {
		timeline.HandOver(n.Store, s)
	}
	return message, err
}

// explainRewrite says, once, why a loop that was written over another has not started.
func (n *Nearest) explainRewrite(s loop.State) string {
	next, key := s.Queued(), "rewrite "+n.asker.Session
	if next == nil || s.Status.Active() && s.Owner.Is(next.Owner.Session) || n.Store.Told(key) {
		return ""
	}
	n.Store.Tell(key)
	if s.Status.Active() {
		return "ralph-loop: the state file was rewritten, but another session's loop is still running here, " +
			"and keeps its terms.\nNext: `ralph-loop status` shows it, and `ralph-loop cancel` ends it."
	}
	return "ralph-loop: the state file was written again after the loop stopped. No new loop starts until you have " +
		"spoken.\nNext: say anything to let it start, or run `ralph-loop cancel`."
}
