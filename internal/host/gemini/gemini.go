// Package gemini is all that we know of Google's Gemini CLI.
package gemini

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

const (
	stopEvent, promptEvent, toolEvent = "AfterAgent", "BeforeAgent", "BeforeTool"
	// projectVariable is set for hooks alone.
	projectVariable = "GEMINI_PROJECT_DIR"
)

// Spec is Gemini CLI's row in the table of hosts.
func Spec() host.Spec {
	return host.Spec{
		Host:  adapter{},
		Wrote: wrote,
		Variables: host.Variables{
			Marker: "GEMINI_CLI", Session: "GEMINI_SESSION_ID",
			Others:     []string{"GEMINI_CLI_IN_SHELL", projectVariable},
			KeptPrefix: "GEMINI_CLI_", // in CI
		},
		Versions: host.Versions{Tried: "0.51.0", Needed: "0.26.0", Lack: "its hooks are missing or off"},
		Headless: host.Headless{
			EditArgs:    "--approval-mode auto_edit",
			CommandArgs: "--approval-mode yolo",
			Modes:       "--approval-mode= --yolo -y",
			Sandbox: &host.Sandbox{
				Args: sandboxArgs, Leaves: ".gitignore .geminiignore",
				Gap: "Gemini CLI writes only to the caches in its setting tools.sandboxAllowedPaths.",
			},
			Guard: guard, Provider: provider, Confine: confine,
			Arguments: arguments, Prompt: prompt, Reader: newReader,
		},
		Install:    install,
		Doctor:     doctor,
		SampleStop: `{"hook_event_name":"AfterAgent","prompt_response":"Not done yet."}`,
	}
}

func wrote(payload gjson.Result) bool {
	name := payload.Get("hook_event_name").Str
	return name == stopEvent || name == promptEvent || name == toolEvent
}

type adapter struct{ host.Usual }

func (adapter) Traits() host.Traits {
	// Gemini CLI cuts nothing; the room only keeps a huge task from filling the model's context.
	return host.Traits{
		Name: "gemini", Title: "Gemini CLI", Sigil: "/",
		Room: 100_000, FirstRoom: 100_000, Tokens: true, ToolCalls: true, PassLabel: "Agent execution blocked",
	}
}

func (adapter) Parse(payload []byte) host.Event {
	format := host.Format{Stop: stopEvent, Prompt: promptEvent, Tool: toolEvent, Shells: []string{"run_shell_command"}}
	event, fields := format.Parse(payload)
	event.Project = os.Getenv(projectVariable)
	switch event.Kind {
	case host.Prompt:
		prompt := fields.Get("prompt").Str
		if strings.HasPrefix(prompt, host.PassPrefix) {
			event.Kind = host.Ignored
		} else if name, args := typedCommand(prompt); name != "" {
			event.Kind, event.Command, event.Args = host.Command, name, args
		}
		if event.Command == host.LoopCommand && isReplay(event.Transcript) {
			event.Args = "--resume"
		}
	case host.Compacted:
		event.Kind = host.Opened
	}
	return event
}

// typedCommand finds what was typed. A command file's prompt opens with its name in brackets, and
// Gemini CLI appends the typed line after a blank one, unless the command was given no text.
func typedCommand(prompt string) (name, args string) {
	first, _, _ := strings.Cut(prompt, "\n")
	switch tag := strings.TrimSpace(first); tag {
	case "[" + host.LoopCommand + "]", "[" + host.CancelCommand + "]":
		name = strings.Trim(tag, "[]")
	case "[loophaus]":
	default:
		return host.TypedCommand(prompt, "/")
	}
	for rest, more := prompt, true; more; _, rest, more = strings.Cut(rest, "\n\n") {
		if typed, args := host.TypedCommand(rest, "/"); typed != "" {
			return typed, args
		}
	}
	return name, ""
}

