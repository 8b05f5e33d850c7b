package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/hook/host"
	"ralph-loop/internal/check"
	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/options"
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

// Start begins a loop, and archives the one before.
func Start(ctx context.Context, c Caller, request options.Request) (Started, error) {
	if request.Replace {
		if err := c.userOnly("--replace"); err != nil {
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
	s, notes, err := c.prepare(ctx, store, request)
	if err != nil {
		return Started{}, err
	}
	if readErr != nil {
		kept, err := store.SetAside("unreadable-" + s.ID + ".json")
		if err != nil {
			return Started{}, readErr
		}
		notes = append(notes, "the state file could not be read, and is kept as "+kept)
	}

	started := Started{Store: store}
	var replaced loop.State
	started.State, err = store.Update(func(change *state.Change) error {
		replaced = store.Vet(change.State, time.Time{})
		if err := c.mayReplace(replaced, request.Replace); err != nil {
			return err
		}
		now := time.Now().UTC()
		change.State, change.Clock = s, loop.Clock{Started: now, Updated: now}
		c.take(&change.State, now)
		change.Oust(replaced)
		started.Prompt, err = Prompt(store, change.State, c.room())
		return err
	})
	if err != nil {
		return Started{}, err
	}
	if replaced.Archivable() {
		notes = append(notes, "the "+string(replaced.Status)+" loop before this one is archived: `ralph-loop report "+replaced.ID+"`")
	}
	if replaced.EndActionsDue() || !replaced.OnlyInFile() && replaced.Status.GivesWayTo(loop.Cancelled) {
		EndGone(store, replaced, loop.Cancelled, loop.Replaced)
	}
	started.Notice = c.describe("started", store, started.State, notes)
	return started, nil
}

// take makes the caller the loop's owner. What their conversation used before now is not the loop's.
func (c Caller) take(s *loop.State, now time.Time) {
	s.Owner, s.Meter.Cursor, s.Meter.From = c.Owner, c.Cursor, now
}

// lendPath has the loop's commands find the tools that the user's terminal does, in a host too.
func (c Caller) lendPath(s *loop.State) {
	if len(s.Allowed) > 0 {
		s.Path = joinPaths(c.path, s.Path)
	}
}

// running reports whether someone is driving a loop. A runner that asks has the lock, so any other is dead.
func (c Caller) running(s loop.State) bool {
	return s.Status.Active() && (!s.Owner.Runner || !c.Owner.Runner)
}

func (c Caller) mayReplace(s loop.State, replace bool) error {
	otherSession := c.from != "" && s.Owner.Session != "" && c.from != s.Owner.Session
	switch {
	case s.Status.Active() && s.Owner.Repeats(c.Owner):
		return ErrDuplicate
	case c.running(s) && !replace:
		return fmt.Errorf("a loop is already running here: %s has owned it since %s, and it is on pass %s\n"+
			"Add --replace to start over, or end it with %s; %s carries it on after an interruption",
			ownerName(s.Owner), s.Clock.Started.Local().Format("2006-01-02 15:04"), s.PassLabel(),
			TypedForm(c.Owner.Host, host.CancelCommand), ResumeCommand(s))
	case c.Agent && !s.Spoken && !otherSession && !s.OnlyInFile() && s.Status != loop.None && s.Status != loop.Complete && !s.Status.Active():
		return errors.New("the last loop has just stopped (" + string(s.Status) + "), and no new one starts until the user has spoken\n" +
			"End your turn, and tell the user why")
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
	if named, ok := host.Named(owner.Host); ok {
		return named.Traits().Title + " session " + owner.Session
	}
	return "session " + owner.Session
}

// prepare builds a loop and takes its baseline. It also returns what the user should know about it.
func (c Caller) prepare(ctx context.Context, store *state.Store, request options.Request) (loop.State, []string, error) {
	d, err := resolve(c, store.Root, request)
	if err == nil {
		_, err = Task(store.Root, d.terms)
	}
	if err != nil {
		return loop.State{}, nil, err
	}
	s := loop.New(d.terms, loop.Limit{}, time.Now())
	s.Pinned = true
	if c.Narrow != nil {
		if err := c.Narrow(&s); err != nil {
			return s, nil, err
		}
	}
	queue, err := LoadQueue(store, s)
	if err != nil {
		return s, nil, err
	}
	pending := 0
	if queue != nil {
		s.Work.Begin(*queue, true)
		board := s.Work.Board(*queue)
		if pending = len(board.IDs(loop.Pending)); pending == 0 {
			return s, nil, nothingPending(*d.terms.Queue, board, queue.Warnings)
		}
		d.notes = append(d.notes, queue.Warnings...)
	}
	s.Limit = d.passLimit(pending)
	if len(s.Terms.Protect) > 0 {
		if s.Protected, err = check.PinFiles(store.Root, s.Terms.Protect); err != nil {
			return s, nil, err
		}
	}
	if !c.Agent {
		s.Allowed = s.Commands()
	}
	c.lendPath(&s)
	s.Warnings = hiddenFailures(s)
	if err := store.Prepare(); err != nil {
		return s, nil, err
	}
	if s.Terms.Queue != nil && s.Terms.Queue.PRD {
		d.notes = append(d.notes, warnOfUncommitted(store.Root, *s.Terms.Queue)...)
		if err := createProgressFile(store.Root); err != nil {
			return s, nil, err
		}
	}
	results, warnings, err := takeBaseline(ctx, store, &s, queue)
	for _, check := range results {
		if check.Result != loop.Passed && !c.Agent {
			warnings = append(warnings, "at the start, "+check.Problem())
		}
	}
	return s, append(d.notes, warnings...), err
}

func nothingPending(source loop.QueueSource, board loop.Board, warnings []string) error {
	text := fmt.Sprintf("nothing is pending in %s: %d of %s done", cmp.Or(source.File, "the queue"), len(board.IDs(loop.Done)), loop.Count(len(board), "item"))
	if residuals := board.Residuals(); len(residuals) > 0 {
		text += "; residual: " + loop.List(residuals)
	}
	if len(warnings) > 0 {
		text += "; " + loop.List(warnings)
	}
	return errors.New(text + "\nAdd or reopen an item, then start again")
}

func warnOfUncommitted(root string, source loop.QueueSource) []string {
	repo, err := checkpoint.Open(root)
	if err != nil {
		return nil
	}
	dirty, _ := repo.Dirty()
	var others []string
	for _, path := range dirty {
		if path != source.File && path != loop.ProgressFile {
			others = append(others, path)
		}
	}
	if len(others) == 0 {
		return nil
	}
	return []string{"there are uncommitted changes (" + loop.List(others) + "); the agent is told to commit only each story's files"}
}

// createProgressFile gives a PRD loop its notes file, unless it has one.
func createProgressFile(root string) error {
	file, err := os.OpenFile(filepath.Join(root, loop.ProgressFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err == nil {
		_, err = file.WriteString(strings.Join([]string{"# Progress", "## Codebase Patterns", "## Log\n"}, "\n\n"))
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot create %s: %w\nMake the project's folder writable", loop.ProgressFile, err)
	}
	return nil
}
