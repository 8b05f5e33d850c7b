package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/options"
	"ralph-loop/internal/text"
)

func start(argv []string) error  { return begin(options.ParseStart(argv)) }
func resume(argv []string) error { return begin(options.ParseResume(argv)) }

func begin(request options.Request, parseErr error) error {
	switch {
	case parseErr != nil:
		return usageError{parseErr}
	case request.Help:
		return options.ErrHelp
	case request.Status:
		return status(nil)
	}
	c := caller()
	if request.Session != "" && request.Session != c.Owner.Session {
		c.Owner, c.Traits = loop.Owner{Session: request.Session}, nil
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
	var untidy error
	err := halt(argv, func(c engine.Caller) (string, error) {
		untidy = tidyKilledRun(c.Store())
		return engine.Cancel(c)
	})
	return errors.Join(err, untidy)
}

func pause(argv []string) error { return halt(argv, engine.Pause) }

func halt(argv []string, action func(engine.Caller) (string, error)) error {
	if _, err := parseFlags(argv, 0, nil); err != nil {
		return err
	}
	notice, err := action(caller())
	if err != nil {
		return err
	}
	return say(notice)
}

func allow(argv []string) error {
	var yes bool
	if _, err := parseFlags(argv, 0, oneSwitch("yes", &yes)); err != nil {
		return err
	}
	approved, err := engine.Allow(caller(), func(waiting []string) error {
		fmt.Println("Waiting for approval:")
		for _, line := range waiting {
			fmt.Println("  " + text.Visible(line))
		}
		if yes {
			return nil
		}
		return confirm()
	})
	switch {
	case err != nil:
		return err
	case len(approved) == 0:
		return say("Nothing waits for approval.")
	}
	return say("Approved.")
}

func confirm() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return text.Error("nothing is approved, because there is no terminal to ask in",
			"Run it in a terminal, or add --yes")
	}
	fmt.Print("Commands run outside the agent's sandbox. Approve all of this? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing is approved")
	}
	return nil
}
