package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

const reportHelp = `Prints the report of this loop as Markdown. LOOP picks an earlier one: its id, or "previous".

Examples:
  ralph-loop report
  ralph-loop report previous --html -o report.html
  ralph-loop report --pr | gh pr create --title "Add refunds" --body-file -`

func reportCommand() *cli.Command {
	var r reportForm
	return &cli.Command{
		Name: "report", Category: lookingBack, Usage: "print the final report",
		ArgsUsage: "[LOOP] [flags]", Description: reportHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "html", Destination: &r.html, Usage: "one self-contained page instead, with the diffs"},
			&cli.BoolFlag{Name: "pr", Destination: &r.pr, Usage: "the text of a pull request instead"},
			&cli.StringFlag{Name: "output", Destination: &r.output, Aliases: []string{"o"}, Usage: "save it as `FILE`"},
			&cli.BoolFlag{Name: "list", Destination: &r.list, Usage: "list this project's loops"},
			loopFlag(),
		},
		Action: onLoop(1, r.show),
	}
}

type reportForm struct {
	html, pr, list bool
	output         string
}

func (r *reportForm) show(c engine.Caller, words []string) error {
	switch {
	case r.html && r.pr:
		return misuse("--html and --pr are two different reports", "Give one of them")
	case r.list:
		return listLoops(c)
	}
	history, err := history.Read(c.Store(), strings.Join(words, ""))
	if err != nil {
		return err
	}
	var content string
	switch view, records, work := history.Published(); {
	case r.html:
		content = report.HTML(view, records, work, time.Now())
	case r.pr:
		content = report.PullRequest(view, records, work, history.HidePaths)
	default:
		content = report.Markdown(view, records, work)
	}
	if r.output == "" || r.output == "-" {
		return say(content)
	}
	if err := disk.Replace(r.output, []byte(content)); err != nil {
		return text.Hint(fmt.Errorf("cannot save the report: %w", err), "Give -o a path that can be written")
	}
	return say("Saved " + r.output)
}

func listLoops(c engine.Caller) error {
	loops, err := history.LoopsOf(c.Store())
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, s := range loops {
		task := text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 60)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Status.Label(), loop.Count(s.Pass, "pass"), task)
	}
	return errors.Join(table.Flush(), say(cmp.Or(out.String(), "No loop has run here.")), err)
}
