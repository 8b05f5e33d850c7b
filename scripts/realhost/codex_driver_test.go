//go:build realhost

package realhost

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

const codexTrustAll = "--dangerously-bypass-hook-trust"

func codexDriver() driver {
	return driver{
		name:     "codex",
		open:     func(r *rig) conversation { return &codexExec{r: r, flags: []string{codexTrustAll}} },
		openLive: func(r *rig) liveConversation { return openCodexUI(r, codexTrustAll) },
		mute:     true,
	}
}

// codexText writes a command as a skill. The space at the end closes the list of skills.
func codexText(text string) string {
	if command, ok := strings.CutPrefix(text, "/"); ok {
		return "$" + command + " "
	}
	return text
}

// codexExec is a conversation held through `codex exec`, with one process for each message.
type codexExec struct {
	r      *rig
	flags  []string
	id     string
	output string
}

func (c *codexExec) say(text string) {
	c.r.t.Helper()
	args := append([]string{"exec", "--json", "--sandbox", "danger-full-access"}, c.flags...)
	if c.id != "" {
		args = append(args, "resume", c.id)
	}
	p := c.r.start(c.r.command("codex", append(args, "--", codexText(text))...))
	p.wait() // an API error exits 1, and is part of some tests
	c.output += p.output()
	for line := range strings.Lines(p.output()) {
		if id := gjson.Get(line, "thread_id").Str; id != "" {
			c.id = id
		}
	}
}

func (c *codexExec) shown() string { return c.output }

// codexUI is a conversation in the terminal UI.
type codexUI struct {
	*terminal
	// begun is the number of turns that had started when the user last typed.
	begun int
}

// trustInCodex answers the question that Codex asks about a new folder.
func trustInCodex(r *rig) {
	r.t.Helper()
	settings := filepath.Join(r.home, ".codex", "config.toml")
	if trust := fmt.Sprintf("\n[projects.%q]\n", r.project); !strings.Contains(r.read(settings), trust) {
		r.write(settings, r.read(settings)+trust+"trust_level = \"trusted\"\n")
	}
}

func startCodexUI(r *rig, flags ...string) *codexUI {
	r.t.Helper()
	trustInCodex(r)
	return &codexUI{terminal: r.terminal(append([]string{"codex", "--sandbox", "danger-full-access", "-c", "tui.animations=false"}, flags...)...)}
}

func openCodexUI(r *rig, flags ...string) *codexUI {
	r.t.Helper()
	c := startCodexUI(r, flags...)
	c.await("scripted default")
	return c
}

// turns counts the turns that have started and ended, by the transcripts that a terminal UI wrote.
func (c *codexUI) turns() (started, ended int) {
	files, _ := filepath.Glob(filepath.Join(c.r.home, ".codex", "sessions", "*", "*", "*", "*.jsonl"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		if text := string(content); gjson.Get(text, "payload.source").Str != "exec" {
			started += strings.Count(text, `"type":"task_started"`)
			ended += strings.Count(text, `"type":"task_complete"`) + strings.Count(text, `"type":"turn_aborted"`)
		}
	}
	return started, ended
}

func (c *codexUI) begin(text string) {
	c.r.t.Helper()
	c.begun, _ = c.turns()
	c.enter(codexText(text))
}

func (c *codexUI) settle() {
	c.r.t.Helper()
	steadily(c.r, "Codex to be idle", func() bool {
		started, ended := c.turns()
		return started > c.begun && ended >= started && !shows(c.screen(), "esc to interrupt")
	})
}

func (c *codexUI) say(text string) {
	c.r.t.Helper()
	c.begin(text)
	c.settle()
}

// steer types into a running turn. Codex hands the text over before the model's next step.
func (c *codexUI) steer(text string) {
	c.r.t.Helper()
	c.enter(codexText(text))
	c.await("↳ " + strings.TrimSpace(codexText(text)))
}

func (c *codexUI) cancel() { c.steer("/cancel-ralph") }

func (c *codexUI) interrupt() {
	c.r.t.Helper()
	c.press("Escape")
	c.settle()
}

func (c *codexUI) shown() string { return c.screen() }
