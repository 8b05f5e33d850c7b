package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

func showLog(argv []string) error {
	var asJSON bool
	words, err := parseFlags(argv, 1, oneSwitch("json", &asJSON))
	if err != nil {
		return err
	}
	_, records, err := history(strings.Join(words, ""))
	if err != nil {
		return err
	}
	if !asJSON {
		return say(report.Log(records))
	}
	for _, record := range records {
		if err := printJSON(record); err != nil {
			return err
		}
	}
	return nil
}

func showReport(argv []string) error {
	var html, list bool
	var output string
	words, err := parseFlags(argv, 1, func(flags *flag.FlagSet) {
		flags.BoolVar(&html, "html", false, "")
		flags.BoolVar(&list, "list", false, "")
		flags.StringVar(&output, "o", "", "")
		flags.StringVar(&output, "output", "", "")
	})
	if err != nil {
		return err
	}
	if list {
		return listLoops()
	}
	view, records, err := history(strings.Join(words, ""))
	if err != nil {
		return err
	}
	render := report.Markdown
	if html {
		render = report.HTML
	}
	if output == "" || output == "-" {
		return say(render(view, records))
	}
	if err := disk.Replace(output, []byte(render(view, records))); err != nil {
		return text.Hint(fmt.Errorf("cannot save the report: %w", err), "Give -o a path that can be written")
	}
	return say("Saved " + output)
}

// history returns the project's loop, or the earlier one that name picks.
func history(name string) (loop.View, []loop.Record, error) {
	store, s, err := currentLoop()
	archived := slices.DeleteFunc(store.Archived(), func(id string) bool { return id == s.ID })
	if name == "previous" && len(archived) > 0 {
		name = archived[len(archived)-1]
	}
	var view loop.View
	switch {
	case slices.Contains(archived, name):
		s, err = store.Earlier(name)
		view = engine.Glance(s)
	case err != nil:
	case name != "" && name != s.ID:
		err = text.Error("this project has no loop "+strconv.Quote(name), "`ralph-loop report --list` lists its loops")
	case s.Status == loop.None:
		err = text.Error("there is no loop here", "`ralph-loop report --list` lists earlier ones, if there are any")
	default:
		view = engine.View(store, s)
	}
	if err != nil {
		return view, nil, err
	}
	records, err := store.Journal(s)
	return view, records, err
}

func listLoops() error {
	store, current, err := currentLoop()
	var loops []loop.State
	for _, id := range store.Archived() {
		if s, err := store.Earlier(id); err == nil && id != current.ID {
			loops = append(loops, s)
		}
	}
	if err == nil && current.Status != loop.None {
		loops = append(loops, current)
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, s := range loops {
		task := text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 60)
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Status.Label(), loop.Count(s.Pass, "pass"), task)
	}
	return errors.Join(table.Flush(), say(cmp.Or(out.String(), "No loop has run here.")), err)
}
