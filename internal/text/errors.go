package text

import "errors"

// An error that a user may see has one form. The cause comes first, in lower case, since it follows
// "ralph-loop: ". The hint is what to do next: a sentence on a line of its own, with no full stop.

// Error returns an error with its hint.
func Error(cause, hint string) error { return Hint(errors.New(cause), hint) }

// Hint adds the next step to an error.
func Hint(cause error, hint string) error { return &hinted{cause, hint} }

type hinted struct {
	cause error
	hint  string
}

func (e *hinted) Error() string { return e.cause.Error() + "\n" + e.hint }

func (e *hinted) Unwrap() error { return e.cause }
