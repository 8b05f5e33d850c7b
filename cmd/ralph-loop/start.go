package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const startHelp = `Does what /ralph-loop does, from a shell. In an agent's shell the loop belongs to that session,
and its commands wait for ralph-loop allow. In a terminal it says what to type in the host.

Examples:
  ralph-loop start "Make the tests pass" --verify "go test ./..." --max-iterations 20
  ralph-loop start --prd --verify "npm test"
  ralph-loop start "Raise coverage" --score ./coverage.sh --target-score 90 --rollback`

func startCommand() *cli.Command {
	return withOptions(config.ForStart, start, &cli.Command{
		Name: "start", Usage: "start a loop for a host's session",
		ArgsUsage: "TASK [flags]", Description: startHelp,
	})
}

const resumeHelp = `Carries on with a loop that paused or stopped short, with the same count, and says what to
type in the host. It also adopts a loop that came with the repository or from the official plugin.
An ANSWER reaches the agent as ` + "`ralph-loop tell`" + ` does, beside the question that it was blocked on.
Limits count from the loop's start.

Examples:
  ralph-loop resume
  ralph-loop resume "Use Postgres"
  ralph-loop resume --max-iterations 40`

func resumeCommand() *cli.Command {
	loopID := loopFlag()
	resume := func(request config.Request, _ []string) error {
		c, err := caller().Pick(loopID.Get().(string))
		if err != nil {
			return err
		}
		return begin(c, request)
	}
	return withOptions(config.ForResume, resume, &cli.Command{
		Name: "resume", Category: running, Usage: "carry on with the same count",
		ArgsUsage: "[ANSWER] [flags]", Description: resumeHelp,
		Flags: []cli.Flag{loopID},
	})
}

func start(request config.Request, _ []string) error {
	if request.Status {
		return statusView{}.show(caller())
	}
	return begin(caller(), request)
}

func begin(c engine.Caller, request config.Request) error {
	if request.Session != "" && request.Session != c.Owner.Session {
		c.Owner, c.Traits = loop.Owner{Session: request.Session}, nil
	}
	request, err := withSettings(c, request)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	started, err := engine.Begin(ctx, c, request)
	if err != nil {
		return err
	}
	if c.Agent {
		// The agent reads this, so it is the first pass's prompt.
		return say(started.Notice + "\n\n" + text.Printable(started.Prompt))
	}
	return say(started.Notice + "\n\n" + whatToType(started.State.Owner))
}

func whatToType(owner loop.Owner) string {
	typed := hosts.TypedForm(owner.Host, host.LoopCommand) + " --resume"
	switch {
	case owner.Runner, owner.Engaged:
		return "It is running, with these terms from now on."
	case owner.Session != "":
		session := text.OneLine(owner.Session, 80)
		return "Now type this in the agent, or just tell session " + session + " to go on:\n  " + typed
	case owner.Host == "":
		typed += withHosts("      ({other spellings})")
	}
	return "Now type this in the agent, in this project:\n  " + typed + "\nOr leave it to `ralph-loop run --resume`."
}
