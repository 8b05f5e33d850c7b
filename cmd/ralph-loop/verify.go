package main

import (
	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/runner"
)

const verifyHelp = `Gives a loop's verdict on any work, with no loop. It compares the files,
committed or not, with their merge base with --base, and changes nothing.
Without a CHECK it runs the saved ones: the base's, if it has any.

Examples:
  ralph-loop verify
  ralph-loop verify "make test" --base main --json

Exit status:
  0 verified, or the checks pass   1 a check or the review fails   2 nothing could be judged
  5 a doubt, or less than verified under --require-verified`

// exitDoubt is that of a run which needs the user.
const exitDoubt = 5

func verifyCommand() *cli.Command {
	var base string
	var asJSON bool
	verify := func(request config.Request, _ []string) error {
		ctx, stop := runner.OnSignal()
		defer stop()
		v, err := engine.Verify(ctx, caller(), request, base)
		if err != nil && ctx.Err() == nil {
			// Nothing was judged, and 1 would say that a check has failed.
			return usageError{err}
		} else if err != nil {
			return err
		}
		shown := report.NewVerification(v.Outcome, v.Base, v.Commit, len(v.Changes))
		if asJSON {
			err = printJSON(shown)
		} else {
			err = say(shown.String())
		}
		switch {
		case err != nil || v.State.Status == loop.Complete:
			return err
		case v.State.Held != nil:
			return exitStatus(exitDoubt)
		}
		return exitStatus(exitFailure)
	}
	return withOptions(config.ForVerify, verify, &cli.Command{
		Name: "verify", Category: running, Usage: "give the verdict on any work, with no loop",
		ArgsUsage: "[CHECK] [flags]", Description: verifyHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Destination: &base,
				Usage: "the `REVISION` to compare with (default: the default branch)"},
			&cli.BoolFlag{Name: "json", Destination: &asJSON, Usage: "the verdict, for programs"},
		},
	})
}
