package main

import (
	"fmt"
	"os"
	"strings"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

func showDiff(argv []string) error {
	var stat bool
	words, err := parseFlags(argv, 1, oneSwitch("stat", &stat))
	if err != nil {
		return err
	}
	history, err := engine.ReadHistory(caller().Store(), "")
	if err != nil {
		return err
	}
	diff, err := history.Diff(strings.Join(words, ""))
	if err != nil {
		return err
	}
	format := checkpoint.Applicable
	if stat {
		format = checkpoint.Stat
	} else if report.IsTerminal(os.Stdout) {
		format = checkpoint.Readable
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
