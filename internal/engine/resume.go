package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/config"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Resume carries a loop on with the same count, as the caller's. It also adopts a loop that came with
// the repository, lost its pins, or belongs to the official plugin.
func Resume(ctx context.Context, c Caller, request config.Request) (Started, error) {
	if err := c.UserOnly("resume"); err != nil {
		return Started{}, err
	}
	store := c.Store()
	seen, err := store.ReadEvenIfDeleted()
	if err != nil {
		return Started{}, err
	}
	s, imported, err := c.resumable(store, seen)
	if err != nil {
		return Started{}, err
	}
	trial, err := c.restarted(s, request, time.Now())
	if err = cmp.Or(refuseIfFollowed(store, s), err); err != nil {
		return Started{}, err
	}
	if err := store.Prepare(); err != nil {
		return Started{}, err
	}
	pauseProblem := c.reportUnseenPause(store, seen)
	if s.Branch, err = c.returnToBranch(ctx, store, s); err != nil {
		return Started{}, err
	}
	var pause *afterPause
	var notes []string
	c.addTerminalPath(&s)
	followMovedShell(&s)
	if trial.Terms.HasEvidence() && (!c.running(s) || c.Owner.Session != "") {
		if pause, err = measureAfterPause(ctx, store, s, trial); err != nil {
			return Started{}, err
		}
	}

	started := Started{Store: store}
	started.State, err = store.Update(func(change *state.Change) error {
		fresh := store.Vet(change.State, time.Time{})
		if fresh.Status.Active() && fresh.Owner.Repeats(c.Owner) {
			return ErrDuplicate
		}
		if fresh.ID != seen.ID || fresh.Status != seen.Status {
			return text.Error("the loop changed meanwhile", "See `ralph-loop status`, then try again")
		}
		if fresh.ID != s.ID {
			fresh = s
		}
		if change.State, err = c.restarted(fresh, request, time.Now()); err != nil {
			return err
		}
		change.Oust(seen)
		change.Branch = s.Branch
		if pause != nil {
			if notes, err = acceptFiles(store, &change.State, *pause); err != nil {
				return err
			}
		}
		if err := reopenQueue(store, &change.State); err != nil {
			return err
		}
		started.Prompt, err = assignment.Prompt(store, change.State, c.promptRoom())
		if c.Owner.Engaged {
			// A runner words its own prompts, and a terminal sends none.
			change.Talk.Deliver()
		}
		return err
	})
	if err != nil {
		return Started{}, err
	}
	notes = slices.Concat(notes, []string{pauseProblem}, worktree.EditedInCheckout(store, s))
	if lost := s.Talk.Withheld; lost > 0 {
		notes = append(notes, loop.Count(lost, "message")+" of yours went with the pins; use `ralph-loop tell` again")
	}
	if imported {
		notes = append(notes, retireOfficial(store.Root))
	}
	if c.running(seen) && seen.Owner.Session != "" && seen.Owner.Session != started.State.Owner.Session {
		notes = append(notes, "the loop is taken over from "+ownerName(seen.Owner))
	}
	started.Notice = c.describe("resumed", store, started.State, notes)
	return started, nil
}

// reportUnseenPause runs --on-pause for a pause that nothing of ours was there to see, such as a runner's death.
func (c Caller) reportUnseenPause(store *state.Store, s loop.State) (problem string) {
	if s.IsFinished() {
		return ""
	}
	if s.Status.Active() && !c.running(s) {
		s = s.StoppedUnseen(loop.Paused, loop.Interrupted, "its runner was killed")
	}
	return runPauseAction(store, s)
}

// resumable picks the loop that a resume means, and says whether it is the official plugin's.
func (c Caller) resumable(store *state.Store, s loop.State) (chosen loop.State, imported bool, err error) {
	if next := s.ToResume(); next.ID != s.ID {
		return next, false, nil
	}
	// A file that was left behind must not take the place of the user's own loop.
	info, statErr := os.Stat(filepath.Join(store.Root, state.OfficialName))
	newer := statErr == nil && info.ModTime().After(s.Clock.Updated)
	if s.Status == loop.None || s.Status == loop.Complete || newer && !s.Status.Active() && s.Status != loop.Paused {
		if official, err := store.Official(time.Now()); err != nil {
			return s, false, err
		} else if official != nil {
			return *official, true, nil
		}
	}
	start := hosts.TypedForm(c.Owner.Host, host.LoopCommand) + ` "task"`
	switch {
	case s.Status == loop.None || s.Terms.Task+s.Terms.TaskFile == "":
		err = text.Error("there is no loop to resume here", "Start one with "+start)
	case s.Cloned() && s.Terms.TaskFile != "" && !filepath.IsLocal(s.Terms.TaskFile):
		err = text.Error("the loop came with the repository, and its task file is outside it: "+s.Terms.TaskFile,
			"Start a new loop instead")
	}
	return s, false, err
}

