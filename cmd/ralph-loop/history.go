package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

func showLog(argv []string) error {
	var asJSON bool
	words, err := parseFlags(argv, 2, oneSwitch("json", &asJSON))
	if err != nil {
		return err
	}
	// No loop's id is a number.
	var pass *int
	if last := len(words) - 1; last >= 0 {
		if number, err := strconv.Atoi(words[last]); err == nil {
			pass, words = &number, words[:last]
		}
	}
	if len(words) > 1 {
		return misuse(fmt.Sprintf("%q is not the number of a pass", words[1]), "Give the loop first, then the pass")
	}
	history, err := engine.ReadHistory(caller().Store(), strings.Join(words, ""))
	switch {
	case err != nil:
		return err
	case pass != nil:
		return showPass(history, history.Messages(*pass), asJSON)
	case !asJSON:
		return say(report.Log(history.Journal))
	}
	for _, record := range history.Journal {
		if err := printJSON(record); err != nil {
			return err
		}
	}
	return nil
}

func showPass(history *engine.History, messages state.Messages, asJSON bool) error {
	at, err := history.Pass(messages.Pass)
	if err != nil {
		return err
	}
	if !asJSON {
		return say(report.Pass(history.Journal, at, messages.Prompt, messages.Reply))
	}
	record := history.Journal[at]
	record.Own = new(loop.OwnSpend(history.Journal, at))
	return printJSON(struct {
		loop.Record
		Prompt string `json:"prompt"`
		Reply  string `json:"reply"`
	}{record, messages.Prompt, messages.Reply})
}

func showReport(argv []string) error {
	var html, pr, list bool
	var output string
	words, err := parseFlags(argv, 1, func(flags *flag.FlagSet) {
		flags.BoolVar(&html, "html", false, "")
		flags.BoolVar(&pr, "pr", false, "")
		flags.BoolVar(&list, "list", false, "")
		flags.StringVar(&output, "o", "", "")
		flags.StringVar(&output, "output", "", "")
	})
	switch {
	case err != nil:
		return err
	case html && pr:
		return misuse("--html and --pr are two different reports", "Give one of them")
	case list:
		return listLoops()
	}
	history, err := engine.ReadHistory(caller().Store(), strings.Join(words, ""))
	if err != nil {
		return err
	}
	var content string
	switch view, records, work := history.View, history.Journal, history.Work(); {
	case html:
		content = report.HTML(view, records, work)
	case pr:
		content = report.PullRequest(view, records, work, history.HidePaths)
	default:
		content = report.Markdown(view, records, work)
	}
	if output == "" || output == "-" {
		return say(content)
	}
	if err := disk.Replace(output, []byte(content)); err != nil {
		return text.Hint(fmt.Errorf("cannot save the report: %w", err), "Give -o a path that can be written")
	}
	return say("Saved " + output)
}

func listLoops() error {
	loops, err := engine.LoopsOf(caller().Store())
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, s := range loops {
		task := text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 60)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Status.Label(), loop.Count(s.Pass, "pass"), task)
	}
	return errors.Join(table.Flush(), say(cmp.Or(out.String(), "No loop has run here.")), err)
}
