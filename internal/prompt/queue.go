package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
)

// These keep an item, or what a plan says of all of them, from crowding out the rest of a prompt.
const itemTextSize, planTextSize = 8000, 4000

const prdRoutine = "Read " + loop.ProgressFile + ", Codebase Patterns first. Implement and verify this story. " +
	"Mark it passing in %s. " +
	"Look for hidden complexity, missing cases, new dependencies and broken assumptions; " +
	"add real discoveries as stories with the next id, and log why. Append learnings to " + loop.ProgressFile + "."

const commitRoutine = " Then commit only its files as `%s`."

// planSection is what holds for every item.
func planSection(s loop.State, queue loop.Queue) string {
	var parts []string
	if queue.Context != "" {
		parts = append(parts, "About the whole plan:\n"+loop.Clip(queue.Context, planTextSize))
	}
	if criteria := s.Work.PlanCriteria(queue); len(criteria) > 0 {
		parts = append(parts, "In the end the whole plan must meet:\n- "+
			loop.Clip(strings.Join(criteria, "\n- "), planTextSize))
	}
	return strings.Join(parts, "\n")
}

func queueSection(s loop.State, m Material) string {
	source, item := s.Terms.Queue, m.Item
	switch {
	case source == nil:
		return ""
	case m.QueueError != "":
		return "First repair the queue, keeping every item. It cannot be read: " + m.QueueError
	case item == nil && (len(s.Work.Items) == 0 || slices.ContainsFunc(s.Work.Items, loop.ItemState.IsOpen)):
		return "No item is ready to work on."
	case item == nil && len(s.Progress.Failures) > 0:
		return "Every item is marked, but a check fails. Make it pass."
	case item == nil:
		return "Every item is marked."
	}
	file := cmp.Or(m.Queue.File, source.File)
	how := "When it is done, say <done>" + item.ID + "</done>."
	hasRoutine := source.PRD && s.Pinned // a hand-written prompt brings its own
	switch {
	case item.Added:
		file = ""
	case hasRoutine:
		how = fmt.Sprintf(prdRoutine, file)
	case m.Queue.HoldsMark(*item) && len(item.Steps) > 0:
		how = "When it is done, mark it in " + file + ": tick each of its boxes."
	case m.Queue.HoldsMark(*item) && m.Queue.MarkWith != "":
		how = "When it is done, mark it in " + file + " with `" + m.Queue.MarkWith + "`."
	case m.Queue.HoldsMark(*item):
		how = "When it is done, mark it in " + file + "."
	}
	if hasRoutine && s.Terms.Branch == "" {
		how += fmt.Sprintf(commitRoutine, item.CommitMessage(""))
	}
	if item.Done {
		how = "It is marked already, but has not been checked. Finish whatever it lacks. " + how
	}
	return "Only this item:\n" + itemText(*item, file) + "\n\n" + how
}

// itemText is an item in full or, if it is long and a file has all of it, its start.
func itemText(item loop.Item, file string) string {
	text := strings.TrimSuffix(item.ID+": "+item.Title, ": ")
	if item.Title == item.ID {
		text = item.ID
	}
	if item.Headings != "" {
		text += "\nUnder: " + item.Headings
	}
	if item.Description != "" && item.Description != item.Title {
		text += "\n" + item.Description
	}
	shorten := func(text string) string {
		if file == "" || len(text) <= itemTextSize {
			return text
		}
		place := file
		if item.Line > 0 {
			place += ", where the item starts on line " + strconv.Itoa(item.Line)
		}
		return loop.Clip(text, itemTextSize) + "\nRead the rest in " + place + "."
	}
	text = shorten(text)
	// The text of a Markdown story has its criteria in it.
	criteria := slices.DeleteFunc(slices.Clone(item.Acceptance), func(criterion string) bool {
		return strings.Contains(text, "] "+criterion)
	})
	if len(criteria) > 0 {
		text += shorten("\nAcceptance criteria:\n- " + strings.Join(criteria, "\n- "))
	}
	return text
}
