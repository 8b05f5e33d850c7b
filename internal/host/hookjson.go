package host

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// Format is one host's variant of the hook JSON that all of them share.
type Format struct {
	// Stop, Prompt and Tool are its names for those events, if they are not the usual ones.
	Stop, Prompt, Tool string
	// Shells are the tools that run a command line.
	Shells []string
}

// Parse reads what all hosts say alike, and returns the payload's fields for the rest. A payload that
// names no event is a stop.
func (f Format) Parse(payload []byte) (Event, gjson.Result) {
	fields, stop := gjson.ParseBytes(payload), cmp.Or(f.Stop, "Stop")
	event := Event{
		Name:       cmp.Or(fields.Get("hook_event_name").String(), stop),
		Session:    fields.Get("session_id").Str,
		Cwd:        fields.Get("cwd").Str,
		Transcript: fields.Get("transcript_path").Str,
		Payload:    payload,
	}
	switch event.Name {
	case stop:
		event.Kind, event.Continued = Stop, fields.Get("stop_hook_active").Bool()
	case cmp.Or(f.Prompt, "UserPromptSubmit"):
		event.Kind = Prompt
	case cmp.Or(f.Tool, "PreToolUse"):
		event.Kind = Tool
		if slices.Contains(f.Shells, fields.Get("tool_name").Str) {
			event.Shell = fields.Get("tool_input.command").Str
		}
	case "SessionStart":
		event.Kind = Opened
		if fields.Get("source").Str == "compact" {
			event.Kind = Compacted
		}
	case "SessionEnd":
		event.Kind, event.Cause = Closed, "the conversation being closed"
		if fields.Get("reason").Str == "clear" {
			event.Cause = "/clear"
		}
	}
	return event, fields
}

// Usual is embedded in a Host, for the methods in which it does not depart from the shared hook JSON.
type Usual struct{}

// Inspect takes the last message from the payload.
func (Usual) Inspect(stop Event, _ string) Pass {
	return Pass{Message: gjson.GetBytes(stop.Payload, "last_assistant_message").Str}
}

// Render writes the shared form of an answer.
func (Usual) Render(event Event, answer Answer) []byte {
	out := Output{SystemMessage: answer.Notice}
	switch {
	case answer.Continue != "":
		out.Decision, out.Reason = "block", answer.Continue
	case answer.Halt:
		out = Output{Continue: new(false), StopReason: answer.Notice}
	case answer.Deny != "":
		out.ForEvent = EventOutput{Event: event.Name, Permission: "deny", PermissionReason: answer.Deny}
	case answer.Context != "":
		out.ForEvent = EventOutput{Event: event.Name, Context: answer.Context}
	}
	return out.Line()
}

// Output is what a hook prints. Each host knows some of its fields.
type Output struct {
	Decision      string      `json:"decision,omitempty"`
	Reason        string      `json:"reason,omitempty"`
	Continue      *bool       `json:"continue,omitempty"`
	StopReason    string      `json:"stopReason,omitempty"`
	ForEvent      EventOutput `json:"hookSpecificOutput,omitzero"`
	SystemMessage string      `json:"systemMessage,omitempty"`
	Type          string      `json:"type,omitempty"`
	Message       string      `json:"message,omitempty"`
	Context       string      `json:"additionalContext,omitempty"`
}

// EventOutput is the part that only one kind of event takes.
type EventOutput struct {
	Event            string `json:"hookEventName"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
	Context          string `json:"additionalContext,omitempty"`
}

// Line returns the output as JSON, or nothing if it is empty.
func (o Output) Line() []byte {
	if o == (Output{}) {
		return nil
	}
	return []byte(ToJSON(o, "") + "\n")
}
