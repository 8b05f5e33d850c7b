package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/config"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// ErrDuplicate means that this very event has been handled already, through another registration of the hook.
var ErrDuplicate = errors.New("this event has been handled")

// Started is a loop that has just started or resumed.
type Started struct {
	Store *state.Store
	State loop.State
	// Notice shows the user the loop's terms, and Prompt is for the agent.
	Notice, Prompt string
}

// Begin starts a loop or resumes one, as the request asks.
func Begin(ctx context.Context, c Caller, request config.Request) (Started, error) {
	begin := Start
	if request.Resume {
		begin = Resume
	}
	started, err := begin(ctx, c, request)
	if s := started.State; err == nil {
		started.Store.KeepMessages(s.ID, state.Messages{Pass: s.Pass + 1, Prompt: started.Prompt})
	}
	return started, err
}

// Start begins a loop, and archives the one before.
func Start(ctx context.Context, c Caller, request config.Request) (Started, error) {
	if request.Replace {
		if err := c.UserOnly("--replace"); err != nil {
			return Started{}, err
		}
	}
	store := c.StoreToStart()
	// Refuse early, before a baseline that may take minutes.
	before, readErr := store.Read()
	if readErr != nil && (!request.Replace || !errors.Is(readErr, state.ErrUnreadable)) {
		return Started{}, readErr
	}
	if err := c.mayReplace(before, request.Replace); err != nil {
		return Started{}, err
	}
	d := draft{Caller: c, store: store}
	if err := d.build(ctx, request); err != nil {
		return Started{}, request.Entries.Explain(err)
	}
	if readErr != nil {
		kept, err := store.SetAside("unreadable-" + d.loop.ID + ".json")
		if err != nil {
			return Started{}, readErr
		}
		d.note("the state file could not be read, and is kept as " + kept)
	}

	started := Started{Store: store}
	var replaced loop.State
	var err error
	started.State, err = store.Update(func(change *state.Change) error {
		replaced = store.Vet(change.State, time.Time{})
		if err := c.mayReplace(replaced, request.Replace); err != nil {
			return err
		}
		now := time.Now().UTC()
		change.State = d.loop
		change.Clock = loop.Clock{Started: now, Updated: now}
		c.becomeOwner(&change.State, now)
		change.Oust(replaced)
		started.Prompt, err = assignment.Prompt(store, change.State, c.promptRoom())
		return err
	})
	if err != nil {
		return Started{}, err
	}
	if replaced.Archivable() {
		d.note("the " + replaced.Status.Label() + " loop before this one is archived: " +
			"`ralph-loop report " + replaced.ID + "`")
	}
	if replaced.EndActionsDue() || !replaced.OnlyInFile() && replaced.Status.GivesWayTo(loop.Cancelled) {
		EndGone(store, replaced, Replaced)
	}
	started.Notice = c.describe("started", store, started.State, d.notes, request.Origins...)
	return started, nil
}

func (c Caller) mayReplace(s loop.State, replace bool) error {
	otherSession := c.from != "" && s.Owner.Session != "" && c.from != s.Owner.Session
	stoppedShort := !s.OnlyInFile() && s.Status != loop.None && s.Status != loop.Complete && !s.Status.Active()
	switch {
	case s.Status.Active() && s.Owner.Repeats(c.Owner):
		return ErrDuplicate
	case c.running(s) && !replace:
		cause := fmt.Errorf("a loop is already running here: %s has owned it since %s, and it is on pass %s",
			ownerName(s.Owner), s.Clock.Started.Local().Format("2006-01-02 15:04"), s.Allowance().PassLabel())
		return text.Hint(cause, "Add --replace to start over, or end it with "+
			hosts.TypedForm(c.Owner.Host, host.CancelCommand)+"; "+hosts.ResumeCommand(s)+
			" carries it on after an interruption")
	case c.Agent && stoppedShort && !s.Spoken && !otherSession:
		return text.Error("the last loop has just stopped as "+s.Status.Label()+
			", and no new one starts until the user has spoken", "End your turn, and tell the user why")
	}
	return nil
}

func ownerName(owner loop.Owner) string {
	switch {
	case owner.Runner:
		return "`ralph-loop run`"
	case owner.Session == "":
		return "the next session to stop here"
	}
	if named, ok := hosts.Named(owner.Host); ok {
		return named.Traits().Title + " session " + owner.Session
	}
	return "session " + owner.Session
}
