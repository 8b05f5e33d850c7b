package main

import (
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

const defaultPlanFile = "loop-plan.yaml"

const planHelp = `init writes a commented plan to FILE (loop-plan.yaml; "-" prints it). check says whether a
plan is worth running, one line for each condition, and exits with 1 if one fails.

Examples:
  ralph-loop plan init
  ralph-loop plan check loop-plan.yaml`

func planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "write or check a loop plan",
		ArgsUsage: "init [FILE] | check FILE", Description: planHelp,
		Action: withWords(2, plan),
	}
}

func plan(words []string) error {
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
	return misuse("plan needs init or check", "Try `ralph-loop plan init`")
}

func initPlan(name string) error {
	if name == "-" {
		return say(config.PlanTemplate())
	}
	if err := createFile(name, config.PlanTemplate()); err != nil {
		return text.Hint(fmt.Errorf("cannot write the plan: %w", err),
			"Give another name, as in `ralph-loop plan init other.yaml`")
	}
	return say("Wrote " + name + "\nEdit it, then run: ralph-loop plan check " + text.ShellWord(name))
}

func checkPlan(name string) error {
	c := caller()
	path, _ := filepath.Abs(name)
	root := state.RootOf(c.Dir, c.Project)
	path, _ = disk.Below(root, path)
	loaded, err := config.LoadPlan(root, path)
	if err != nil {
		return err
	}
	failed := 0
	for _, condition := range loaded.Conditions() {
		verdict := condition.Verdict
		switch verdict {
		case config.Fail:
			failed++
		case config.Unknown:
			verdict = "cannot judge"
		}
		fmt.Printf("%-12s  %s: %s\n", verdict, condition.Name, text.OneLine(condition.Detail, 0))
	}
	printWarnings(loaded.Warnings)
	if failed > 0 {
		return text.Error("the plan is not worth running yet: it fails "+loop.Count(failed, "condition"),
			"Fix the lines marked fail")
	}
	return say("\nWorth running: /ralph-loop --plan " + text.ShellWord(name))
}
