package engine

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/history"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Tell adds the user's words to the caller's loop, for its next pass, and returns what to say to the user.
// item names the one that they are about, or is empty.
func Tell(c Caller, words, item string) (string, error) {
	if err := c.UserOnly("tell"); err != nil {
		return "", err
	}
	store, actionsDue, added := c.Store(), false, ""
	s, err := store.Update(func(change *state.Change) (err error) {
		s := store.Vet(change.ToResume(), time.Time{})
		if err := cmp.Or(mayTell(s), refuseIfFollowed(store, s)); err != nil {
			return err
		}
		actionsDue = s.EndActionsDue()
		if added, err = addWords(&s, words, item); err != nil {
			return err
		}
		wasOnlyAFile := s.AdoptInMidPass(time.Now())
		change.State = s
		if wasOnlyAFile && s.Terms.Queue != nil {
			return assignment.CreateProgressFile(store.Root)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if actionsDue {
		// This was the first record of a stop that nobody saw.
		runEndActions(store, s)
	}
	// A loop that needs no pin goes on when none can be written.
	if now, err := store.Peek(); err == nil && len(now.Talk.Messages) < len(s.Talk.Messages) {
		return "", text.Error("your words cannot be kept outside the project, so the loop has not been told",
			"Set HOME or XDG_STATE_HOME to a folder that can be written")
	}
	return text.Printable(toldNotice(s, added)), nil
}

func mayTell(s loop.State) error {
	switch {
	case s.Status == loop.None || s.Forgotten():
		return text.Error("there is no loop here to tell", "`ralph-loop list` shows yours, and --loop ID picks one")
	case s.OnlyInFile() && !s.Status.Active():
		// Only a resume, which shows the terms, may put such a loop on record.
		return text.Error("this loop is stopped, and only its state file knows it",
			"Give your words with the resume: "+answerCommand(s))
	}
	return nil
}

func toldNotice(s loop.State, added string) string {
	if added != "" && s.Status.Active() {
		return "ralph-loop: that item is done, so this is the new item " + added + ", which comes after the others."
	} else if added != "" {
		return "ralph-loop: the loop is open again, with this as the item " + added + ".\n" +
			"Next: " + hosts.ResumeCommand(s) + " does it."
	}
	if !s.Status.Active() {
		return "ralph-loop: the loop is stopped as " + s.Status.Label() + ", so this is kept for its next pass.\n" +
			"Next: " + hosts.ResumeCommand(s) + " carries on."
	}
	notice := "ralph-loop: the agent gets this with its next pass, and each one after it."
	if _, flag := s.Allowance().Spent(); flag != "" || s.Pass+1 == s.Limit.Max {
		notice += "\nWarning: the pass under way is the last. `ralph-loop resume` with a higher limit gives it another."
	}
	for _, question := range s.Questions() {
		notice += "\nStill open, for " + s.Words().Command(`tell --item ID "your answer"`) + ": " + question
	}
	return notice
}

// addWords makes a message of the user's words or, if they are new work, an item, whose id it returns.
func addWords(s *loop.State, words, item string) (added string, err error) {
	var about loop.Entry
	if item != "" {
		if about, err = history.ItemNamed(s.Work.BoardOr(nil), item, "Leave --item out"); err != nil {
			return "", err
		}
	}
	words = strings.TrimSpace(text.Printable(words))
	switch {
	case words == "":
		err = text.Error("the message has no text", "Put what the agent should know in quotes")
	case len(words) > loop.LongestMessage:
		err = text.Error("the message is longer than "+strconv.Itoa(loop.LongestMessage)+" bytes",
			"Put it in a file, and tell the agent to read that")
	case s.IsFinished() || about.Standing == loop.Done:
		added = s.FollowUp(strings.TrimPrefix(about.ID+": ", ": ")+words, time.Now())
	case !s.Tell(words, about.Key, time.Now()):
		err = text.Error("this loop's messages would pass "+strconv.Itoa(loop.MessagesRoom)+
			" bytes, and every prompt has them all", "Shorten it, or start a new loop with them in its task")
	}
	return added, err
}

// Delivered records that an agent is being started with the messages that s has.
func Delivered(store *state.Store, s loop.State) error {
	if len(s.Talk.Undelivered()) == 0 {
		return nil
	}
	_, err := store.Update(func(change *state.Change) error {
		if change.ID != s.ID || !change.Status.Active() {
			return judge.ErrOvertaken
		}
		change.Talk.Delivered = len(s.Talk.Messages)
		return nil
	})
	return err
}

func answerCommand(s loop.State) string { return hosts.ResumeCommand(s) + ` "your answer"` }

// RepliedNotice is for a user who answers a blocked agent in its conversation, outside the loop.
func RepliedNotice(s loop.State) string {
	return "ralph-loop: the loop is stopped, and a reply does not restart it, so nothing checks this turn.\n" +
		"Next: " + answerCommand(s) + " carries on with the loop."
}

// UncheckedNotice is for a promise that the agent declares after such a reply.
func UncheckedNotice(s loop.State) string {
	return "ralph-loop: the agent declared " + s.Terms.Promise + ", but the loop is stopped, so nothing checked it.\n" +
		"Next: " + hosts.ResumeCommand(s) + " carries on, and has the claim judged."
}
