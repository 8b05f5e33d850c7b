package main

import (
	"fmt"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

func showQueue(argv []string) error {
	var asJSON bool
	words, err := parseFlags(argv, 1, oneSwitch("json", &asJSON))
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return misuse("queue needs a file", "Try `ralph-loop queue prd.json`")
	}
	loaded, err := queue.Load(".", loop.QueueSource{File: words[0], Structured: true})
	if err != nil {
		return err
	}
	printWarnings(loaded.Warnings)
	view := loop.NewBoard(loaded).View()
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
	fmt.Fprintf(&out, "%s: %d done, %d pending, %d left undone (residual). Next: %s",
		loop.Count(view.Total, "item"), view.Done, view.Pending, view.Residual, next)
	return say(out.String())
}
