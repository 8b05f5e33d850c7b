// Package check runs one of a loop's commands and reduces its output to evidence.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

const (
	firstPoll = time.Second
	lastPoll  = 30 * time.Second
	// maxLog keeps a command that prints for ever from filling the disk.
	maxLog = 2 << 30
	noExit = -1
)

// Runner runs checks in a project.
type Runner struct {
	Root string
	// Shell is the loop's, or empty for the one that this process would pick.
	Shell string
	// Env is added to our own environment.
	Env []string
	// Timeout bounds one check, polling included. Zero is loop.DefaultCheckTimeout.
	Timeout time.Duration
	// CreateLog opens the file for a check's full output. If it is nil or fails, the check runs without one.
	CreateLog func(name string) (*os.File, error)
	// Process, if set, runs in place of the shell.
	Process *exec.Cmd
}

// SyntaxError refuses a command that the loop's shell cannot read, which would fail whatever the agent did.
func SyntaxError(loopsShell, command string) error {
	if shell.IsPortable(command) || cmp.Or(loopsShell, proc.PickShell()) == proc.Cmd {
		return nil
	}
	// Some take more than the standard asks, so this one is asked. With -n it runs nothing.
	cmd := proc.InShell(loopsShell, "")
	cmd.Args, cmd.Stdin = []string{"sh", "-n"}, strings.NewReader(command)
	if said, err := cmd.CombinedOutput(); err != nil && len(said) > 0 {
		return text.Error("sh cannot read `"+text.Visible(command)+"`: "+text.OneLine(string(said), 200),
			"Mend its quotes and brackets or, if it is written for bash, put it in `bash -c '...'`")
	}
	return nil
}

// Run runs c and returns it with its result. While the command exits with c.PendingExit, it is run again.
func (r Runner) Run(ctx context.Context, c loop.Check, logName string) loop.Check {
	if r.Timeout <= 0 {
		r.Timeout = loop.DefaultCheckTimeout
	}
	began := proc.Now()
	ctx, cancel := proc.WithTimeout(ctx, r.Timeout)
	defer cancel()

	c = loop.Check{Role: c.Role, Command: c.Command, Name: c.Name, Item: c.Item,
		PerItem: c.PerItem, PendingExit: c.PendingExit}
	log := io.Discard
	if r.CreateLog != nil {
		if file, err := r.CreateLog(logName); err == nil && file != nil {
			defer func() { _ = file.Close() }()
			log, c.Log = &logWriter{file: file, room: maxLog}, file.Name()
		}
	}
	result := r.poll(ctx, c, log)
	result.Millis = proc.Now().Sub(began).Milliseconds()
	return result
}

func (r Runner) poll(ctx context.Context, c loop.Check, log io.Writer) loop.Check {
	result := r.attempt(ctx, c, log)
	for pause := firstPoll; c.PendingExit != 0 && result.Exit == c.PendingExit; pause = min(2*pause, lastPoll) {
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		next := r.attempt(ctx, c, log)
		if next.Exit == noExit && ctx.Err() != nil {
			// The last full answer says what we were waiting for.
			result.Result, result.Cause = loop.Unavailable, "still pending when it "+next.Cause
			return result
		}
		result = next
	}
	return result
}

func (r Runner) attempt(ctx context.Context, c loop.Check, log io.Writer) loop.Check {
	output := newDigest(r.Root, log)
	var stdout, stderr numberWatcher
	cmd := r.Process
	if cmd == nil {
		cmd = proc.InShell(r.Shell, c.Command)
		cmd.Dir = r.Root
	}
	place := fork.Of(r.Root)
	// If this fails, it is tried again when the loop stops.
	defer func() { _ = place.ReturnInstalls(c.Command) }()
	cmd.Env = place.Environ(cmd.Environ(), r.Env...)
	cmd.Stdout, cmd.Stderr = output, output
	if c.Role == loop.RoleScore {
		cmd.Stdout, cmd.Stderr = io.MultiWriter(output, &stdout), io.MultiWriter(output, &stderr)
	}
	c.Exit, c.Cause = r.outcome(proc.Run(ctx, cmd))
	if c.Exit == 127 {
		if word, instead := shell.NeedsBash(c.Command); word != "" {
			c.Cause += "; sh may lack `" + word + "`, so " + instead
		}
	}
	if c.Role == loop.RoleScore && c.Cause == "" {
		c = readScore(c, stdout.last(), stderr.last())
	}
	switch {
	case c.Cause != "":
		c.Result = loop.Unavailable
	case c.Exit == 0, c.Role == loop.RoleScore:
		c.Result = loop.Passed
	default:
		c.Result = loop.Failed
	}
	excerpt, sum := output.finish()
	c.Output, c.Fingerprint = excerpt, fmt.Sprintf("%016x", sum+uint64(c.Exit))
	if c.Result == loop.Failed || c.Role == loop.RoleScore && c.Exit != 0 {
		c.FailedTests, c.MoreFailed, c.Fault = output.tests.names(), output.tests.more, output.tests.fault
	}
	return c
}

// outcome returns the exit status, and the cause if the command could not do its job.
func (r Runner) outcome(err error) (exit int, cause string) {
	var exited *exec.ExitError
	switch {
	case err == nil:
		return 0, ""
	case errors.Is(err, context.DeadlineExceeded):
		return noExit, "timed out after " + r.Timeout.String()
	case errors.Is(err, context.Canceled):
		return noExit, "was cancelled"
	case !errors.As(err, &exited):
		return noExit, "could not start: " + err.Error()
	}
	if status, ok := exited.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), ""
	}
	exit = exited.ExitCode()
	switch exit {
	case 75:
		cause = "temporary failure (exit 75)"
	case 126:
		cause = "not executable (exit 126)"
	case 127, 9009: // 9009 is cmd.exe's
		cause = fmt.Sprintf("command not found (exit %d)", exit)
	}
	return exit, cause
}

// logWriter never fails: a full disk must not change a check's result.
type logWriter struct {
	file *os.File
	room int64
}

func (w *logWriter) Write(p []byte) (int, error) {
	if w.room > 0 {
		w.room -= int64(len(p))
		if _, err := w.file.Write(p); err != nil {
			w.room = 0
		} else if w.room <= 0 {
			_, _ = w.file.WriteString("\n[the log is cut here, at 2 GB]\n")
		}
	}
	return len(p), nil
}
