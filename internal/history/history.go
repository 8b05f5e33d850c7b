// Package history reads a loop back for people: where it stands, what each pass changed, and its reports.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// History is a loop's record, from which its diffs and reports are made.
type History struct {
	State   loop.State
	View    report.View
	Journal []loop.Record

	Store *state.Store
	queue *loop.Queue
	Board loop.Board
	Items map[string]loop.ItemHistory
	// Repo is nil where noRepo says why the loop has no checkpoints.
	Repo   *work.Repo
	noRepo error
}

// Read returns the project's loop, or the earlier one that name picks.
func Read(store *state.Store, name string) (*History, error) {
	if name != "" {
		store, name = loopNamed(store, name)
	}
	s, err := store.Read()
	archived := slices.DeleteFunc(store.Archived(), func(id string) bool { return id == s.ID })
	var view report.View
	var queue *loop.Queue
	switch {
	case slices.Contains(archived, name):
		s, err = store.Earlier(name)
		view = Glance(s)
	case err != nil:
	case name != "" && name != s.ID:
		err = text.Error("this project has no loop "+strconv.Quote(name), "`ralph-loop report --list` lists its loops")
	case s.Status == loop.None:
		err = text.Error("there is no loop here", "`ralph-loop report --list` lists earlier ones, if there are any")
	default:
		view = View(store, s)
		queue, _ = queueOf(store, s)
	}
	if err != nil {
		return nil, err
	}
	h, err := Of(store, s, queue)
	view.Goal = cmp.Or(view.Goal, assignment.Goal(s.Terms, view.Prompt, *cmp.Or(queue, &loop.Queue{})))
	h.View = view
	return h, err
}

// Of has no View. Without a queue, the items are as the loop remembers them.
func Of(store *state.Store, s loop.State, queue *loop.Queue) (h *History, err error) {
	h = &History{State: s, Store: store, queue: queue, Board: s.Work.BoardOr(queue)}
	h.Journal, err = store.Journal(s)
	h.Items = s.Histories(h.Board, h.Journal)
	if !s.WatchesTree() {
		h.noRepo = text.Error("a plain loop keeps no checkpoints", timeline.WhoKeepsCheckpoints)
	} else if h.Repo, h.noRepo = timeline.Checkpoints(store); h.noRepo != nil {
		h.noRepo = text.Hint(fmt.Errorf("there are no checkpoints: %w", h.noRepo), "They need git and a repository")
	}
	return h, err
}

// Pass returns the place of a pass in the journal.
func (h *History) Pass(number int) (int, error) {
	at := slices.IndexFunc(h.Journal, func(record loop.Record) bool { return record.Pass == number })
	cause := "this loop has no pass " + strconv.Itoa(number)
	switch {
	case at >= 0:
		return at, nil
	case h.State.Pass == 0:
		return at, text.Error(cause, "No pass has finished yet")
	case number >= 1 && number <= h.State.Pass:
		cause = "the journal no longer has pass " + strconv.Itoa(number)
		return at, text.Error(cause, "`ralph-loop log` lists those that it has")
	}
	return at, text.Error(cause, "Give one from 1 to "+strconv.Itoa(h.State.Pass))
}

// Messages returns what is kept of a pass's prompt and reply.
func (h *History) Messages(pass int) state.Messages { return h.Store.MessagesOf(h.State.ID, pass) }

// Item finds the one that the user means by a name.
func (h *History) Item(name string) (loop.Entry, error) {
	return ItemNamed(h.Board, name, "Give a pass's number instead")
}

// ItemNamed finds the item that the user means. withoutQueue is the hint for a loop that has none.
func ItemNamed(board loop.Board, name, withoutQueue string) (loop.Entry, error) {
	found, cause := board.Named(name), "this loop has no item "+strconv.Quote(name)
	var ids, keys []string
	for _, entry := range board {
		ids = append(ids, entry.ID)
	}
	for _, entry := range found {
		keys = append(keys, text.ShellWord(entry.Key))
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return loop.Entry{}, text.Error("several items are called "+name, "Give one of these: "+loop.List(keys))
	case len(ids) == 0:
		return loop.Entry{}, text.Error(cause+", since it has no queue", withoutQueue)
	}
	return loop.Entry{}, text.Error(cause, "Its items are "+loop.List(ids))
}