// NothingToResume is the error for a complete loop that is given no new work, or nil.
func NothingToResume(s loop.State, request config.Request) error {
	if s.Status != loop.Complete || request.Answer != "" {
		return nil
	}
	return text.Error("the loop is complete, so there is nothing to resume",
		"Give it more to do with "+hosts.ResumeCommand(s)+` "more work", or start a new one`)
}

// restarted returns the loop as it would run again, or the reason why it cannot.
func (c Caller) restarted(s loop.State, request config.Request, now time.Time) (loop.State, error) {
	if c.running(s) && s.Owner.Runner && c.Owner.Session != "" {
		return s, text.Error("`ralph-loop run` is driving this loop", "Run `ralph-loop pause` first, to move it here")
	}
	if err := NothingToResume(s, request); err != nil {
		return s, err
	}
	inTerminal := c.Owner.Session == "" && !c.Owner.Runner
	if inTerminal && s.Branch.Worktree && !s.Status.Active() {
		return s, text.Error("this loop has a worktree of its own, where no session would take it up",
			"Use `ralph-loop run --resume"+s.Words().LoopFlag+"`, which takes the same answer and limits")
	}
	s.Talk.Withheld = 0
	if request.Answer != "" {
		if _, err := addWords(&s, request.Answer, ""); err != nil {
			return s, err
		}
	}
	s.CloseQuestions()
	if s.Status.Active() && !inTerminal {
		// Its owner was interrupted at some time after the last record.
		s.Stop(loop.Paused, loop.Interrupted, "", s.Clock.Updated)
	}
	wasRunning := s.Status.Active()
	s.Restart(now)
	applyLimits(&s, request)
	if reason, flag := s.Allowance().Spent(); reason != "" {
		return s, text.Error(reason, "Resume with "+flag+" and a higher value")
	}
	s.Repin()
	if c.Owner.Runner && !s.Owner.Runner && len(s.Terms.Deny) == 0 {
		// From here on nobody is watching.
		s.Terms.Deny = []string{"external"}
	}
	c.addTerminalPath(&s)
	followMovedShell(&s)
	s.Adopt(now)
	switch {
	case inTerminal && wasRunning:
		// Only its limits change.
	case !inTerminal, s.Owner.Runner, s.Cloned():
		c.becomeOwner(&s, now)
	default:
		// It goes on in its own conversation, from the user's next message there.
		c.Owner = loop.Owner{Session: s.Owner.Session, Host: s.Owner.Host}
		if s.Owner.Gone {
			c.Owner.Session = ""
		}
		c.becomeOwner(&s, now)
	}
	return s, Measurable(s.Terms.Budget, c.Traits)
}

func applyLimits(s *loop.State, request config.Request) {
	if limit := request.MaxIterations; limit != nil {
		s.Limit = loop.Limit{Max: *limit, First: *limit, Hard: true}
	}
	s.ChangeTerms(func(terms loop.Terms) loop.Terms { return request.Flags.Over(config.Request{Terms: terms}).Terms })
}

func reopenQueue(store *state.Store, s *loop.State) error {
	loaded, _ := assignment.Queue(store, *s)
	if loaded == nil {
		// The prompt asks the agent to repair a queue that cannot be read.
		return nil
	}
	if s.Work.Items == nil {
		s.Work.Begin(*loaded, false)
	}
	return assignment.Mark(store, *s, s.Work.Reopen(loaded))
}

// retireOfficial renames the imported file, so that the two plugins never drive the same loop.
func retireOfficial(root string) string {
	path := filepath.Join(root, state.OfficialName)
	if err := os.Rename(path, path+".imported"); err != nil {
		return "imported from " + state.OfficialName + "; delete that file, or the official plugin runs its loop too"
	}
	return "imported from " + state.OfficialName + ", which is now " + filepath.Base(path) + ".imported"
}
