package host

import (
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// claude is Claude Code.
type claude struct{}

func (claude) Traits() Traits {
	// Cost reaches the transcript only when the program exits, too late to stop a loop.
	return Traits{
		Name: "claude", Title: "Claude Code", Sigil: "/",
		Room: 48000, FirstRoom: 9500, Tokens: true, ToolCalls: true, Holds: true,
	}
}

func (claude) Parse(payload []byte) Event {
	fields := gjson.ParseBytes(payload)
	event := newEvent(fields, payload, "Stop")
	event.Turn, event.Project = fields.Get("prompt_id").Str, os.Getenv("CLAUDE_PROJECT_DIR")
	if event.Name != "PreToolUse" && fields.Get("agent_id").Str != "" {
		return event
	}
	switch event.Name {
	case "Stop":
		event.Kind, event.Continued = Stop, fields.Get("stop_hook_active").Bool()
		event.Subagents = claudeSubagents(fields.Get("background_tasks"))
	case "UserPromptExpansion":
		if event.Command = ownCommand(fields.Get("command_name").Str); event.Command != "" {
			event.Kind, event.Args = Command, fields.Get("command_args").Str
		}
	case "UserPromptSubmit":
		// For one of our commands, its UserPromptExpansion comes next.
		prompt := fields.Get("prompt").Str
		event.Kind = Prompt
		if event.Command, _ = TypedCommand(prompt, "/"); claudeNotification(prompt) {
			event.Kind = Wake
		}
	case "PreToolUse":
		event.Kind = Tool
		switch fields.Get("tool_name").Str {
		case "Bash", "PowerShell", "Monitor":
			event.Shell = fields.Get("tool_input.command").Str
		}
	case "StopFailure":
		event.Kind, event.Cause = Interrupt, claudeFailure(fields.Get("error").Str)
	case "SessionStart":
		event.Kind = startKind(fields)
	case "SessionEnd":
		event.Kind, event.Cause = Closed, closeCause(fields)
	}
	return event
}

// claudeSubagents leaves out background shells: a dev server never ends, so nothing would wake the loop.
func claudeSubagents(tasks gjson.Result) int {
	running := 0
	for _, task := range tasks.Array() {
		kind, status := task.Get("type").Str, task.Get("status").Str
		if (kind == "subagent" || kind == "workflow") && (status == "running" || status == "pending" || status == "") {
			running++
		}
	}
	return running
}

// ownCommand returns which of our commands name is, with or without a plugin's prefix.
func ownCommand(name string) string {
	switch name = name[strings.LastIndexByte(name, ':')+1:]; name {
	case LoopCommand, CancelCommand:
		return name
	}
	return ""
}

func claudeNotification(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<task-notification>")
}

func claudeFailure(code string) string {
	switch code {
	case "rate_limit":
		return "a rate limit"
	case "authentication_failed":
		return "a login error"
	case "billing_error":
		return "a billing error"
	}
	return "an API error"
}

func (claude) Render(event Event, answer Answer) []byte {
	var out object
	switch {
	case answer.Continue != "":
		out = out.text("decision", "block").text("reason", answer.Continue)
	case answer.Halt:
		return out.raw("continue", []byte("false")).text("stopReason", answer.Notice).line()
	case answer.Deny != "":
		out = out.raw("hookSpecificOutput", object{}.text("hookEventName", event.Name).
			text("permissionDecision", "deny").text("permissionDecisionReason", answer.Deny).closed())
	case answer.Context != "":
		out = out.raw("hookSpecificOutput", object{}.text("hookEventName", event.Name).
			text("additionalContext", answer.Context).closed())
	}
	return out.text("systemMessage", answer.Notice).line()
}
