package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
)

// caller is whoever runs this command.
func caller() engine.Caller {
	// A folder that has been deleted has no name, and no loop either.
	dir, _ := filepath.Abs(".")
	return engine.FromShell(dir)
}

// loopFlag is for a command about a loop that exists. onLoop reads it.
func loopFlag() *cli.StringFlag {
	return &cli.StringFlag{Name: "loop", OnlyOnce: true,
		Usage: "where a project has several loops, the `ID` or branch that ralph-loop list shows",
		Validator: func(id string) error {
			if id == "" {
				return errors.New("it needs a loop's id, which `ralph-loop list` shows")
			}
			return nil
		}}
}

// onLoop is withWords for a command that has the loopFlag. Its caller means that loop.
func onLoop(most int, run func(c engine.Caller, words []string) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		return withWords(most, func(words []string) error {
			c, err := caller().Pick(cmd.String("loop"))
			if err != nil {
				return err
			}
			return run(c, words)
		})(ctx, cmd)
	}
}
