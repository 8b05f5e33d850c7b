// Package copilot is all that we know of GitHub Copilot CLI.
package copilot

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

const (
	// blockCap is the number of continuations in a row that it honours. Nothing lifts it.
	blockCap = 8
	// projectVariable is set for hooks alone.
	projectVariable = "COPILOT_PROJECT_DIR"
)

// Spec is Copilot CLI's row in the table of hosts.
func Spec() host.Spec {
	return host.Spec{
		Host:      adapter{},
		Wrote:     wrote,
		Borrows:   "claude",
		Sandboxed: sandboxed,
		Variables: host.Variables{
			Marker: "COPILOT_CLI", Session: "COPILOT_AGENT_SESSION_ID",
			Others: []string{
				projectVariable, "COPILOT_HOOK_DIR", "COPILOT_LOADER_PID",
				"COPILOT_CLI_BINARY_VERSION", "COPILOT_CLI_RESOLVED_DIST_DIR",
			},
		},
		Versions: host.Versions{Tried: "1.0.102"},
		Headless: host.Headless{
			EditArgs: "--allow-tool write", CommandArgs: "--allow-all-tools", PathArgs: "--allow-all-paths",
			Modes:   "--allow-all --yolo --allow-all-paths --sandbox --no-sandbox",
			Sandbox: &host.Sandbox{Needs: "slirp4netns iptables", Args: sandboxArgs},
			Guard:   guard, HooksOff: hooksOff, Provider: provider, Confine: confine,
			Arguments: arguments, Prompt: prompt, Reader: newReader,
		},
		Install:    install,
		Doctor:     doctor,
		SampleStop: `{"hook_event_name":"Stop","timestamp":"2026-01-01T00:00:00.000Z","stop_reason":"end_turn"}`,
	}
}

// sandboxed goes by the file that Copilot CLI writes at every start. Its sandbox shows hooks a stand-in for the home
// folder, without that file, and throws away what they write there.
func sandboxed() (fix string) {
	if os.Getenv(projectVariable) == "" || disk.Exists(filepath.Join(configDir(nil), "config.json")) {
		return ""
	}
	return "Add it to sandbox.userPolicy.filesystem.readwritePaths in " +
		filepath.Join(configDir(nil), "settings.json") + ", or use `ralph-loop run --host copilot`"
}

// wrote goes by the time, which Claude Code leaves out. The others that give it name a transcript at every event.
func wrote(payload gjson.Result) bool {
	return payload.Get("timestamp").Exists() &&
		(payload.Get("stop_reason").Exists() || !payload.Get("transcript_path").Exists())
}

type adapter struct{ host.Usual }

func (adapter) Traits() host.Traits {
	// Copilot CLI cuts nothing; the room only keeps a huge task from filling the model's context.
	return host.Traits{
		Name: "copilot", Title: "Copilot CLI", Sigil: "/",
		Room: 100_000, FirstRoom: 100_000, Tokens: true, ToolCalls: true, Holds: true, Stamps: true,
		Goal: "autopilot",
		Withheld: "GITHUB_TOKEN, COPILOT_GITHUB_TOKEN, COPILOT_PROVIDER_*, " +
			"ANTHROPIC_API_KEY, OPENAI_API_KEY and Azure's keys",
	}
}

func (adapter) Parse(payload []byte) host.Event {
	event, fields := host.Format{Shells: []string{"Bash"}}.Parse(payload)
	event.Project = os.Getenv(projectVariable)
	switch parent := fields.Get("parent_agent_id").Str; {
	case parent != "" && event.Kind == host.Tool:
		event.Session = conversationOf(parent)
	case parent != "":
		event.Kind, event.Continued, event.Cause = host.Ignored, false, ""
	case event.Kind == host.Prompt:
		readPrompt(&event, fields.Get("prompt").Str)
	case event.Kind == host.Closed && fields.Get("reason").Str == "error":
		event.Kind, event.Cause = host.Interrupt, "an API error"
	}
	if event.Transcript == "" && event.Kind != host.Stop {
		event.Transcript = transcriptOf(event.Session)
	}
	return event
}

// readPrompt sorts what reaches the prompt hook, which is all that starts a turn.
func readPrompt(event *host.Event, prompt string) {
	if strings.HasPrefix(prompt, host.PassPrefix) {
		event.Kind, event.Pass = host.Continuing, int(host.NumberAfter(prompt, host.PassPrefix))
		return
	}
	goal, plans := strings.CutPrefix(prompt, "/"+host.PlanCommand)
	switch name, args := host.TypedCommand(asTyped(prompt), "/"); {
	case name != "":
		event.Kind, event.Command, event.Args = host.Command, name, args
	case plans && !host.StartsWord(goal):
		// Only the terminal UI expands a skill.
		event.Kind, event.Command, event.Args = host.Command, host.PlanCommand, strings.TrimSpace(goal)
	case strings.HasPrefix(prompt, "<system_notification>"):
		event.Kind = host.Wake
	}
}

// asTyped turns the text that the terminal UI sends for a skill back into the line that was typed.
func asTyped(prompt string) string {
	rest, isSkill := strings.CutPrefix(prompt, `The user explicitly invoked the "`)
	if !isSkill {
		return prompt
	}
	command, rest, _ := strings.Cut(rest, `"`)
	_, args, _ := strings.Cut(rest, "\nARGUMENTS: ")
	return command + " " + strings.TrimSuffix(strings.TrimSpace(args), "</skill-context>")
}

// Render puts a notice on a line of its own before the answer, as progress. The user is shown no systemMessage.
func (a adapter) Render(event host.Event, answer host.Answer) []byte {
	if answer.Halt {
		return host.Output{Decision: "block", Reason: answer.Notice}.Line()
	}
	var notice []byte
	if answer.Notice != "" {
		notice = host.Output{Type: "progress", Message: answer.Notice}.Line()
	}
	if answer.Context != "" {
		return append(notice, host.Output{Context: answer.Context}.Line()...)
	}
	answer.Notice = ""
	return append(notice, a.Usual.Render(event, answer)...)
}
