package opencode

import (
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

func TestParse(t *testing.T) {
	failure := func(fields string) string { return `{"hook_event_name":"StopFailure",` + fields + `}` }
	hosttest.CheckParse(t, Spec(), map[string]host.Event{
		`{}`: {Kind: host.Stop},
		`{"prompt_id":"7","stop_hook_active":true,"subagents":2}`:                                                      {Kind: host.Stop, Turn: "7", Continued: true, Subagents: 2},
		`{"hook_event_name":"UserPromptExpansion","command_name":"ralph-loop","command_args":" a  b","one_shot":true}`: {Kind: host.Command, Command: host.LoopCommand, Args: " a  b", OneShot: true},
		`{"hook_event_name":"UserPromptExpansion","command_name":"loop-plan"}`:                                         {Kind: host.Command, Command: host.PlanCommand},
		`{"hook_event_name":"UserPromptExpansion","command_name":"review"}`:                                            {},
		`{"hook_event_name":"UserPromptSubmit","prompt_id":"8"}`:                                                       {Kind: host.Prompt, Turn: "8"},
		`{"hook_event_name":"PreToolUse","tool_name":"bash","tool_input":{"command":"ls"}}`:                            {Kind: host.Tool, Shell: "ls"},
		`{"hook_event_name":"PreToolUse","tool_name":"task","tool_input":{"command":"/x"}}`:                            {Kind: host.Tool},
		`{"hook_event_name":"SessionStart","source":"resume"}`:                                                         {Kind: host.Opened},
		`{"hook_event_name":"SessionStart","source":"compact"}`:                                                        {Kind: host.Compacted},
		`{"hook_event_name":"SessionEnd"}`:                                                                             {Kind: host.Closed, Cause: "the conversation being closed"},
		failure(`"error":"MessageAbortedError"`):                                                                       {Kind: host.Interrupt, Cause: "an interruption"},
		failure(`"finish":"tool-calls"`):                                                                               {Kind: host.Interrupt, Cause: "an interruption"},
		failure(`"finish":"content-filter"`):                                                                           {Kind: host.Interrupt, Cause: "the provider's content filter"},
		failure(`"error":"APIError","status":429`):                                                                     {Kind: host.Interrupt, Cause: "a rate limit"},
		failure(`"error":"APIError","status":500`):                                                                     {Kind: host.Interrupt, Cause: "an API error"},
		failure(`"error":"ProviderAuthError"`):                                                                         {Kind: host.Interrupt, Cause: "a login error"},
		failure(`"error":"PermissionRejected"`):                                                                        {Kind: host.Interrupt, Cause: "a rejected permission"},
		failure(`"error":"PromptUnsent","error_details":"no such agent"`):                                              {Kind: host.Interrupt, Cause: "a failure to send the next pass (no such agent)"},
	})
}

func TestMeter(t *testing.T) {
	marks := func(session, epoch, list string) host.Event {
		return host.Event{Session: session, Payload: []byte(`{"usage":{"epoch":"` + epoch + `","marks":[` + list + `]}}`)}
	}
	g := hosttest.Gauge{T: t, Host: Spec(), From: time.UnixMilli(200)}
	const first = `[0,0,0,0,0],[100,10,1,0.5,1],[200,30,3,1.5,1],[300,70,3,2,2]`
	g.Want("from the time given", marks("s", "a", first), loop.Usage{Tokens: 60, CacheReads: 2, Cost: 1.5, ToolCalls: 1})
	g.Want("nothing new", marks("s", "a", first), loop.Usage{})
	g.Want("after old marks were dropped", marks("s", "a", `[900,170,3,4,9]`), loop.Usage{Tokens: 100, Cost: 2, ToolCalls: 7})
	g.Want("after a restart", marks("s", "b", `[0,0,0,0,0],[950,5,0,0,0]`), loop.Usage{Tokens: 5})
	g.Want("in another session", marks("t", "b", `[0,0,0,0,0],[990,8,0,0,0]`), loop.Usage{Tokens: 8})
	if _, _, err := (Spec()).Meter(host.Event{Payload: []byte(`{}`)}, "", g.From); err == nil {
		t.Error("a payload with no usage was read as nothing spent")
	}
}

func TestSaysWhenItsSessionBegan(t *testing.T) {
	if got := host.Began(host.Event{Payload: []byte(`{"session_began":1500}`)}); !got.Equal(time.UnixMilli(1500)) {
		t.Errorf("got %v", got)
	}
}
