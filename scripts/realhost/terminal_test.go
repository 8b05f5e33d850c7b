//go:build realhost

package realhost

import (
	"fmt"
	"strings"
	"time"
)

// terminal is a program under the rig's own tmux server.
type terminal struct {
	r    *rig
	name string
}

// terminal starts a program in a window tall enough to keep a short loop on screen.
func (r *rig) terminal(command ...string) *terminal {
	r.t.Helper()
	r.terminals++
	t := &terminal{r: r, name: fmt.Sprintf("t%d", r.terminals)}
	r.run("tmux", append([]string{
		"-f", "/dev/null", "start-server", ";", "set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";",
		"new-session", "-d", "-s", t.name, "-x", "160", "-y", "120", "env",
	}, command...)...)
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("the screen of %s:\n%s", command[0], t.screen())
		}
	})
	return t
}

func (t *terminal) tmux(command string, args ...string) string {
	t.r.t.Helper()
	return t.r.run("tmux", append([]string{command, "-t", t.name}, args...)...)
}

// screen returns the window's text with its scrollback, less blank lines.
func (t *terminal) screen() string {
	t.r.t.Helper()
	var lines []string
	for line := range strings.Lines(t.tmux("capture-pane", "-p", "-J", "-S", "-")) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// await waits for text to be on screen, however it is wrapped.
func (t *terminal) await(text string) {
	t.r.t.Helper()
	t.r.eventually(fmt.Sprintf("%q on screen", text), func() bool { return shows(t.screen(), text) })
}

// press sends keys by their tmux names, such as Enter, Escape or C-c.
func (t *terminal) press(keys ...string) {
	t.r.t.Helper()
	t.tmux("send-keys", keys...)
}

// choose moves a menu down until it shows selected. A menu that has only just opened ignores keys.
func (t *terminal) choose(selected string) {
	t.r.t.Helper()
	var pressed time.Time
	t.r.eventually(fmt.Sprintf("%q on screen", selected), func() bool {
		if shows(t.screen(), selected) {
			return true
		}
		if time.Since(pressed) > 3*time.Second {
			t.press("Down")
			pressed = time.Now()
		}
		return false
	})
	t.press("Enter")
}

// write types one line of text without Enter, and waits for its end to be echoed.
func (t *terminal) write(text string) {
	t.r.t.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	end := squeeze(text)
	end = end[max(len(end)-12, 0):]
	before := strings.Count(squeeze(t.screen()), end)
	t.tmux("send-keys", "-l", "--", text)
	t.r.eventually(fmt.Sprintf("the echo of %q", text), func() bool { return strings.Count(squeeze(t.screen()), end) > before })
}

// enter types a line and presses Enter. The pause keeps a host from taking the key as part of a paste.
func (t *terminal) enter(text string) {
	t.r.t.Helper()
	t.write(text)
	time.Sleep(150 * time.Millisecond)
	t.press("Enter")
}

// awaitExit waits for the program to end.
func (t *terminal) awaitExit() {
	t.r.t.Helper()
	t.r.eventually("the program to exit", func() bool {
		return strings.TrimSpace(t.tmux("display-message", "-p", "#{pane_dead}")) == "1"
	})
}
