package main

import (
	"math"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
)

const tellHelp = `Gives the agent your words with its next pass. They stay with the task from then on, for every
pass and for the reviewer. The pass under way is not interrupted, and a stopped loop keeps them
for its resume. With --item they answer that item's question, and a running loop takes it up again.
For a complete loop they are a new item, which a resume does. It is refused in an agent's shell.

Examples:
  ralph-loop tell "Use Postgres"
  ralph-loop tell --item US-003 "Round down"
  ralph-loop tell --loop ralph/checkout "Leave the tax rules alone"`

func tellCommand() *cli.Command {
	var item string
	return &cli.Command{
		Name: "tell", Category: running, Usage: "say something to the agent, for its next pass",
		ArgsUsage: "TEXT [--item ID] [--loop ID]", Description: tellHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "item", Destination: &item, Usage: "answer the item `ID`, and have it tried again"},
			loopFlag(),
		},
		Action: onLoop(math.MaxInt, func(c engine.Caller, words []string) error { return tell(c, words, item) }),
	}
}

func tell(c engine.Caller, words []string, item string) error {
	message := strings.Join(words, " ")
	if strings.TrimSpace(message) == "" {
		return misuse("tell needs something to say", `Put it in quotes: ralph-loop tell "Use Postgres"`)
	}
	return sayOutcome(engine.Tell(c, message, item))
}
