package host

import (
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestOpenCodeParse(t *testing.T) {
	failure := func(fields, cause string) parseCase {
		return parseCase{`{"hook_event_name":"StopFailure",` + fields + `}`, Event{Kind: Interrupt, Cause: cause}}
	}
	checkParse(t, opencode{}, []parseCase{
		{`{}`, Event{Kind: Stop}},
		{`{"prompt_id":"7","stop_hook_active":true,"subagents":2}`, Event{Kind: Stop, Turn: "7", Continued: true, Subagents: 2}},
		{`{"hook_event_name":"UserPromptExpansion","command_name":"ralph-loop","command_args":" a  b","one_shot":true}`,
			Event{Kind: Command, Command: LoopCommand, Args: " a  b", OneShot: true}},
		{`{"hook_event_name":"UserPromptExpansion","command_name":"loop-plan"}`, Event{Kind: Command, Command: PlanCommand}},
		{`{"hook_event_name":"UserPromptExpansion","command_name":"review"}`, Event{}},
		{`{"hook_event_name":"UserPromptSubmit","prompt_id":"8"}`, Event{Kind: Prompt, Turn: "8"}},
		{`{"hook_event_name":"PreToolUse","tool_name":"bash","tool_input":{"command":"ls"}}`, Event{Kind: Tool, Shell: "ls"}},
		{`{"hook_event_name":"PreToolUse","tool_name":"task","tool_input":{"command":"/x"}}`, Event{Kind: Tool}},
		{`{"hook_event_name":"SessionStart","source":"resume"}`, Event{Kind: Opened}},
		{`{"hook_event_name":"SessionStart","source":"compact"}`, Event{Kind: Compacted}},
		{`{"hook_event_name":"SessionEnd"}`, Event{Kind: Closed, Cause: "the conversation being closed"}},
		failure(`"error":"MessageAbortedError"`, "an interruption"),
		failure(`"finish":"tool-calls"`, "an interruption"),
		failure(`"finish":"content-filter"`, "the provider's content filter"),
		failure(`"error":"APIError","status":429`, "a rate limit"),
		failure(`"error":"APIError","status":500`, "an API error"),
		failure(`"error":"ProviderAuthError"`, "a login error"),
		failure(`"error":"PermissionRejected"`, "a rejected permission"),
		failure(`"error":"PromptUnsent","error_details":"no such agent"`, "a failure to send the next pass (no such agent)"),
	})
}

func TestOpenCodeMeter(t *testing.T) {
	marks := func(session, epoch, list string) Event {
		return Event{Session: session, Payload: []byte(`{"usage":{"epoch":"` + epoch + `","marks":[` + list + `]}}`)}
	}
	g := gauge{t: t, host: opencode{}, from: time.UnixMilli(200)}
	const first = `[0,0,0,0,0],[100,10,1,0.5,1],[200,30,3,1.5,1],[300,70,3,2,2]`
	g.want("from the time given", marks("s", "a", first), loop.Usage{Tokens: 60, CacheReads: 2, Cost: 1.5, ToolCalls: 1})
	g.want("nothing new", marks("s", "a", first), loop.Usage{})
	g.want("after old marks were dropped", marks("s", "a", `[900,170,3,4,9]`), loop.Usage{Tokens: 100, Cost: 2, ToolCalls: 7})
	g.want("after a restart", marks("s", "b", `[0,0,0,0,0],[950,5,0,0,0]`), loop.Usage{Tokens: 5})
	g.want("in another session", marks("t", "b", `[0,0,0,0,0],[990,8,0,0,0]`), loop.Usage{Tokens: 8})
	if _, _, err := (opencode{}).Meter(Event{Payload: []byte(`{}`)}, "", g.from); err == nil {
		t.Error("a payload with no usage was read as nothing spent")
	}
}

func TestOpenCodeSaysWhenItsSessionBegan(t *testing.T) {
	if got := Began(Event{Payload: []byte(`{"session_began":1500}`)}); !got.Equal(time.UnixMilli(1500)) {
		t.Errorf("got %v", got)
	}
}
