package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/loopplan"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

const defaultPlanFile = "loop-plan.yaml"

func showQueue(argv []string) error {
	var asJSON bool
	words, err := parseFlags(argv, 1, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") })
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return usagef("queue needs a file\nTry `ralph-loop queue prd.json`")
	}
	loaded, err := queue.Load(".", loop.QueueSource{File: words[0]})
	if err != nil {
		return err
	}
	for _, warning := range loaded.Warnings {
		fmt.Fprintln(os.Stderr, "ralph-loop: warning:", text.OneLine(warning, 0))
	}
	view := loop.NewBoard(loaded).View()
	if asJSON {
		return printJSON(struct {
			Total    int     `json:"total"`
			Done     int     `json:"done"`
			Pending  int     `json:"pending"`
			Residual int     `json:"residual"`
			Next     *string `json:"next"`
		}{view.Total, view.Done, view.Pending, view.Residual, view.Current})
	}
	var out strings.Builder
	for _, item := range view.Items {
		fmt.Fprintf(&out, "%-8s  %s  %s", item.Outcome, text.OneLine(item.ID, 60), text.OneLine(item.Title, 80))
		if item.Cause != "" {
			out.WriteString(" (" + text.OneLine(item.Cause, 120) + ")")
		}
		out.WriteString("\n")
	}
	next := "none"
	if view.Current != nil {
		next = text.OneLine(*view.Current, 60)
	}
	fmt.Fprintf(&out, "\n%s: %d done, %d pending, %d residual. Next: %s", loop.Count(view.Total, "item"), view.Done, view.Pending, view.Residual, next)
	return say(out.String())
}

func plan(argv []string) error {
	words, err := parseFlags(argv, 2, nil)
	if err != nil {
		return err
	}
	file := defaultPlanFile
	if len(words) == 2 {
		file = words[1]
	}
	switch {
	case len(words) > 0 && words[0] == "init":
		return initPlan(file)
	case len(words) > 0 && words[0] == "check":
		return checkPlan(file)
	}
	return usagef("plan needs init or check\nTry `ralph-loop plan init`")
}

func initPlan(name string) error {
	if name == "-" {
		return say(loopplan.Template())
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		_, err = file.WriteString(loopplan.Template())
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the plan: %w\nGive another name, as in `ralph-loop plan init other.yaml`", err)
	}
	return say("Wrote " + name + "\nEdit it, then run: ralph-loop plan check " + text.ShellWord(name))
}

func checkPlan(name string) error {
	c := caller()
	path, _ := filepath.Abs(name)
	root := state.RootOf(c.Dir, c.Project)
	if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	loaded, err := loopplan.Load(root, path)
	if err != nil {
		return err
	}
	failed := 0
	for _, condition := range loaded.Conditions() {
		verdict := condition.Verdict
		switch verdict {
		case loopplan.Fail:
			failed++
		case loopplan.Unknown:
			verdict = "cannot judge"
		}
		fmt.Printf("%-12s  %s: %s\n", verdict, condition.Name, text.OneLine(condition.Detail, 0))
	}
	for _, warning := range loaded.Warnings {
		fmt.Fprintln(os.Stderr, "ralph-loop: warning:", text.OneLine(warning, 0))
	}
	if failed > 0 {
		return fmt.Errorf("the plan is not worth running yet: it fails %s\nFix the lines marked fail", loop.Count(failed, "condition"))
	}
	return say("\nWorth running: /ralph-loop --plan " + text.ShellWord(name))
}
