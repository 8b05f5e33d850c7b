package host

import (
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// opencode is OpenCode, as reported by plugin/opencode/ralph-loop.js. That plugin speaks Claude Code's
// hook format, and puts in the payload what other hosts keep in a transcript.
type opencode struct{}

func (opencode) Traits() Traits {
	// OpenCode cuts nothing; the room only keeps a huge task from filling the model's context.
	return Traits{
		Name: "opencode", Title: "OpenCode", Sigil: "/",
		Room: 100_000, FirstRoom: 100_000, Tokens: true, Cost: true, ToolCalls: true,
	}
}

func (opencode) Parse(payload []byte) Event {
	fields := gjson.ParseBytes(payload)
	event := newEvent(fields, payload, "Stop")
	event.Turn, event.OneShot = fields.Get("prompt_id").Str, fields.Get("one_shot").Bool()
	switch event.Name {
	case "Stop":
		event.Kind, event.Continued = Stop, fields.Get("stop_hook_active").Bool()
		event.Subagents = int(amount(fields.Get("subagents")))
	case "UserPromptExpansion":
		switch name := fields.Get("command_name").Str; name {
		case LoopCommand, CancelCommand, PlanCommand:
			event.Kind, event.Command, event.Args = Command, name, fields.Get("command_args").Str
		}
	case "UserPromptSubmit":
		event.Kind = Prompt
	case "PreToolUse":
		event.Kind = Tool
		if fields.Get("tool_name").Str == "bash" {
			event.Shell = fields.Get("tool_input.command").Str
		}
	case "StopFailure":
		event.Kind, event.Cause = Interrupt, opencodeFailure(fields)
	case "SessionStart":
		event.Kind = startKind(fields)
	case "SessionEnd":
		event.Kind, event.Cause = Closed, closeCause(fields)
	}
	return event
}

// opencodeFailure puts into words one of OpenCode's error names, or one of the plugin's.
func opencodeFailure(fields gjson.Result) string {
	name, status := fields.Get("error").Str, fields.Get("status").Int()
	switch {
	case name == "PromptUnsent":
		details := fields.Get("error_details").Str
		return "a failure to send the next pass (" + strings.ToValidUTF8(details[:min(len(details), 200)], "") + ")"
	case name == "ReplyUnread":
		return "a failure to read the agent's reply"
	case name == "PermissionRejected":
		return "a rejected permission"
	case name == "ContextOverflowError":
		return "a full context window"
	case status == 429:
		return "a rate limit"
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

func (opencode) Render(event Event, answer Answer) []byte { return claude{}.Render(event, answer) }

func (opencode) Inspect(stop Event, _ string) Pass {
	return Pass{Message: gjson.GetBytes(stop.Payload, "last_assistant_message").Str}
}

// Meter reads the plugin's marks: running totals, oldest first, each a list of the time in Unix
// milliseconds, tokens, cache reads, cost and tool calls. A new epoch starts them again from zero.
func (opencode) Meter(event Event, cursor string, from time.Time) (loop.Usage, string, error) {
	usage := gjson.GetBytes(event.Payload, "usage")
	marks := usage.Get("marks").Array()
	if len(marks) == 0 {
		return loop.Usage{}, cursor, errors.New("OpenCode's plugin sent no usage; update it with ralph-loop install")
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
	grown := func(column string) int64 { return max(amount(last.Get(column))-amount(first.Get(column)), 0) }
	dollars := func(mark gjson.Result) float64 { return min(max(mark.Get("3").Num, 0), mostCounted) }
	used := loop.Usage{Tokens: grown("1"), CacheReads: grown("2"), Cost: max(dollars(last)-dollars(first), 0), ToolCalls: grown("4")}
	return used, string(object{}.text("epoch", epoch).raw("mark", []byte(last.Raw)).closed()), nil
}
