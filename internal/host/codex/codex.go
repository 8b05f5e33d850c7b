// Package codex is all that we know of OpenAI's Codex CLI.
package codex

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// Spec is Codex's row in the table of hosts.
func Spec() host.Spec {
	return host.Spec{
		Host:  adapter{},
		Wrote: func(p gjson.Result) bool { return p.Get("turn_id").Exists() && !p.Get("prompt_id").Exists() },
		Variables: host.Variables{
			Marker: "CODEX_THREAD_ID", Session: "CODEX_THREAD_ID", Others: []string{"CODEX_SESSION_ID"},
		},
		Versions: host.Versions{Tried: "0.150.0", Needed: "0.124.0", Lack: "its hooks are missing or off"},
		Headless: host.Headless{
			EditArgs: "--sandbox workspace-write",
			PathArgs: "--sandbox danger-full-access",
			Modes: "--sandbox= -s= --full-auto --approve-for-me --yolo " +
				"--dangerously-bypass-approvals-and-sandbox",
			Sandbox: &host.Sandbox{Trial: "sandbox --", Args: sandboxArgs},
			Guard:   guard, HooksOff: hooksOff, Confine: confine,
			Arguments: arguments, Prompt: prompt, Reader: newReader,
		},
		Install:    install,
		Doctor:     doctor,
		SampleStop: `{"hook_event_name":"Stop","last_assistant_message":"Not done yet.","turn_id":"1"}`,
	}
}

type adapter struct{ host.Usual }

func (adapter) Traits() host.Traits {
	// Codex cuts the middle out of hook text over 10,000 bytes. It measures before it escapes for XML.
	return host.Traits{
		Name: "codex", Title: "Codex", Sigil: "$",
		Room: 9900, FirstRoom: 9900, Tokens: true, ToolCalls: true, Goal: "/goal", PassLabel: "Blocked by hook",
	}
}

func (adapter) Parse(payload []byte) host.Event {
	event, fields := host.Format{Shells: []string{"Bash"}}.Parse(payload)
	event.Turn = fields.Get("turn_id").Str
	switch {
	case event.Kind != host.Tool && fields.Get("agent_id").Str != "":
		// A subagent's task arrives as a prompt, under the main conversation's id.
		event.Kind, event.Continued, event.Cause = host.Ignored, false, ""
	case event.Kind == host.Prompt:
		if name, args := host.TypedCommand(withoutSkillLink(fields.Get("prompt").Str), "$/"); name != "" {
			event.Kind, event.Command, event.Args = host.Command, name, args
		}
	case event.Name == "Interrupt":
		event.Kind, event.Cause = host.Interrupt, "an interruption"
	}
	return event
}

// Inspect takes the provider from the record that opens the transcript.
func (a adapter) Inspect(stop host.Event, since string) host.Pass {
	pass := a.Usual.Inspect(stop, since)
	pass.Route.Model = gjson.GetBytes(stop.Payload, "model").Str
	pass.Route.Provider = opening(stop.Transcript).Get("model_provider").Str
	return pass
}

// withoutSkillLink turns a leading [$skill](path), as Codex writes a skill that was picked from a list,
// into $skill.
func withoutSkillLink(prompt string) string {
	if link, ok := strings.CutPrefix(strings.TrimSpace(prompt), "[$"); ok {
		name, rest, _ := strings.Cut(link, "](")
		if _, args, closed := strings.Cut(rest, "SKILL.md)"); closed {
			return "$" + name + args
		}
	}
	return prompt
}

// Render keeps to the fields that Codex knows for each event: any other fails the hook.
func (a adapter) Render(event host.Event, answer host.Answer) []byte {
	switch {
	case event.Kind == host.Closed:
		return nil
	case event.Kind == host.Stop:
		answer = host.Answer{Notice: answer.Notice, Continue: answer.Continue}
	case event.Kind == host.Interrupt, event.Kind == host.Ignored:
		answer = host.Answer{Notice: answer.Notice}
	case answer.Halt && typedMidTurn(event):
		// Refusing text that was typed into a running turn ends the turn with no Stop, and leaves a
		// stale banner on the screen.
		answer = host.Answer{Notice: answer.Notice, Context: midTurnContext(event) + answer.Notice}
	}
	return a.Usual.Render(event, answer)
}

func midTurnContext(event host.Event) string {
	if event.Command == host.CancelCommand {
		return "[ralph-loop] The user has cancelled the loop. " +
			"Stop working, and say in one line where things stand. They were told: "
	}
	return "[ralph-loop] The user's last command has been answered and asks nothing of you. " +
		"Carry on. They were told: "
}

// typedMidTurn reports whether a prompt was typed into a turn that was already under way.
func typedMidTurn(event host.Event) bool {
	for record := range host.NewestFirst(event.Transcript, host.MostRead) {
		switch record.Get("payload.type").Str {
		case "task_started", "task_complete", "turn_aborted":
			return false
		case "item_completed", "token_count":
			return true
		}
	}
	return event.Command == host.CancelCommand && !disk.Exists(event.Transcript)
}

func (adapter) Meter(event host.Event, cursor string, from time.Time) (loop.Usage, string, error) {
	c := host.ReadCursor(cursor, from)
	return c.Meter(event, otherTranscripts(event, c), countRecord)
}

// otherTranscripts lists the conversation's other transcripts. Each subagent writes one of its own, under
// sessions/YYYY/MM/DD, that opens with the conversation's id.
func otherTranscripts(event host.Event, c host.Cursor) []string {
	root := filepath.Join(event.Transcript, "..", "..", "..", "..")
	if filepath.Base(root) != "sessions" || event.Session == "" {
		return nil
	}
	// UTC spares loading the time zone; two days cover it, and a subagent that was already at work.
	firstDay := time.UnixMilli(c.Since).UTC().AddDate(0, 0, -2).Format("2006/01/02")
	days, _ := fs.Glob(os.DirFS(root), "*/*/*")
	var paths []string
	for _, day := range days {
		if day < firstDay {
			continue
		}
		for _, path := range c.ChangedIn(filepath.Join(root, day)) {
			if path != event.Transcript && opening(path).Get("session_id").Str == event.Session {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// opening is the first record, which describes the conversation.
func opening(transcript string) (payload gjson.Result) {
	for record := range host.OldestFirst(transcript) {
		return record.Get("payload")
	}
	return payload
}

// countRecord counts a tool call once it has a result, so the call that is about to run is left out.
func countRecord(file *host.FileCursor, record []byte) loop.Usage {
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
		now := readTokens(total)
		more := loop.Usage{Tokens: now.Tokens - file.Tokens, CacheReads: now.CacheReads - file.Reads}
		// A fork's totals start at its parent's, and an overflowing context resets them.
		if file.Tokens == 0 && last.IsObject() || more.Tokens < 0 || more.CacheReads < 0 {
			more = readTokens(last)
		}
		file.Tokens, file.Reads = now.Tokens, now.CacheReads
		return more
	}
	return loop.Usage{}
}

func readTokens(usage gjson.Result) loop.Usage {
	return host.Tokens(usage, "input_tokens", "cached_input_tokens", "output_tokens")
}
