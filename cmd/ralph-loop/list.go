package main

import (
	"cmp"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/history"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/internal/worktree"
)

const listHelp = `Shows your loops in every project, with their folders. Those that need you come first, then the
running ones. Give an id or a branch from it to another command as --loop ID, from any folder.
Last come the worktrees, copies and files that are kept under your home folder.

Examples:
  ralph-loop list
  ralph-loop list --json | jq '.[] | select(.needsYou) | .folder'`

func listCommand() *cli.Command {
	var asJSON bool
	return &cli.Command{
		Name: "list", Category: running, Usage: "show your loops in every project",
		ArgsUsage: "[--json]", Description: listHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Destination: &asJSON, Usage: "one array, for programs"},
		},
		Action: noWords(func() error { return listAll(asJSON) }),
	}
}

func listAll(asJSON bool) error {
	all := history.List(caller().Store())
	if asJSON {
		return printJSON(all)
	}
	var lines []string
	if len(all) == 0 {
		lines = []string{"", "You have no loops. `ralph-loop run \"task\"` starts one."}
	}
	heading := ""
	for _, entry := range all {
		if next := groupOf(entry); next != heading {
			heading, lines = next, append(lines, "", next+":")
		}
		lines = append(lines, listLines(entry)...)
	}
	for i, kept := range worktree.ListKept() {
		if i == 0 {
			lines = append(lines, "", "Kept, each with the command that removes it:")
		}
		lines = append(lines, "  "+text.Visible(kept.What), "    "+text.Visible(kept.Remove))
	}
	return say(strings.Join(lines[1:], "\n"))
}

func groupOf(entry history.Listed) string {
	switch {
	case entry.NeedsYou:
		return "Needs you"
	case entry.Active:
		return "Running"
	}
	return "Ended"
}

func listLines(entry history.Listed) []string {
	lines := []string{"  " + text.Visible(entry.Folder)}
	add := func(line string) {
		if line != "" {
			lines = append(lines, "    "+text.OneLine(line, 300))
		}
	}
	if entry.Status != history.Unreadable {
		add(strings.TrimPrefix(report.Line(entry.View), "ralph-loop ") + " · " +
			loop.ShortDuration(time.Since(entry.UpdatedAt)) + " ago")
		add(strings.TrimSuffix(entry.ID+" on "+entry.Branch, " on ") + ": " +
			text.OneLine(cmp.Or(entry.Prompt, entry.File), 60))
	}
	if entry.NeedsYou {
		if len(entry.Questions) == 0 {
			add(entry.Reason)
		}
		for _, question := range entry.Questions {
			add("Question: " + question)
		}
		// The list is read from any folder, and a project may have several loops.
		next, named := entry.NextStep, "run --resume --loop "+entry.ID
		if !strings.Contains(next, named) {
			next = strings.ReplaceAll(next, "run --resume", named)
		}
		if next == "" && len(entry.Questions) > 0 {
			next = "answer with `ralph-loop tell --loop " + entry.ID + " --item ID \"your answer\"`."
		}
		add("Next: " + cmp.Or(next, "`ralph-loop allow --loop "+entry.ID+"` shows what waits for approval."))
	}
	return lines
}
