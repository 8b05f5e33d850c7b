package claude

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
)

func TestParse(t *testing.T) {
	submit := func(prompt string) string { return `{"hook_event_name":"UserPromptSubmit","prompt":"` + prompt + `"}` }
	for payload, want := range map[string]host.Event{
		`{}`:                    {Kind: host.Stop},
		"stop-active":           {Kind: host.Stop, Continued: true},
		"stop-background-tasks": {Kind: host.Stop, Subagents: 1},
		"stop-failure":          {Kind: host.Interrupt, Cause: "a rate limit"},
		"subagent-stop":         {Kind: host.Ignored},
		"session-end-clear":     {Kind: host.Closed, Cause: "/clear"},
		"session-start-compact": {Kind: host.Compacted},
		"user-prompt-submit":    {Kind: host.Prompt, Command: host.LoopCommand},
		"user-prompt-expansion": {
			Kind: host.Command, Command: host.LoopCommand,
			Args: "\"it's $(touch X) `touch Y` (a)\nline2 \\n $1 $HOME\" --max-iterations 3",
		},

		submit("/ralph-loop:cancel-ralph"): {Kind: host.Prompt, Command: host.CancelCommand},
		submit(`/loop-plan\na goal`):       {Kind: host.Prompt},
		submit("/ralph-loops"):             {Kind: host.Prompt},
		submit("what is /ralph-loop?"):     {Kind: host.Prompt},
		submit(`<task-notification>\n<a>`): {Kind: host.Wake},

		`{"agent_id":"a1"}`: {Kind: host.Ignored},
		`{"background_tasks":[{"type":"subagent","status":"completed"}]}`:                                   {Kind: host.Stop},
		`{"hook_event_name":"SessionStart","source":"resume"}`:                                              {Kind: host.Opened},
		`{"hook_event_name":"UserPromptExpansion","command_name":"review"}`:                                 {Kind: host.Ignored},
		`{"hook_event_name":"Notification"}`:                                                                {Kind: host.Ignored},
		`{"hook_event_name":"PreToolUse","agent_id":"a1","tool_name":"Bash","tool_input":{"command":"ls"}}`: {Kind: host.Tool, Shell: "ls"},
		`{"hook_event_name":"PreToolUse","tool_name":"mcp__db__run","tool_input":{"command":"ls"}}`:         {Kind: host.Tool},
	} {
		e := adapter{}.Parse(hosttest.Sample(t, payload))
		got := host.Event{Kind: e.Kind, Command: e.Command, Args: e.Args, Shell: e.Shell, Cause: e.Cause, Continued: e.Continued, Subagents: e.Subagents}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", payload, got, want)
		}
	}
}

func TestParseLocatesTheConversation(t *testing.T) {
	t.Setenv("CLAUDE_PROJECT_DIR", "PROJECT")
	got := adapter{}.Parse(hosttest.Sample(t, "stop-active"))
	if got.Session != "a87f41fa-3d26-431a-a4af-6742d7453c7d" || got.Turn != "952a5e9f-d37f-4e41-9fc7-d472bafbcac7" ||
		got.Cwd != "PROJECT/sub" || got.Project != "PROJECT" || got.Transcript != "TRANSCRIPT" {
		t.Errorf("%+v", got)
	}
}

func TestRender(t *testing.T) {
	for _, c := range []struct {
		event  string
		answer host.Answer
		want   string
	}{
		{"Stop", host.Answer{}, ""},
		{"Stop", host.Answer{Notice: "over"}, `{"systemMessage":"over"}`},
		{"Stop", host.Answer{Continue: "go\non", Notice: "pass 2"}, `{"decision":"block","reason":"go\non","systemMessage":"pass 2"}`},
		{"UserPromptExpansion", host.Answer{Halt: true, Notice: "no"}, `{"continue":false,"stopReason":"no"}`},
		{
			"UserPromptExpansion", host.Answer{Context: "task", Notice: "started"},
			`{"hookSpecificOutput":{"hookEventName":"UserPromptExpansion","additionalContext":"task"},"systemMessage":"started"}`,
		},
		{
			"PreToolUse", host.Answer{Deny: "spent"},
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"spent"}}`,
		},
	} {
		if got := strings.TrimSuffix(string(adapter{}.Render(host.Event{Name: c.event}, c.answer)), "\n"); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.answer, got, c.want)
		}
	}
}

// FuzzRoundTrip checks that any text that a user types comes back to the model unchanged.
func FuzzRoundTrip(f *testing.F) {
	f.Add("\"$(x)\" \\n \x1b[0m \u2028 <promise> \xff")
	f.Fuzz(func(t *testing.T, text string) {
		payload, _ := json.Marshal(map[string]string{"hook_event_name": "UserPromptExpansion", "command_name": host.LoopCommand, "command_args": text})
		event := adapter{}.Parse(payload)
		var out struct{ Reason string }
		if err := json.Unmarshal(adapter{}.Render(event, host.Answer{Continue: ">" + event.Args}), &out); err != nil {
			t.Fatal(err)
		}
		if want := ">" + string([]rune(text)); out.Reason != want {
			t.Errorf("got %q, want %q", out.Reason, want)
		}
	})
}
