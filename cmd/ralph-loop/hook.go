package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/hook"
	"ralph-loop/internal/text"
)

const hookHelp = `Reads one hook event on stdin, and answers on stdout. An event with no hook_event_name is a
stop. It always exits with 0. ralph-loop with no command and piped input does the same.

Example:
  echo '{"session_id":"s","cwd":".","last_assistant_message":"hi"}' | ralph-loop hook`

// hookCommand is only for help and completion.
func hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", Usage: "answer one hook event (hosts call this)",
		ArgsUsage: "[flags]", Description: hookHelp,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "host", Usage: "the host `H`: {host names} (default: told from the event)"},
			&cli.StringFlag{Name: "via", Usage: "this registration's `NAME`, so that an event through two counts once"},
		},
	}
}

// hookOptions reads the hook's two flags by hand: it runs on every turn, and may never fail.
func hookOptions(argv []string) (options hook.Options) {
	for len(argv) > 0 {
		name, value, joined := strings.Cut(argv[0], "=")
		argv = argv[1:]
		if !joined && len(argv) > 0 {
			value, argv = argv[0], argv[1:]
		}
		switch {
		case name == "--host" && value != "":
			options.Host = value
		case name == "--via" && value != "":
			options.Via = value
		default:
			cause := fmt.Errorf("the hook is registered with %q, which it cannot use", name)
			options.Fault = text.Hint(cause, "Run `ralph-loop install` to repair it")
		}
	}
	return options
}
