// Command ralph-loop keeps a coding agent at work until its task is really done.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"ralph-loop/hook"
	_ "ralph-loop/internal/stack" // for the hook's start-up time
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
	if argv[0] == "hook" && (len(argv) != 2 || !isHelp(argv[1])) {
		hook.Run(hookOptions(argv[1:]), os.Stdin, os.Stdout, os.Stderr)
		return 0
	}

	err := execute(argv[0], argv[1:]...)
	if status, said := errors.AsType[exitStatus](err); err == nil || said {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "ralph-loop:", text.Printable(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused {
		return exitUsage
	}
	return exitFailure
}

// say prints text that ends in a newline.
func say(text string) error {
	_, err := fmt.Println(strings.TrimRight(text, "\n"))
	return err
}

// sayOutcome prints what was done, if anything, even if a later step failed.
func sayOutcome(notice string, err error) error {
	if notice == "" {
		return err
	}
	return errors.Join(say(notice), err)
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
