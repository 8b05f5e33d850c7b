//go:build realhost

package realhost

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func claudeDriver() driver {
	return driver{
		name:     "claude",
		open:     func(r *rig) conversation { return openClaude(r) },
		openLive: func(r *rig) liveConversation { return openClaudeUI(r) },
	}
}

// claudePrint is a conversation held through `claude -p`, with one process for each message.
type claudePrint struct {
	r       *rig
	id      string
	started bool
	output  strings.Builder
}

func openClaude(r *rig) *claudePrint {
	var random [16]byte
	_, _ = rand.Read(random[:])
	return &claudePrint{r: r, id: fmt.Sprintf("%x-%x-4%.3s-8%.3s-%x",
		random[:4], random[4:6], fmt.Sprintf("%x", random[6:8]), fmt.Sprintf("%x", random[8:10]), random[10:])}
}

func (c *claudePrint) say(text string) {
	c.r.t.Helper()
	session := "--session-id"
	if c.started {
		session = "--resume"
	}
	cmd := c.r.command("claude", "-p", session, c.id, "--output-format", "stream-json", "--verbose", "--permission-mode", "default")
	cmd.Stdin = strings.NewReader(text)
	p := c.r.start(cmd)
	p.wait() // an API error exits 1, and is part of some tests
	c.started = len(claudeTranscripts(c.r, c.id)) > 0
	for line := range strings.Lines(p.output()) {
		// The user lines echo what the model was sent, which the user does not see.
		if record := gjson.Parse(line); !record.IsObject() {
			c.output.WriteString(line)
		} else if record.Get("type").Str != "user" && record.Get("subtype").Str != "init" {
			writeStrings(&c.output, record)
		}
	}
}

func (c *claudePrint) shown() string { return c.output.String() }

func claudeTranscripts(r *rig, session string) []string {
	files, _ := filepath.Glob(filepath.Join(r.home, ".claude", "projects", "*", session+".jsonl"))
	return files
}

// claudeUI is a conversation in the terminal UI.
type claudeUI struct {
	*terminal
	// stateFile is where the program says whether it is busy, and typed when it was last given input.
	stateFile string
	typed     time.Time
}

func openClaudeUI(r *rig, flags ...string) *claudeUI {
	r.t.Helper()
	t := r.terminal(append([]string{"claude", "--permission-mode", "default"}, flags...)...)
	pid := strings.TrimSpace(t.tmux("display-message", "-p", "#{pane_pid}"))
	c := &claudeUI{terminal: t, stateFile: filepath.Join(r.home, ".claude", "sessions", pid+".json")}
	c.await("❯")
	c.settle()
	return c
}

func (c *claudeUI) state() gjson.Result {
	content, _ := os.ReadFile(c.stateFile) // missing until the program is up
	return gjson.ParseBytes(content)
}

func (c *claudeUI) begin(text string) {
	c.r.t.Helper()
	c.typed = time.Now()
	c.enter(text)
}

func (c *claudeUI) settle() {
	c.r.t.Helper()
	// The program is idle for a moment between a turn and a message that was queued behind it.
	var since int64
	var seen time.Time
	c.r.eventually("Claude Code to be idle", func() bool {
		state := c.state()
		changed := state.Get("statusUpdatedAt").Int()
		if status := state.Get("status").Str; status == "" || status == "busy" || changed < c.typed.UnixMilli() {
			return false
		}
		if changed != since {
			since, seen = changed, time.Now()
		}
		return time.Since(seen) > 300*time.Millisecond
	})
}

func (c *claudeUI) say(text string) {
	c.r.t.Helper()
	c.begin(text)
	c.settle()
}

// queue types during a turn, and waits for the transcript to show that the host holds the text.
func (c *claudeUI) queue(text string) {
	c.r.t.Helper()
	c.enter(text)
	c.r.eventually(text+" to be queued", func() bool {
		for _, file := range claudeTranscripts(c.r, c.state().Get("sessionId").Str) {
			for line := range strings.Lines(c.r.read(file)) {
				if gjson.Get(line, "operation").Str == "enqueue" && strings.Contains(gjson.Get(line, "content").Str, text[1:]) {
					return true
				}
			}
		}
		return false
	})
}

func (c *claudeUI) cancel() { c.queue("/cancel-ralph") }

func (c *claudeUI) interrupt() {
	c.r.t.Helper()
	c.press("Escape")
	c.settle()
	// Before a turn's first output, Esc puts the prompt back in the input box.
	c.press("C-e", "C-u")
}

func (c *claudeUI) shown() string { return c.screen() }
