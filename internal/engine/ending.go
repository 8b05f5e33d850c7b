package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/state"
)

// userCommandTimeout bounds --on-pass and --on-end, which the agent waits for.
const userCommandTimeout = 15 * time.Second

// RunEndActions is called by whoever finds that a loop has paused or ended. For the first of them, it runs
// what the user asked for then. It returns the announcement.
func RunEndActions(store *state.Store, s loop.State, warnings ...string) string {
	ended := s.Status != loop.Paused
	first := (s.Terms.OnEnd != "" || s.Terms.Notify) && store.Once(fmt.Sprint("stopped ", s.ID, s.Resumes, ended))
	if first && ended {
		warnings = append(warnings, runUserCommand(store, s, "--on-end", s.Terms.OnEnd))
	}
	if s.Reason == loop.FileDeleted && s.Progress.Last.Name != "" {
		if repo, err := checkpoint.Open(store.Root); err == nil && repo.Stashes() > s.Progress.Last.Stashes {
			warnings = append(warnings, "files were stashed in the last pass, and may be yours: see `git stash list`")
		}
	}
	for _, warning := range warnings {
		if warning != "" && !slices.Contains(s.Warnings, warning) {
			s.Warnings = append(slices.Clip(s.Warnings), warning)
		}
	}
	if first && s.Terms.Notify {
		notify(string(s.Status) + ": " + s.Reason)
	}
	return EndMessage(s)
}

// EndMessage announces a loop that has paused or ended.
func EndMessage(s loop.State) string { return s.Ending(ResumeCommand(s)) }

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
