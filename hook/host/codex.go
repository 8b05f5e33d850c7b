package host

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// codex is OpenAI's Codex CLI.
type codex struct{}

func (codex) Traits() Traits {
	// Codex cuts the middle out of hook text over 10,000 bytes. It measures before it escapes for XML.
	return Traits{Name: "codex", Title: "Codex", Sigil: "$", Room: 9900, FirstRoom: 9900, Tokens: true, ToolCalls: true}
}

func (codex) Parse(payload []byte) Event {
	fields := gjson.ParseBytes(payload)
	event := newEvent(fields, payload, "Stop")
	event.Turn = fields.Get("turn_id").Str
	// A subagent's task arrives as a prompt, under the main conversation's id.
	if event.Name != "PreToolUse" && fields.Get("agent_id").Str != "" {
		return event
	}
	switch event.Name {
	case "Stop":
		event.Kind, event.Continued = Stop, fields.Get("stop_hook_active").Bool()
	case "UserPromptSubmit":
		event.Kind = Prompt
		if event.Command, event.Args = TypedCommand(codexUnlink(fields.Get("prompt").Str), "$/"); event.Command != "" {
			event.Kind = Command
		}
	case "PreToolUse":
		event.Kind = Tool
		if fields.Get("tool_name").Str == "Bash" {
			event.Shell = fields.Get("tool_input.command").Str
		}
	case "Interrupt":
		event.Kind, event.Cause = Interrupt, "an interruption"
	case "SessionStart":
		event.Kind = startKind(fields)
	case "SessionEnd":
		event.Kind, event.Cause = Closed, closeCause(fields)
	}
	return event
}

// codexUnlink turns a leading [$skill](path), as Codex writes a skill that was picked from a list,
// into $skill.
func codexUnlink(prompt string) string {
	if link, ok := strings.CutPrefix(strings.TrimSpace(prompt), "[$"); ok {
		name, rest, _ := strings.Cut(link, "](")
		if _, args, closed := strings.Cut(rest, "SKILL.md)"); closed {
			return "$" + name + args
		}
	}
	return prompt
}

// Render keeps to the fields that Codex knows for each event: any other fails the hook.
func (codex) Render(event Event, answer Answer) []byte {
	switch {
	case event.Kind == Closed:
		return nil
	case event.Kind == Stop:
		answer = Answer{Notice: answer.Notice, Continue: answer.Continue}
	case event.Kind == Interrupt, event.Kind == Ignored:
		answer = Answer{Notice: answer.Notice}
	case answer.Halt && codexMidTurn(event):
		// Refusing text that was typed into a running turn ends the turn with no Stop, and leaves a
		// stale banner on the screen.
		answer = Answer{Notice: answer.Notice, Context: codexAside(event) + answer.Notice}
	}
	return claude{}.Render(event, answer)
}

func codexAside(event Event) string {
	if event.Command == CancelCommand {
		return "[ralph-loop] The user has cancelled the loop. Stop working, and say in one line where things stand. They were told: "
	}
	return "[ralph-loop] The user's last command has been answered and asks nothing of you. Carry on. They were told: "
}

// codexMidTurn reports whether a prompt was typed into a turn that was already under way.
func codexMidTurn(event Event) bool {
	t, err := openTranscript(event.Transcript)
	if err != nil {
		return event.Command == CancelCommand
	}
	defer t.close()
	for record := range t.backward(0) {
		switch gjson.GetBytes(record.Text, "payload.type").Str {
		case "task_started", "task_complete", "turn_aborted":
			return false
		case "item_completed", "token_count":
			return true
		}
	}
	return false
}

func (codex) Inspect(stop Event, _ string) Pass {
	return Pass{Message: gjson.GetBytes(stop.Payload, "last_assistant_message").Str}
}

func (codex) Meter(event Event, cursor string, from time.Time) (loop.Usage, string, error) {
	l := openLedger(cursor, from)
	return l.meter(event, codexThreads(event, l), codexCount)
}

// codexThreads lists the conversation's other transcripts. Each subagent writes one of its own, under
// sessions/YYYY/MM/DD, that opens with the conversation's id.
func codexThreads(event Event, l ledger) []string {
	root := filepath.Join(event.Transcript, "..", "..", "..", "..")
	if filepath.Base(root) != "sessions" || event.Session == "" {
		return nil
	}
	// UTC spares loading the time zone; two days cover it, and a subagent that was already at work.
	firstDay := time.UnixMilli(l.Since).UTC().AddDate(0, 0, -2).Format("2006/01/02")
	days, _ := fs.Glob(os.DirFS(root), "*/*/*")
	var paths []string
	for _, day := range days {
		if day < firstDay {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(root, day))
		for _, entry := range entries {
			path := filepath.Join(root, day, entry.Name())
			if path != event.Transcript && l.changed(entry) && codexSession(path) == event.Session {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func codexSession(path string) string {
	t, err := openTranscript(path)
	if err != nil {
		return ""
	}
	defer t.close()
	for record := range t.forward(0) {
		return gjson.GetBytes(record.Text, "payload.session_id").Str
	}
	return ""
}

// codexCount counts a tool call once it has a result, so the call that is about to run is left out.
func codexCount(acct *account, record []byte) loop.Usage {
	if !bytes.Contains(record, []byte(`_output"`)) && !bytes.Contains(record, []byte(`"token_count"`)) {
		return loop.Usage{}
	}
	payload := gjson.GetBytes(record, "payload")
	switch payload.Get("type").Str {
	case "function_call_output", "custom_tool_call_output":
		return loop.Usage{ToolCalls: 1}
	case "token_count":
		total, last := payload.Get("info.total_token_usage"), payload.Get("info.last_token_usage")
		if !total.IsObject() {
			break
		}
		now := codexTokens(total)
		more := loop.Usage{Tokens: now.Tokens - acct.Tokens, CacheReads: now.CacheReads - acct.Reads}
		// A fork's totals start at its parent's, and an overflowing context resets them.
		if acct.Tokens == 0 && last.IsObject() || more.Tokens < 0 || more.CacheReads < 0 {
			more = codexTokens(last)
		}
		acct.Tokens, acct.Reads = now.Tokens, now.CacheReads
		return more
	}
	return loop.Usage{}
}

func codexTokens(usage gjson.Result) loop.Usage {
	cached := amount(usage.Get("cached_input_tokens"))
	return loop.Usage{Tokens: max(amount(usage.Get("input_tokens"))-cached, 0) + amount(usage.Get("output_tokens")), CacheReads: cached}
}
