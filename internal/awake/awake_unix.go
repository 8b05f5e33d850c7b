//go:build unix

// Package awake keeps the machine from going to sleep.
package awake

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

// patience is how long the system's tool may take to get its lock.
const patience = 5 * time.Second

// inhibitor holds sleep off for as long as its cat runs. The screen may still lock.
func inhibitor() *exec.Cmd {
	if runtime.GOOS == "darwin" {
		return exec.Command("caffeinate", "-i", "cat")
	}
	return exec.Command("systemd-inhibit", "--what=sleep", "--who=ralph-loop", "--why=A loop is running", "cat")
}

// Keep holds sleep off until release is called, or this process ends in any way.
func Keep() (release func(), err error) {
	cmd := inhibitor()
	tool := cmd.Args[0]
	if cmd.Err != nil {
		return nil, errors.New(tool + " is not on PATH")
	}
	input, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	var complaint strings.Builder
	echoed, ended := make(firstWrite, 1), make(chan struct{})
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Dir = input, echoed, &complaint, "/"
	ctx, cancel := context.WithCancel(context.Background())
	var exit error
	go func() {
		exit = proc.Run(ctx, cmd)
		close(ended)
	}()
	release = func() {
		cancel()
		<-ended
		_, _ = lifeline.Close(), input.Close()
	}
	// The line comes back once the lock is held. If it cannot be written, the wait below runs out.
	_, _ = lifeline.WriteString("\n")
	cause := "it did not answer"
	select {
	case <-echoed:
		return release, nil
	case <-ended:
		if exit != nil {
			cause = cmp.Or(text.OneLine(complaint.String(), 120), exit.Error())
		}
	case <-time.After(patience):
	}
	release()
	return nil, errors.New(tool + ": " + cause)
}

// firstWrite is a writer that only tells that it was written to.
type firstWrite chan struct{}

func (w firstWrite) Write(output []byte) (int, error) {
	select {
	case w <- struct{}{}:
	default:
	}
	return len(output), nil
}