// isReplay reports whether Gemini CLI is sending the last typed line again, as it does when the
// user turns its loop detection off. Read as a new start, that would set the count back to zero.
func isReplay(transcript string) bool {
	for record := range host.NewestFirst(transcript, host.MostRead) {
		if kind, said := record.Get("type"), record.Get("content").Str; kind.Exists() {
			return kind.Str == "info" && strings.HasPrefix(said, "Loop detection has been disabled")
		}
	}
	return false
}

func (a adapter) Render(event host.Event, answer host.Answer) []byte {
	switch {
	case answer.Halt:
		// Unlike "continue": false, a denial keeps the command out of the model's history.
		return host.Output{Decision: "deny", Reason: answer.Notice}.Line()
	case answer.Deny != "":
		return host.Output{Decision: "deny", Reason: answer.Deny, SystemMessage: answer.Notice}.Line()
	}
	return a.Usual.Render(event, answer)
}

// Inspect reads the transcript, because prompt_response holds every pass so far, and because AfterAgent
// also fires when Gemini CLI gives a turn up. A position is the digest of the message that was judged,
// then the length and digest of that stop's prompt_response.
func (adapter) Inspect(stop host.Event, since string) host.Pass {
	var before [3]int64
	copy(before[:], host.ReadPosition(since))
	response := gjson.GetBytes(stop.Payload, "prompt_response").Str
	var pass host.Pass
	last, failed := lastRecord(stop.Transcript)
	judged := host.Digest([]byte(last.Get("[id,timestamp,content]").Raw))
	switch seen := before[1]; {
	case !last.Exists():
		pass.Message = response
		if 0 < seen && seen <= int64(len(response)) && host.Digest([]byte(response[:seen])) == before[2] {
			pass.Message = response[seen:]
		}
	case failed:
		pass.Halted = "the turn was cut short by an API error"
	case last.Get("type").Str == "user" || last.Get("toolCalls.0").Exists():
		pass.Halted = "Gemini CLI ended the turn early (Esc, an API error or its own loop detection)"
	case judged == before[0]:
		pass.Halted = "Gemini CLI ended the run (a limit on turns, or its own loop detection)"
	default:
		pass.Message = textOf(last.Get("content"))
	}
	pass.Position = host.Position(judged, int64(len(response)), host.Digest([]byte(response)))
	return pass
}

// lastRecord returns the last message of the user's or the model's, and whether an error
// follows one of the user's.
func lastRecord(path string) (last gjson.Result, failed bool) {
	for record := range host.NewestFirst(path, host.MostRead) {
		switch record.Get("type").Str {
		case "gemini":
			return record, false
		case "user":
			return record, failed
		case "error":
			failed = true
		}
	}
	return last, false
}

// textOf reads content that is either text or a list of parts.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		if !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").Str)
		}
	}
	return text.String()
}

// Meter includes the subagents' transcripts, which lie in a folder named after the conversation.
func (adapter) Meter(event host.Event, cursor string, from time.Time) (loop.Usage, string, error) {
	c := host.ReadCursor(cursor, from)
	var subagents []string
	if event.Transcript != "" && filepath.IsLocal(event.Session) {
		subagents = c.ChangedIn(filepath.Join(filepath.Dir(event.Transcript), event.Session))
	}
	return c.Meter(event, subagents, countRecord)
}

// countRecord counts a message once, though it is written again at each change, and a tool call when
// its result goes back to the model.
func countRecord(file *host.FileCursor, record []byte) (used loop.Usage) {
	if !bytes.Contains(record, []byte(`"tokens"`)) && !bytes.Contains(record, []byte(`"functionResponse"`)) {
		return used
	}
	fields := gjson.ParseBytes(record)
	id, at, tokens := fields.Get("id").Str, host.RecordTime(record), fields.Get("tokens")
	switch kind := fields.Get("type").Str; {
	case kind == "user" && at >= file.At:
		used.ToolCalls = fields.Get("content.#.functionResponse|#").Int()
	case kind == "gemini" && tokens.IsObject() && id != file.ID && at >= file.At:
		file.ID, file.At = id, at
		used = host.Tokens(tokens, "input", "cached", "output", "thoughts", "tool")
	}
	return used
}
