//go:build realhost

package realhost

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func geminiDriver() driver {
	return driver{
		name:     "gemini",
		open:     func(r *rig) conversation { return &geminiPrint{r: r, id: newSessionID()} },
		openLive: func(r *rig) liveConversation { return openGeminiUI(r) },
	}
}

func newSessionID() string {
	var random [10]byte
	_, _ = rand.Read(random[:])
	return fmt.Sprintf("%x-0000-4000-8000-%x", random[:4], random[4:])
}

// geminiPrint is a conversation held through `gemini -p`, with one process for each message.
type geminiPrint struct {
	r      *rig
	id     string
	output string
}

func (c *geminiPrint) say(text string) {
	c.r.t.Helper()
	session := "--session-id"
	if c.output != "" {
		session = "--resume"
	}
	p := c.r.start(c.r.command("gemini", "--yolo", session, c.id, "-p", text))
	p.wait() // an API error exits 1, and is part of some tests
	c.output += p.output()
}

func (c *geminiPrint) shown() string { return c.output }

// geminiUI is a conversation in the terminal UI.
type geminiUI struct {
	*terminal
	id string
	// written is the number of messages in the transcript when the user last typed.
	written int
}

func openGeminiUI(r *rig) *geminiUI {
	r.t.Helper()
	c := &geminiUI{id: newSessionID(), written: -1}
	c.terminal = r.terminal("gemini", "--yolo", "--session-id", c.id)
	c.await("Type your message")
	c.settle()
	// Commands load after the first screen, and one typed before that goes to the model as text.
	c.write("/ralph-lo")
	c.await("ralph-loop")
	c.clear()
	return c
}

func (c *geminiUI) clear() {
	c.r.t.Helper()
	c.press("C-u")
	c.await("Type your message")
}

func (c *geminiUI) messages() int {
	count := 0
	files, _ := filepath.Glob(filepath.Join(c.r.home, ".gemini", "tmp", "*", "chats", "session-*"+c.id[:8]+".jsonl"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		count += strings.Count(string(content), "\n{\"id\"")
	}
	return count
}

func (c *geminiUI) begin(text string) {
	c.r.t.Helper()
	c.written = c.messages()
	// In one burst, the input box still looks empty at a "?", which then opens the help.
	c.write(text[:len(text)/2])
	c.enter(text[len(text)/2:])
}

func (c *geminiUI) settle() {
	c.r.t.Helper()
	steadily(c.r, "Gemini CLI to be idle", func() bool {
		return c.messages() > c.written && strings.Contains(c.tmux("display-message", "-p", "#{pane_title}"), "Ready") &&
			!shows(c.screen(), "Executing Hook")
	})
}

func (c *geminiUI) say(text string) {
	c.r.t.Helper()
	c.begin(text)
	c.settle()
}

// cancel starts with Esc, because Gemini CLI takes no command while it is busy.
func (c *geminiUI) cancel() {
	c.r.t.Helper()
	c.interrupt()
	c.say("/cancel-ralph")
}

func (c *geminiUI) interrupt() {
	c.r.t.Helper()
	c.press("Escape")
	c.settle()
	c.clear()
}

func (c *geminiUI) shown() string { return c.screen() }
