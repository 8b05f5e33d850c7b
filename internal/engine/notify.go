package engine

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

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
