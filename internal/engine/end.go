package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/history"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Ending is a reason to pause or end a loop between two judgements.
type Ending struct {
	// Status is empty if the loop has stopped already, and that is only to be recorded.
	Status loop.Status
	Cause  loop.Cause
	Reason string
	// Prepare and Adjust run under the lock, before and after the stop. An error from Prepare leaves the loop as it is.
	Prepare func(*state.Change) error
	Adjust  func(*state.Change)
}

// Replaced is the ending of a loop whose place another has taken.
var Replaced = Ending{Status: loop.Cancelled, Cause: loop.Replaced, Reason: loop.ReplacedReason}

// End is the one way to stop a loop, but for the judgement of a pass. It works on a full disk or with a stuck
// lock too, runs the end actions if nobody has, and returns the loop with the message for the user.
func End(store *state.Store, e Ending) (s loop.State, message string, err error) {
	actionsDue := false
	s, err = store.Halt(func(change *state.Change) error {
		actionsDue = change.EndActionsDue()
		if err := e.Prepare(change); err != nil || !change.Status.GivesWayTo(e.Status) {
			return err
		}
		actionsDue = true
		change.Stop(e.Status, e.Cause, e.Reason, time.Now())
		if e.Adjust != nil {
			e.Adjust(change)
		}
		return nil
	})
	switch {
	case err != nil:
		return s, "", err
	case actionsDue:
		return s, runEndActions(store, s), nil
	}
	return s, EndMessage(s) + history.BranchSummary(store, s), nil
}

// EndGone is End for a loop that can no longer be recorded: another has taken its place, or the store has failed.
func EndGone(store *state.Store, s loop.State, e Ending) (loop.State, string) {
	if s.Status.GivesWayTo(e.Status) {
		s.Stop(e.Status, e.Cause, e.Reason, time.Now())
	}
	return s, runEndActions(store, s)
}

// runEndActions runs --on-end or --on-pause, and --notify, once for each stop, and returns the message for the user.
func runEndActions(store *state.Store, s loop.State, notices ...loop.Notice) string {
	ended := s.Status != loop.Paused
	first := (s.Terms.OnEnd != "" || s.Terms.Notify) && store.Once(fmt.Sprint("stopped ", s.ID, s.Resumes, ended))
	if ended && s.Progress.Original.Name != "" {
		judge.RemoveCopy(store, s)
	}
	if first && ended {
		notices = slices.Concat(notices, loop.Problems(runUserCommand(store, s, "--on-end", s.Terms.OnEnd)))
	}
	notices = slices.Concat(notices, loop.Problems(runPauseAction(store, s)))
	if s.Cause == loop.FileDeleted && s.Progress.Last.Name != "" {
		if repo, err := work.Open(store.Root); err == nil && repo.Stashes() > s.Progress.Last.Stashes {
			notices = append(notices, loop.Notice{Kind: loop.Stashed})
		}
	}
	if first && s.Terms.Notify {
		notify(s.Status.Label() + ": " + s.Reason)
	}
	return report.Ending(s, hosts.ResumeCommand(s), notices...) + history.BranchSummary(store, s)
}

// runPauseAction runs --on-pause if the loop is paused and nobody has run it yet, and returns what went wrong.
func runPauseAction(store *state.Store, s loop.State) (problem string) {
	due := s.Status == loop.Paused && s.Terms.OnPause != "" && !s.OnlyInFile()
	if !due || !store.Once(fmt.Sprint("paused ", s.ID, " ", s.Resumes)) {
		return ""
	}
	return runUserCommand(store, s, "--on-pause", s.Terms.OnPause)
}

// EndMessage tells the user that a loop has paused or ended.
func EndMessage(s loop.State) string { return report.Ending(s, hosts.ResumeCommand(s)) }

// Cancel ends the caller's loop, whoever owns it, and returns the message. With no loop to end, it says so.
func Cancel(c Caller) (string, error) { return c.requestStop(loop.Cancelled) }

// Pause is Cancel for a loop that is meant to go on later.
func Pause(c Caller) (string, error) { return c.requestStop(loop.Paused) }

func (c Caller) requestStop(status loop.Status) (string, error) {
	reason, inSession := "you asked for it", c.Owner.Session != "" && !c.Agent
	if c.Agent {
		reason = "the request came from the agent's shell"
	} else if !inSession {
		reason = "you asked for it in a terminal"
	}
	var wasActive bool
	s, message, err := End(c.Store(), Ending{
		Status: status, Cause: loop.Requested, Reason: reason,
		Prepare: func(change *state.Change) error {
			if next := change.Queued(); next != nil && !change.Status.Active() {
				change.State = *next
			}
			wasActive = change.Status.Active()
			if !change.Status.GivesWayTo(status) {
				return state.Unchanged
			}
			change.Adopt(time.Now())
			return nil
		},
		Adjust: func(change *state.Change) {
			heardThere := inSession && c.Owner.Session == change.Owner.Session
			change.Unannounced = wasActive && !change.Owner.Runner && !heardThere
		},
	})
	if err == nil && wasActive && !s.Unannounced && !s.Owner.Runner {
		// It was typed in the loop's own conversation, so the agent is not at work.
		timeline.HandOver(c.Store(), s)
	}
	command := "cancel"
	if status == loop.Paused {
		command = "pause"
	}
	var others string
	if !wasActive {
		others = history.RunningInWorktrees(c.Store(), command)
	}
	switch {
	case err != nil || s.Status == status:
		return text.Printable(strings.TrimSpace(message + "\n" + others)), err
	case others != "" && status == loop.Paused:
		return "", text.Error("nothing in this checkout was paused", others)
	case others != "":
		return text.Printable("ralph-loop: nothing in this checkout was cancelled.\n" + others), nil
	case status == loop.Paused:
		return "", text.Error("no loop is running here, so there is nothing to pause", "See `ralph-loop status`")
	case s.Status == loop.None:
		return "ralph-loop: no loop is running here.", nil
	}
	return "ralph-loop: no loop is running here; the last one ended as " + s.Status.Label() + ".", nil
}
