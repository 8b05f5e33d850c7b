// Package assignment reads what a loop is asked to do: its task, its queue and the files that hold them.
package assignment

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Goal says what a loop's work is for: its task or, if it was given only a plan, what that says of itself.
func Goal(terms loop.Terms, task string, plan loop.Queue) string {
	const longest = 2000
	if terms.Queue != nil && terms.Task == DefaultTask(*terms.Queue) && terms.Queue.Each == "" && len(plan.Items) > 0 {
		first := plan.Items[0].Title
		if more := len(plan.Items) - 1; more > 0 {
			first += ", and " + strconv.Itoa(more) + " more"
		}
		task = cmp.Or(plan.Title, plan.Context, first)
	}
	task = strings.TrimLeft(task, "# \r\n")
	return strings.ToValidUTF8(task[:min(len(task), longest)], "")
}

// Task is the typed task, followed by the task file's present text.
func Task(root string, terms loop.Terms) (string, error) {
	if terms.TaskFile == "" {
		return terms.Task, nil
	}
	path := disk.Resolve(root, terms.TaskFile)
	task, err := disk.ReadText(path)
	if err == nil && strings.TrimSpace(task) == "" {
		err = errors.New(path + " is empty")
	}
	if err != nil {
		return "", text.Hint(fmt.Errorf("cannot read the task file: %w", err), "Put the task in "+terms.TaskFile)
	}
	return strings.Trim(terms.Task+"\n\n"+task, "\n"), nil
}

// DefaultTask is the task of a loop that was given only a queue.
func DefaultTask(source loop.QueueSource) string {
	return "Work through " + cmp.Or(source.File, source.Each, "the steps") + "."
}
