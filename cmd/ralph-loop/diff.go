package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

const diffHelp = `Shows what one pass or one item changed, or else the whole loop. Your own changes from before
the start are left out. A number is a pass; '#3' is the item whose id is 3, or else the third.
Through a pipe, it is a patch for git apply.

Examples:
  ralph-loop diff --stat
  ralph-loop diff US-003
  ralph-loop diff 4 > pass-4.patch`

func diffCommand() *cli.Command {
	var stat bool
	return &cli.Command{
		Name: "diff", Category: lookingBack, Usage: "show what a pass, an item or the loop changed",
		ArgsUsage: "[PASS | ITEM] [flags]", Description: diffHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "stat", Destination: &stat, Usage: "only the files, and how much each changed"},
			loopFlag(),
		},
		Action: onLoop(1, func(c engine.Caller, words []string) error { return showDiff(c, words, stat) }),
	}
}

func showDiff(c engine.Caller, words []string, stat bool) error {
	history, err := history.Read(c.Store(), "")
	if err != nil {
		return err
	}
	diff, err := history.Diff(strings.Join(words, ""))
	if err != nil {
		return err
	}
	format := work.Applicable
	if stat {
		format = work.Stat
	} else if report.IsTerminal(os.Stdout) {
		format = work.Readable
	}
	patch, err := diff.Show(format)
	if err != nil {
		return err
	}
	if patch == "" {
		diff.Notes = append(diff.Notes, "no file changed")
	}
	// Only the patch goes to a pipe.
	for _, note := range diff.Notes {
		fmt.Fprintln(os.Stderr, "ralph-loop:", text.OneLine(note, 0))
	}
	return report.PrintDiff(os.Stdout, patch)
}
