// Command ralph-loop keeps a coding agent at work until its task is really done.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"ralph-loop/hook"
	"ralph-loop/internal/config"
	"ralph-loop/internal/text"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() { os.Exit(dispatch(os.Args[1:])) }

// usageError is a mistake on the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func misuse(cause, hint string) error { return usageError{text.Error(cause, hint)} }

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func dispatch(argv []string) int {
	switch {
	case len(argv) == 0 && term.IsTerminal(0):
		argv = []string{"help"}
	case len(argv) == 0:
		argv = []string{"hook"}
	case argv[0] == "--host" || strings.HasPrefix(argv[0], "--host="):
		argv = append([]string{"hook"}, argv...)
	}
	if argv[0] == "hook" && !wantsHelp(argv[1:]) {
		hook.Run(hookOptions(argv[1:]), os.Stdin, os.Stdout, os.Stderr)
		return 0
	}

	cmd, err := lookup(argv[0])
	if argv = argv[1:]; err == nil && cmd.onLoop {
		argv, err = pickLoop(argv)
	}
	if err == nil {
		err = cmd.run(argv)
	}
	if errors.Is(err, config.ErrHelp) {
		err = help([]string{cmd.name})
	}
	if status, said := errors.AsType[exitStatus](err); err == nil || said {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "ralph-loop:", text.Printable(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused {
		return exitUsage
	}
	return exitFailure
}

func wantsHelp(argv []string) bool { return len(argv) == 1 && (argv[0] == "--help" || argv[0] == "-h") }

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

// parseFlags reads a command's flags, and returns its at most maxWords other arguments. define may be nil.
func parseFlags(argv []string, maxWords int, define func(*flag.FlagSet)) ([]string, error) {
	flags := &flag.FlagSet{}
	if define != nil {
		define(flags)
	}
	words, rest, err := config.Scan(flags, argv)
	words = append(words, rest...)
	switch {
	case err != nil:
		return nil, usageError{err}
	case len(words) > maxWords:
		cause := fmt.Sprintf("the argument %q is one too many", words[maxWords])
		return nil, misuse(cause, "Add --help to see what the command takes")
	}
	return words, nil
}

// oneSwitch defines the flags of a command that has only this one.
func oneSwitch(name string, on *bool) func(*flag.FlagSet) {
	return func(flags *flag.FlagSet) { flags.BoolVar(on, name, false, "") }
}

// say prints text that ends in a newline.
func say(text string) error {
	_, err := fmt.Println(strings.TrimRight(text, "\n"))
	return err
}

func printWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "ralph-loop: warning:", text.OneLine(warning, 0))
	}
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
