package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

const queueHelp = `Shows how a Markdown, JSON, YAML or plain-text list of work is read. It changes nothing.

Examples:
  ralph-loop queue prd.json
  ralph-loop queue TODO.md --json

Keys in JSON and YAML, in any letter case:
  the list     userStories stories tasks features items workItems todos tickets; failing those,
               queue workQueue todo checklist backlog requirements steps issues prd plan
  groups       phases epics milestones sprints stages waves sections categories groups
  id           id storyId taskId featureId itemId key number
  title        title name summary task story feature subject text content
  description  description body userStory details prompt goal objective design
  criteria     acceptanceCriteria acceptance criteria successCriteria definitionOfDone doneWhen
               steps stepsToVerify subtasks tasks test tests testsRequired testStrategy
  order        priority (a number, P0 to P9, critical, high, medium, low, lowest); parallel_group
  waits for    dependsOn dependencies deps depends blockedBy prerequisites
  done         passes passed done complete completed finished implemented
  skipped      skip skipped deferred, with skipReason
  blocked      blocked, with blockerReason or blockedReason
  status       status or state, with a word such as done, closed, todo, in_progress, wontfix, on_hold
  commands     verifyCommand validationCommands testCommand checkCommand lintCommand typecheckCommand
               qualityGates qualityChecks gates checks verify verification validation
  the branch   branchName`

func queueCommand() *cli.Command {
	var asJSON bool
	return &cli.Command{
		Name: "queue", Usage: "show how a list of work is read",
		ArgsUsage: "FILE [--json]", Description: queueHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Destination: &asJSON, Usage: "the counts, for programs"},
		},
		Action: withWords(1, func(words []string) error { return showQueue(words, asJSON) }),
	}
}

func showQueue(words []string, asJSON bool) error {
	if len(words) == 0 {
		return misuse("queue needs a file", "Try `ralph-loop queue prd.json`")
	}
	loaded, err := queue.Load(".", loop.QueueSource{File: words[0]})
	if err != nil {
		return err
	}
	printWarnings(loaded.Warnings)
	view := report.BoardView(loop.NewBoard(loaded))
	if asJSON {
		return printJSON(struct {
			Total    int            `json:"total"`
			Done     int            `json:"done"`
			Pending  int            `json:"pending"`
			Residual int            `json:"residual"`
			Next     *string        `json:"next"`
			LeftOut  []loop.LeftOut `json:"leftOut,omitempty"`
		}{view.Total, view.Done, view.Pending, view.Residual, view.Current, loaded.LeftOut})
	}
	var out strings.Builder
	for _, item := range view.Items {
		if item.Outcome == string(loop.Residual) {
			item.Outcome = "left undone"
		}
		fmt.Fprintf(&out, "%-11s  %s  %s", item.Outcome, text.OneLine(item.ID, 60), text.OneLine(item.Title, 80))
		if item.Cause != "" {
			out.WriteString(" (" + text.OneLine(item.Cause, 120) + ")")
		}
		out.WriteString("\n")
	}
	next := "none"
	if view.Current != nil {
		next = text.OneLine(*view.Current, 60)
	}
	out.WriteString("\nRead as " + text.Printable(loop.Sentence(loaded.Reading)) + "\n")
	for _, left := range loaded.LeftOut {
		out.WriteString("Left out, " + text.Printable(left.String()) + "\n")
	}
	fmt.Fprintf(&out, "%s: %d done, %d pending, %d left undone. Next: %s",
		loop.Count(view.Total, "item"), view.Done, view.Pending, view.Residual, next)
	return say(out.String())
}
