package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
)

func showLog(argv []string) error {
	var asJSON bool
	words, err := parseFlags(argv, 1, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") })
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
		return fmt.Errorf("cannot save the report: %w\nGive -o a path that can be written", err)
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
		err = fmt.Errorf("this project has no loop %q\n`ralph-loop report --list` lists its loops", name)
	case s.Status == loop.None:
		err = errors.New("there is no loop here\n`ralph-loop report --list` lists earlier ones, if there are any")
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
	var lines []string
	add := func(s loop.State) {
		lines = append(lines, fmt.Sprintf("%s  %-16s  %-10s  %s", s.ID, s.Status, loop.Count(s.Pass, "pass"), text.OneLine(s.Terms.Task+" "+s.Terms.TaskFile, 60)))
	}
	for _, id := range store.Archived() {
		if s, err := store.Earlier(id); err == nil && id != current.ID {
			add(s)
		}
	}
	if err == nil && current.Status != loop.None {
		add(current)
	}
	if len(lines) == 0 {
		lines = []string{"No loop has run here."}
	}
	return errors.Join(say(strings.Join(lines, "\n")), err)
}
