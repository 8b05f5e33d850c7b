package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/state"
)

// userCommandTimeout bounds --on-pass and --on-end, which the agent waits for.
const userCommandTimeout = 15 * time.Second

// runUserCommand gives a command the status as JSON, and returns what went wrong or "". It changes no decision.
func runUserCommand(store *state.Store, s loop.State, flag, command string) (problem string) {
	if command == "" {
		return ""
	}
	name := "the " + flag + " command `" + command + "`"
	if !slices.Contains(s.Allowed, command) {
		return name + " waits for `ralph-loop allow`"
	}
	timeout := min(userCommandTimeout, s.Terms.Timeout())
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	status, err := json.Marshal(View(store, s))
	if err == nil {
		cmd := proc.Shell(command)
		cmd.Dir, cmd.Stdin = store.Root, bytes.NewReader(append(status, '\n'))
		cmd.Env = append(cmd.Environ(), pathFor(s))
		err = proc.Run(ctx, cmd)
	}
	switch {
	case err == nil:
		return ""
	case ctx.Err() != nil:
		return name + " timed out after " + loop.ShortDuration(timeout)
	}
	return name + " failed: " + err.Error()
}
