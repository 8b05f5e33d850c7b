package host

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/jsondoc"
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
	var out Object
	switch {
	case answer.Continue != "":
		out = out.Text("decision", "block").Text("reason", answer.Continue)
	case answer.Halt:
		return out.Raw("continue", []byte("false")).Text("stopReason", answer.Notice).Line()
	case answer.Deny != "":
		out = out.Raw("hookSpecificOutput", Object{}.Text("hookEventName", event.Name).
			Text("permissionDecision", "deny").Text("permissionDecisionReason", answer.Deny).Closed())
	case answer.Context != "":
		out = out.Raw("hookSpecificOutput", Object{}.Text("hookEventName", event.Name).
			Text("additionalContext", answer.Context).Closed())
	}
	return out.Text("systemMessage", answer.Notice).Line()
}

// Object is a JSON object being written. It spares every stop the start-up cost of reflection.
type Object []byte

// Raw adds a field whose value is JSON already.
func (o Object) Raw(key string, value []byte) Object {
	separator := byte(',')
	if len(o) == 0 {
		separator = '{'
	}
	return append(append(append(o, separator), jsondoc.Quote(key)+":"...), value...)
}

// Text adds a string field, unless it is empty.
func (o Object) Text(key, value string) Object {
	if value == "" {
		return o
	}
	return append(o.Raw(key, nil), jsondoc.Quote(value)...)
}

// Closed returns an object that has at least one field.
func (o Object) Closed() []byte { return append(o, '}') }

// Line returns the object as a hook's output, or nothing if it has no field.
func (o Object) Line() []byte {
	if len(o) == 0 {
		return nil
	}
	return append(o.Closed(), '\n')
}
