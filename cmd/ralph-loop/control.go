package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"ralph-loop/internal/config"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/runner"
	"ralph-loop/internal/text"
)

func start(argv []string) error  { return begin(config.Parse(config.ForStart, argv)) }
func resume(argv []string) error { return begin(config.Parse(config.ForResume, argv)) }

func begin(request config.Request, _ []string, parseErr error) error {
	switch {
	case parseErr != nil:
		return usageError{parseErr}
	case request.Status:
		return status(nil)
	}
	c := caller()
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
	typed := engine.TypedForm(owner.Host, host.LoopCommand) + " --resume"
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

func cancel(argv []string) error {
	return halt(argv, runner.Cancel)
}

func pause(argv []string) error {
	return halt(argv, func(c engine.Caller) (string, error) { return runner.Stop(c, engine.Pause) })
}

func halt(argv []string, action func(engine.Caller) (string, error)) error {
	if _, err := parseFlags(argv, 0, nil); err != nil {
		return err
	}
	notice, err := action(caller())
	if notice == "" {
		return err
	}
	return errors.Join(say(notice), err)
}
