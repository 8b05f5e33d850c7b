package main

import (
	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/runner"
)

const cancelHelp = `Ends the loop and any check that is running. An agent in a host is released at its next stop.

Example:
  ralph-loop cancel`

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", Category: running, Usage: "end the loop",
		ArgsUsage: "[--loop ID]", Description: cancelHelp,
		Flags:  []cli.Flag{loopFlag()},
		Action: onLoop(0, func(c engine.Caller, _ []string) error { return sayOutcome(runner.Cancel(c)) }),
	}
}

const pauseHelp = `Stops the loop as cancel does, but as one that you mean to resume.

Example:
  ralph-loop pause`

func pauseCommand() *cli.Command {
	return &cli.Command{
		Name: "pause", Category: running, Usage: "stop the loop for now",
		ArgsUsage: "[--loop ID]", Description: pauseHelp,
		Flags:  []cli.Flag{loopFlag()},
		Action: onLoop(0, func(c engine.Caller, _ []string) error { return sayOutcome(runner.Stop(c, engine.Pause)) }),
	}
}
