// Package opencode is all that we know of OpenCode. It has no stop hook, so our plugin, in plugin/, speaks
// the shared hook JSON for it, and puts in the payload what other hosts keep in a transcript.
package opencode

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Spec is OpenCode's row in the table of hosts.
func Spec() host.Spec {
	return (&Fork{Name: "opencode", Title: "OpenCode", Prefix: "OPENCODE", Tried: "1.19.5"}).Spec()
}

// Fork is OpenCode, or a program that differs from it in little but its names.
type Fork struct {
	host.Usual
	// Name is its command, and names its folders and settings. Prefix starts the names of its variables.
	Name, Title, Prefix string
	// Tried is its oldest version in which the tests have passed.
	Tried string
	// OtherFile and OtherFolder are older names of its settings files and folders, which it still reads.
	OtherFile, OtherFolder string
	// RunEnv is added to the environment of each headless start.
	RunEnv []string
}

// Spec is the fork's row in the table of hosts.
func (f *Fork) Spec() host.Spec {
	return host.Spec{
		Host: f,
		Variables: host.Variables{
			Marker: f.Prefix,
			Others: []string{
				f.Prefix + "_PID", f.Prefix + "_SESSION_ID", f.Prefix + "_RUN_ID", f.Prefix + "_PROCESS_ROLE",
			},
		},
		Versions: host.Versions{Tried: f.Tried},
		Headless: host.Headless{
			Cost: true, Guard: f.guard, HooksOff: f.pluginsOff, Provider: f.provider, Confine: f.confine,
			Arguments: arguments, Prompt: prompt, Reader: newReader,
		},
		Install:    f.install,
		Doctor:     f.doctor,
		SampleStop: `{"hook_event_name":"Stop","last_assistant_message":"Not done yet."}`,
	}
}

// Traits are the same for every fork, but for the names.
func (f *Fork) Traits() host.Traits {
	// OpenCode cuts nothing; the room only keeps a huge task from filling the model's context.
	return host.Traits{
		Name: f.Name, Title: f.Title, Sigil: "/",
		Room: 100_000, FirstRoom: 100_000, Tokens: true, Cost: true, ToolCalls: true,
	}
}

// Parse reads a payload of our plugin's.
func (*Fork) Parse(payload []byte) host.Event {
	event, fields := host.Format{Shells: []string{"bash"}}.Parse(payload)
	event.Turn, event.OneShot = fields.Get("prompt_id").Str, fields.Get("one_shot").Bool()
	switch event.Name {
	case "Stop":
		event.Subagents = int(host.Sum(fields, "subagents"))
	case "UserPromptExpansion":
		switch name := fields.Get("command_name").Str; name {
		case host.LoopCommand, host.CancelCommand, host.PlanCommand:
			event.Kind, event.Command, event.Args = host.Command, name, fields.Get("command_args").Str
		}
	case "StopFailure":
		event.Kind, event.Cause = host.Interrupt, failureCause(fields)
	}
	return event
}

// Inspect takes the model from the payload too.
func (f *Fork) Inspect(stop host.Event, since string) host.Pass {
	pass := f.Usual.Inspect(stop, since)
	pass.Route.Model = gjson.GetBytes(stop.Payload, "model").Str
	return pass
}

// failureCause puts into words one of OpenCode's error names, or one of the plugin's.
func failureCause(fields gjson.Result) string {
	name, status := fields.Get("error").Str, fields.Get("status").Int()
	switch {
	case name == "PromptUnsent":
		details := fields.Get("error_details").Str
		details = strings.ToValidUTF8(details[:min(len(details), 200)], "")
		return "a failure to send the next pass (" + details + ")"
	case name == "ReplyUnread":
		return "a failure to read the agent's reply"
	case name == "PermissionRejected":
		return "a rejected permission"
	case name == "ContextOverflowError":
		return "a full context window"
	case status == 429:
		return host.RateLimited
	case status == 401, name == "ProviderAuthError":
		return "a login error"
	case status == 402:
		return "a billing error"
	case fields.Get("finish").Str == "content-filter":
		return "the provider's content filter"
	case name == "", name == "MessageAbortedError":
		return "an interruption"
	}
	return "an API error"
}

// Meter reads the plugin's marks: running totals, oldest first, each a list of the time in Unix
// milliseconds, tokens, cache reads, cost and tool calls. A new epoch starts them again from zero.
func (f *Fork) Meter(event host.Event, cursor string, from time.Time) (loop.Usage, string, error) {
	usage := gjson.GetBytes(event.Payload, "usage")
	marks := usage.Get("marks").Array()
	if len(marks) == 0 {
		return loop.Usage{}, cursor, text.Error(f.Title+"'s plugin sent no usage", "Update it with ralph-loop install")
	}
	epoch := usage.Get("epoch").Str + " " + event.Session
	first, last := marks[0], marks[len(marks)-1]
	if before := gjson.Parse(cursor); before.Get("epoch").Str == epoch {
		first = before.Get("mark")
	} else {
		for _, mark := range marks {
			if mark.Get("0").Int() < from.UnixMilli() {
				first = mark
			}
		}
	}
	grown := func(at string) int64 { return max(host.Sum(last, at)-host.Sum(first, at), 0) }
	dollars := func(mark gjson.Result) float64 { return min(max(mark.Get("3").Num, 0), host.MostCounted) }
	used := loop.Usage{Tokens: grown("1"), CacheReads: grown("2"), ToolCalls: grown("4")}
	used.Cost = max(dollars(last)-dollars(first), 0)
	return used, host.ToJSON(map[string]any{"epoch": epoch, "mark": json.RawMessage(last.Raw)}, ""), nil
}