// Route is the way that the files took in some passes: by their checkpoints, and by their commits if they made any.
type Route struct {
	trees, commits []work.Step
	// lacksTrees means that a pass has no checkpoint to compare.
	lacksTrees bool
}

// RouteOf joins the passes that follow each other into single steps.
func RouteOf(records []loop.Record) (r Route) {
	extend := func(steps []work.Step, from, to string) []work.Step {
		if last := len(steps) - 1; last >= 0 && steps[last].To == from {
			steps[last].To = to
			return steps
		}
		return append(steps, work.Step{From: from, To: to})
	}
	for _, record := range records {
		if record.TreeBefore == "" || record.TreeAfter == "" {
			r.lacksTrees = true
			continue
		}
		r.trees = extend(r.trees, record.TreeBefore, record.TreeAfter)
		if record.HeadAfter != "" {
			r.commits = extend(r.commits, record.HeadBefore, record.HeadAfter)
		}
	}
	return r
}

// wholeRoute leads from the files that the loop found, with the user's changes in them, to those that it left.
func (h *History) wholeRoute() (r Route) {
	s, passes := h.State, RouteOf(h.Journal)
	var start work.Checkpoint
	if h.Repo != nil {
		start, _ = h.Repo.Read(s.ID, "0")
	}
	known := start.Tree != ""
	if !known && len(passes.trees) > 0 {
		start.Tree = passes.trees[0].From
	}
	if !known && len(passes.commits) > 0 {
		start.Head, known = passes.commits[0].From, true
	}
	r.trees = []work.Step{{From: start.Tree, To: s.Progress.Tree}}
	r.lacksTrees = start.Tree == "" || s.Progress.Tree == ""
	from, to := cmp.Or(s.Branch.Base, start.Head), s.Progress.Last.Head
	if known && to != "" && from != to {
		r.commits = []work.Step{{From: from, To: to}}
	}
	return r
}

// Steps returns a route's checkpoints or, if they are gone, its commits. what names the route for an error.
func (h *History) Steps(r Route, what string) (steps []work.Step, byCommits bool, err error) {
	if h.noRepo != nil {
		return nil, false, h.noRepo
	}
	if !r.lacksTrees && h.Repo.Has(r.trees) {
		return r.trees, false, nil
	}
	for _, commits := range r.commits {
		step, stepErr := h.Repo.StepBetween(commits.From, commits.To)
		steps, err = append(steps, step), errors.Join(err, stepErr)
	}
	switch {
	case len(steps) > 0 && err == nil:
		return steps, true, nil
	case r.lacksTrees:
		return nil, false, text.Error(what+" has no checkpoints to compare", "`ralph-loop log` has what is known of it")
	}
	return nil, false, text.Error("the checkpoints of "+what+" are no longer kept, and no commit of it is known",
		"`ralph-loop log` names the files that it changed")
}

func passList(passes []int) string {
	names := make([]string, len(passes))
	for i, pass := range passes {
		names[i] = strconv.Itoa(pass)
	}
	return loop.List(names)
}

// NotInFiles says why an item has no work to show or to undo.
func NotInFiles(item loop.Entry, work loop.ItemHistory) error {
	if len(work.Passes) == 0 {
		return text.Error("no pass of this loop has worked on "+item.ID, "`ralph-loop log` lists the passes")
	}
	cause := "the work on " + item.ID + " was undone, set aside or never taken"
	return text.Error(cause, "`ralph-loop diff PASS` shows what was tried, in pass "+passList(work.Passes))
}

// firstLine is an error's cause without its hint.
func firstLine(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}

// Published returns what a report is made of, with no secret in it.
func (h *History) Published() (report.View, []loop.Record, report.Work) {
	filter := h.Store.Secrets(h.State)
	return secret.HiddenIn(filter, h.View), secret.HiddenIn(filter, h.Journal), secret.HiddenIn(filter, h.Work())
}
