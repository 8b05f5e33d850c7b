package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"ralph-loop/internal/history"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// userCommandTimeout bounds --on-pass, --on-pause and --on-end, which the agent waits for.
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
	ctx, cancel := proc.WithTimeout(context.Background(), timeout)
	defer cancel()
	status, err := json.Marshal(history.View(store, s))
	if err == nil {
		cmd := proc.InShell(s.Shell, command)
		cmd.Dir, cmd.Stdin = store.Root, bytes.NewReader(append(status, '\n'))
		cmd.Env = append(cmd.Environ(), judge.PathFor(s))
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

const (
	title    = "ralph-loop"
	patience = 5 * time.Second
)

// notify shows a desktop notification, or rings the terminal's bell where there is no desktop.
func notify(message string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if cmd := desktopCommand(text.OneLine(message, 200)); cmd == nil || proc.Run(ctx, cmd) != nil {
		ring()
	}
}

// desktopCommand passes the text as an argument, so that it is never read as a script.
func desktopCommand(text string) *exec.Cmd {
	switch runtime.GOOS {
	case "windows":
		return nil
	case "darwin":
		return exec.Command("osascript", "-e", "on run argv", "-e",
			`display notification (item 1 of argv) with title "`+title+`"`, "-e", "end run", text)
	}
	return exec.Command("notify-send", "--", title, text)
}

// ring writes to the terminal itself, since a hook's output belongs to the host.
func ring() {
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONOUT$"
	}
	terminal, err := os.OpenFile(device, os.O_WRONLY, 0)
	if err != nil {
		terminal = os.Stderr
	} else {
		defer func() { _ = terminal.Close() }()
	}
	_, _ = terminal.WriteString("\a")
}
