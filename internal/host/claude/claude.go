// Package claude is all that we know of Claude Code.
package claude

import (
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

const (
	// BlockCapVariable is the setting, under "env", that holds the block cap. 0 lifts it.
	BlockCapVariable = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"
	defaultBlockCap  = 8
	sessionVariable  = "CLAUDE_CODE_SESSION_ID"
	projectVariable  = "CLAUDE_PROJECT_DIR"
)

// Spec is Claude Code's row in the table of hosts.
func Spec() host.Spec {
	return host.Spec{
		Host: adapter{},
		Variables: host.Variables{
			Marker: sessionVariable, Session: sessionVariable, Project: projectVariable,
			Others: []string{
				"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
				"CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_SSE_PORT", "AI_AGENT",
				"CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_MESSAGING_*",
			},
		},
		Versions: host.Versions{
			Tried: "2.1.191", Needed: "2.1.157", Lack: "it does not load our plugin, so it does not know /ralph-loop",
		},
		Headless: host.Headless{
			EditArgs:    "--permission-mode acceptEdits",
			CommandArgs: "--permission-mode acceptEdits --allowedTools Bash",
			PathArgs:    `--allowedTools Read,Edit,Write --settings {"sandbox":{"enabled":false}}`,
			Modes:       "--permission-mode= --dangerously-skip-permissions",
			Sandbox:     &host.Sandbox{Needs: "socat", Args: sandboxArgs},
			Cost:        true, Guard: guard, HooksOff: hooksOff, Provider: provider, Confine: confine,
			Arguments: arguments, Prompt: prompt, Reader: newReader,
		},
		Install:     install,
		Doctor:      doctor,
		Marketplace: marketplace,
		SampleStop:  `{"hook_event_name":"Stop","last_assistant_message":"Not done yet."}`,
		BlockCap:    defaultBlockCap,
		CapVariable: BlockCapVariable,
	}
}

// shells are the tools that run a command line.
func shells() []string { return []string{"Bash", "PowerShell", "Monitor"} }

type adapter struct{ host.Usual }

func (adapter) Traits() host.Traits {
	// Cost reaches the transcript only when the program exits, too late to stop a loop.
	return host.Traits{
		Name: "claude", Title: "Claude Code", Sigil: "/",
		Room: 48000, FirstRoom: 9500, Tokens: true, ToolCalls: true, Holds: true,
		PassLabel: "Stop hook reported a problem",
	}
}

// Render ends the turn after a final stop, which /goal would otherwise carry on.
func (a adapter) Render(event host.Event, answer host.Answer) []byte {
	if !answer.Final {
		return a.Usual.Render(event, answer)
	}
	return host.Output{
		Continue: new(false), StopReason: "ralph-loop has ended the turn.", SystemMessage: answer.Notice,
	}.Line()
}

func (adapter) Parse(payload []byte) host.Event {
	event, fields := host.Format{Shells: shells()}.Parse(payload)
	event.Turn, event.Project = fields.Get("prompt_id").Str, os.Getenv(projectVariable)
	switch {
	case event.Kind != host.Tool && fields.Get("agent_id").Str != "":
		event.Kind, event.Continued, event.Cause = host.Ignored, false, ""
	case event.Kind == host.Stop:
		event.Subagents, event.Background = running(fields.Get("background_tasks"))
	case event.Kind == host.Prompt:
		// For one of our commands, its UserPromptExpansion comes next.
		prompt := fields.Get("prompt").Str
		event.Command, _ = host.TypedCommand(prompt, "/")
		if isNotification(prompt) {
			event.Kind = host.Wake
		}
	case event.Name == "UserPromptExpansion":
		if name := host.OwnCommand(fields.Get("command_name").Str); name != "" {
			event.Kind, event.Command, event.Args = host.Command, name, fields.Get("command_args").Str
		}
	case event.Name == "StopFailure":
		event.Kind, event.Cause = host.Interrupt, failureCause(fields.Get("error").Str)
	case event.Kind == host.Closed:
		// With -p the host does not wait for StopFailure's hook, and may exit before that has run.
		event.Cause = cmp.Or(finalFailure(event.Transcript), event.Cause)
	}
	return event
}

// running sorts the background tasks that have not ended.
func running(tasks gjson.Result) (subagents int, commands []loop.Background) {
	for _, task := range tasks.Array() {
		if status := task.Get("status").Str; status != "running" && status != "pending" && status != "" {
			continue
		}
		switch id := task.Get("id").Str; task.Get("type").Str {
		case "subagent", "workflow":
			subagents++
		case "shell", "monitor":
			name := cmp.Or(task.Get("command").Str, task.Get("description").Str, id)
			commands = append(commands, loop.Background{ID: id, Text: name})
		}
	}
	return subagents, commands
}

func isNotification(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<task-notification>")
}

func failureCause(code string) string {
	if kind := failureKind(code, 0); kind != host.Crash && kind != host.Outage {
		return host.Failure{Kind: kind}.String()
	}
	return "an API error"
}
