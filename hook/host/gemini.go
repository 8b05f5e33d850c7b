package host

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// passPrefix begins every prompt of ours.
const passPrefix = "[ralph-loop] Pass "

// gemini is Google's Gemini CLI.
type gemini struct{}

func (gemini) Traits() Traits {
	// Gemini CLI cuts nothing; the room only keeps a huge task from filling the model's context.
	return Traits{Name: "gemini", Title: "Gemini CLI", Sigil: "/", Room: 100_000, FirstRoom: 100_000, Tokens: true, ToolCalls: true}
}

func (gemini) Parse(payload []byte) Event {
	fields := gjson.ParseBytes(payload)
	event := newEvent(fields, payload, "AfterAgent")
	event.Project = os.Getenv("GEMINI_PROJECT_DIR")
	switch event.Name {
	case "AfterAgent":
		event.Kind, event.Continued = Stop, fields.Get("stop_hook_active").Bool()
	case "BeforeAgent":
		prompt := fields.Get("prompt").Str
		if strings.HasPrefix(prompt, passPrefix) {
			break
		}
		event.Kind = Prompt
		if event.Command, event.Args = geminiCommand(prompt); event.Command != "" {
			event.Kind = Command
		}
		if event.Command == LoopCommand && geminiReplays(event.Transcript) {
			event.Args = "--resume"
		}
	case "BeforeTool":
		event.Kind = Tool
		if fields.Get("tool_name").Str == "run_shell_command" {
			event.Shell = fields.Get("tool_input.command").Str
		}
	case "SessionStart":
		event.Kind = Opened
	case "SessionEnd":
		event.Kind, event.Cause = Closed, closeCause(fields)
	}
	return event
}

// geminiCommand finds what was typed. A command file's prompt opens with its name in brackets, and
// Gemini CLI appends the typed line after a blank one, unless the command was given no text.
func geminiCommand(prompt string) (name, args string) {
	first, _, _ := strings.Cut(prompt, "\n")
	switch tag := strings.TrimSpace(first); tag {
	case "[" + LoopCommand + "]", "[" + CancelCommand + "]":
		name = strings.Trim(tag, "[]")
	case "[loophaus]":
	default:
		return TypedCommand(prompt, "/")
	}
	for rest, more := prompt, true; more; _, rest, more = strings.Cut(rest, "\n\n") {
		if typed, args := TypedCommand(rest, "/"); typed != "" {
			return typed, args
		}
	}
	return name, ""
}

// geminiReplays reports whether Gemini CLI is sending the last typed line again, as it does when the
// user turns its loop detection off. Read as a new start, that would set the count back to zero.
func geminiReplays(path string) bool {
	t, err := openTranscript(path)
	if err != nil {
		return false
	}
	defer t.close()
	for record := range t.backward(0) {
		if fields := gjson.ParseBytes(record.Text); fields.Get("type").Exists() {
			return fields.Get("type").Str == "info" && strings.HasPrefix(fields.Get("content").Str, "Loop detection has been disabled")
		}
	}
	return false
}

func (gemini) Render(event Event, answer Answer) []byte {
	switch {
	case answer.Halt:
		// Unlike "continue": false, a denial keeps the command out of the model's history.
		return object{}.text("decision", "deny").text("reason", answer.Notice).line()
	case answer.Deny != "":
		return object{}.text("decision", "deny").text("reason", answer.Deny).text("systemMessage", answer.Notice).line()
	}
	return claude{}.Render(event, answer)
}

// Inspect reads the transcript, because prompt_response holds every pass so far, and because AfterAgent
// also fires when Gemini CLI gives a turn up. A position is the digest of the message that was judged,
// then the length and digest of that stop's prompt_response.
func (gemini) Inspect(stop Event, since string) Pass {
	var before [3]int64
	for i, field := range strings.SplitN(since, ".", len(before)) {
		before[i], _ = strconv.ParseInt(field, 36, 64)
	}
	response := gjson.GetBytes(stop.Payload, "prompt_response").Str
	var pass Pass
	last, failed := geminiLastRecord(stop.Transcript)
	judged := digest([]byte(last.Get("[id,timestamp,content]").Raw))
	switch seen := before[1]; {
	case !last.Exists():
		pass.Message = response
		if 0 < seen && seen <= int64(len(response)) && digest([]byte(response[:seen])) == before[2] {
			pass.Message = response[seen:]
		}
	case failed:
		pass.Halted = "the turn was cut short by an API error"
	case last.Get("type").Str == "user" || last.Get("toolCalls.0").Exists():
		pass.Halted = "Gemini CLI ended the turn early (Esc, an API error or its own loop detection)"
	case judged == before[0]:
		pass.Halted = "Gemini CLI ended the run (a limit on turns, or its own loop detection)"
	default:
		pass.Message = geminiText(last.Get("content"))
	}
	pass.Position = strconv.FormatInt(judged, 36) + "." + strconv.FormatInt(int64(len(response)), 36) + "." +
		strconv.FormatInt(digest([]byte(response)), 36)
	return pass
}

// geminiLastRecord returns the last message of the user's or the model's, and whether an error
// follows one of the user's.
func geminiLastRecord(path string) (last gjson.Result, failed bool) {
	t, err := openTranscript(path)
	if err != nil {
		return last, false
	}
	defer t.close()
	for record := range t.backward(0) {
		switch gjson.GetBytes(record.Text, "type").Str {
		case "gemini":
			return gjson.ParseBytes(record.Text), false
		case "user":
			return gjson.ParseBytes(record.Text), failed
		case "error":
			failed = true
		}
	}
	return last, false
}

// geminiText reads content that is either text or a list of parts.
func geminiText(content gjson.Result) string {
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
func (gemini) Meter(event Event, cursor string, from time.Time) (loop.Usage, string, error) {
	l := openLedger(cursor, from)
	var subagents []string
	if event.Transcript != "" && filepath.IsLocal(event.Session) {
		folder := filepath.Join(filepath.Dir(event.Transcript), event.Session)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if l.changed(entry) {
				subagents = append(subagents, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return l.meter(event, subagents, geminiCount)
}

// geminiCount counts a message once, though it is written again at each change, and a tool call when
// its result goes back to the model.
func geminiCount(acct *account, record []byte) (used loop.Usage) {
	if !bytes.Contains(record, []byte(`"tokens"`)) && !bytes.Contains(record, []byte(`"functionResponse"`)) {
		return used
	}
	fields := gjson.ParseBytes(record)
	id, at, tokens := fields.Get("id").Str, recordTime(record), fields.Get("tokens")
	switch kind := fields.Get("type").Str; {
	case kind == "user" && at >= acct.At:
		used.ToolCalls = fields.Get("content.#.functionResponse|#").Int()
	case kind == "gemini" && tokens.IsObject() && id != acct.ID && at >= acct.At:
		acct.ID, acct.At = id, at
		used.CacheReads = amount(tokens.Get("cached"))
		used.Tokens = max(amount(tokens.Get("input"))-used.CacheReads, 0) +
			amount(tokens.Get("output")) + amount(tokens.Get("thoughts")) + amount(tokens.Get("tool"))
	}
	return used
}
