//go:build realhost

package realhost

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

func copilotDriver() driver {
	return driver{
		name:     "copilot",
		open:     func(r *rig) conversation { return &copilotPrint{r: r, id: newSessionID()} },
		openLive: func(r *rig) liveConversation { return openCopilotUI(r) },
		cannot:   map[string]string{"thirty passes with tools": "it drops the ninth continuation whatever the agent does"},
	}
}

// copilotPrint is a conversation held through `copilot -p`, with one process for each message.
type copilotPrint struct {
	r      *rig
	id     string
	output string
}

func (c *copilotPrint) say(text string) {
	c.r.t.Helper()
	p := c.r.start(c.r.command("copilot", "--allow-all-tools", "--session-id", c.id, "-p", text))
	p.wait() // a refusal or an API error exits 1, and is part of some tests
	c.output += p.output()
}

func (c *copilotPrint) shown() string { return c.output }

// copilotUI is a conversation in the terminal UI.
type copilotUI struct {
	*terminal
	id string
	// written is the size of the transcript when the user last typed.
	written int
}

// copilotIdle is in the bottom line, unless that says what it is working on.
const copilotIdle = "/ commands"

func openCopilotUI(r *rig) *copilotUI {
	r.t.Helper()
	c := &copilotUI{id: newSessionID()}
	c.terminal = r.terminal("copilot", "--allow-all-tools", "--session-id", c.id)
	c.await(copilotIdle)
	// Skills load after the first screen.
	c.write("/ralph-lo")
	c.await("Repeat a task")
	c.press("C-u")
	c.await(copilotIdle)
	return c
}

func copilotTranscript(r *rig, id string) string {
	content, _ := os.ReadFile(filepath.Join(r.home, ".copilot", "session-state", id, "events.jsonl"))
	return string(content)
}

func (c *copilotUI) transcript() string { return copilotTranscript(c.r, c.id) }

func (c *copilotUI) begin(text string) {
	c.r.t.Helper()
	c.written = len(c.transcript())
	// The space at the end closes the list of commands.
	c.enter(text + " ")
}

func (c *copilotUI) awaitRecord(text string) {
	c.r.t.Helper()
	c.r.eventually(text+" in the transcript", func() bool { return strings.Contains(c.transcript()[c.written:], text) })
}

func (c *copilotUI) settle() {
	c.r.t.Helper()
	size := 0
	steadily(c.r, "Copilot CLI to be idle", func() bool {
		before := size
		size = len(c.transcript())
		return size > c.written && size == before && shows(c.screen(), copilotIdle)
	})
}

func (c *copilotUI) say(text string) {
	c.r.t.Helper()
	c.begin(text)
	c.awaitRecord(`"userPromptSubmitted"`)
	c.settle()
}

func (c *copilotUI) cancel() {
	c.r.t.Helper()
	c.begin("/cancel-ralph")
	c.awaitRecord(`"name":"cancel-ralph"`)
}

// interrupt is Esc twice in quick succession. Before any output, that also puts the prompt back for editing.
func (c *copilotUI) interrupt() {
	c.r.t.Helper()
	c.r.eventually("Esc to end the turn", func() bool {
		c.press("Escape")
		time.Sleep(100 * time.Millisecond)
		c.press("Escape")
		return within(3*time.Second, func() bool { return !shows(c.screen(), "esc esc") })
	})
	// What is put back is also taken out of the transcript.
	c.written = 0
	if !within(time.Second, func() bool { return shows(c.screen(), copilotIdle) }) {
		c.press("C-c")
	}
	c.settle()
}

func (c *copilotUI) shown() string { return c.screen() }
