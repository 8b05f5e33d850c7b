package main

import (
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/rollback"
)

const rollbackHelp = `Restores the files as they were after PASS. 0 is the start, and the default is the last pass
whose files differ from yours. It saves the present files first, and prints the command that
brings them back. Your own edits stay, and with --item so do later items. If they conflict
with what is undone, nothing changes.
Commits are undone by a new commit, never by rewriting history.

Examples:
  ralph-loop rollback
  ralph-loop rollback 0
  ralph-loop rollback --item US-003`

func rollbackCommand() *cli.Command {
	item := &cli.StringFlag{Name: "item", Usage: "undo the item `ID` alone, and open it again"}
	return &cli.Command{
		Name: "rollback", Category: lookingBack, Usage: "restore the files as they were after a pass",
		ArgsUsage: "[PASS | --item ID] [--loop ID]", Description: rollbackHelp,
		Flags: []cli.Flag{
			item,
			loopFlag(),
		},
		Action: onLoop(1, func(c engine.Caller, words []string) error { return rollBack(c, words, item) }),
	}
}

func rollBack(c engine.Caller, words []string, item *cli.StringFlag) error {
	switch id := item.Get().(string); {
	case !item.IsSet():
		return sayOutcome(rollback.ToCheckpoint(c, strings.Join(words, "")))
	case item.Count()+len(words) > 1:
		return misuse("rollback takes one pass or one --item", "Undo one at a time, the latest first")
	case id == "":
		return misuse("--item needs an item's id", "`ralph-loop report` lists them")
	default:
		return sayOutcome(rollback.Item(c, id))
	}
}
