// Package proc runs commands so that nothing they start outlives them, or us.
package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// grace is how long a process has between the request to end and the kill.
const grace = 350 * time.Millisecond

// Run runs cmd in a process group of its own and waits for it, like cmd.Run.
// When ctx ends first, it ends the whole process tree and returns ctx.Err().
// After a normal exit it ends whatever the command left running in its group.
func Run(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, (*tree).endStragglers) }

// RunAndSweep is Run that ends the whole tree after a normal exit too, daemons included.
func RunAndSweep(ctx context.Context, cmd *exec.Cmd) error { return run(ctx, cmd, (*tree).end) }

func run(ctx context.Context, cmd *exec.Cmd, afterExit func(*tree)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var output relays
	if err := output.attach(cmd); err != nil {
		return errors.Join(err, output.finish())
	}
	if cmd.WaitDelay == 0 {
		// A straggler may hold standard input open without reading it.
		cmd.WaitDelay = grace
	}
	tree, err := startListed(cmd)
	if err != nil {
		return errors.Join(err, output.finish())
	}
	defer tree.release()
	defer unlist(tree)

	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
		afterExit(tree)
	case <-ctx.Done():
		tree.end()
		<-exited //nolint:errcheck // it only says that we killed the command
		err = ctx.Err()
	}
	if outputErr := output.finish(); err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return outputErr
	}
	return err
}

// detach starts a process that nobody waits for.
func detach(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
