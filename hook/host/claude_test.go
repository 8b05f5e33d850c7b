package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func claudePayload(tb testing.TB, nameOrJSON string) []byte {
	tb.Helper()
	if strings.HasPrefix(nameOrJSON, "{") {
		return []byte(nameOrJSON)
	}
	payload, err := os.ReadFile(filepath.Join("testdata", "claude-"+nameOrJSON+".json"))
	if err != nil {
		tb.Fatal(err)
	}
	return payload
}

func TestNamed(t *testing.T) {
	for _, name := range Names() {
		if host, ok := Named(name); !ok || host.Traits().Name != name {
			t.Errorf("Named(%q) = %v, %v", name, host, ok)
		}
	}
	if _, ok := Named("emacs"); ok {
		t.Error("found a host that does not exist")
	}
}

func TestClaudeParse(t *testing.T) {
	submit := func(prompt string) string { return `{"hook_event_name":"UserPromptSubmit","prompt":"` + prompt + `"}` }
	for payload, want := range map[string]Event{
		`{}`:                    {Kind: Stop},
		"stop-active":           {Kind: Stop, Continued: true},
		"stop-background-tasks": {Kind: Stop, Subagents: 1},
		"stop-failure":          {Kind: Interrupt, Cause: "a rate limit"},
		"subagent-stop":         {Kind: Ignored},
		"session-end-clear":     {Kind: Closed, Cause: "/clear"},
		"session-start-compact": {Kind: Compacted},
		"user-prompt-submit":    {Kind: Prompt, Command: LoopCommand},
		"user-prompt-expansion": {
			Kind: Command, Command: LoopCommand,
			Args: "\"it's $(touch X) `touch Y` (a)\nline2 \\n $1 $HOME\" --max-iterations 3",
		},

		submit("/ralph-loop:cancel-ralph"): {Kind: Prompt, Command: CancelCommand},
		submit(`/loop-plan\na goal`):       {Kind: Prompt},
		submit("/ralph-loops"):             {Kind: Prompt},
		submit("what is /ralph-loop?"):     {Kind: Prompt},
		submit(`<task-notification>\n<a>`): {Kind: Wake},

		`{"agent_id":"a1"}`: {Kind: Ignored},
		`{"background_tasks":[{"type":"subagent","status":"completed"}]}`:                                   {Kind: Stop},
		`{"hook_event_name":"SessionStart","source":"resume"}`:                                              {Kind: Opened},
		`{"hook_event_name":"UserPromptExpansion","command_name":"review"}`:                                 {Kind: Ignored},
		`{"hook_event_name":"Notification"}`:                                                                {Kind: Ignored},
		`{"hook_event_name":"PreToolUse","agent_id":"a1","tool_name":"Bash","tool_input":{"command":"ls"}}`: {Kind: Tool, Shell: "ls"},
		`{"hook_event_name":"PreToolUse","tool_name":"mcp__db__run","tool_input":{"command":"ls"}}`:         {Kind: Tool},
	} {
		e := claude{}.Parse(claudePayload(t, payload))
		got := Event{Kind: e.Kind, Command: e.Command, Args: e.Args, Shell: e.Shell, Cause: e.Cause, Continued: e.Continued, Subagents: e.Subagents}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", payload, got, want)
		}
	}
}

func TestClaudeParseLocatesTheConversation(t *testing.T) {
	t.Setenv("CLAUDE_PROJECT_DIR", "PROJECT")
	got := claude{}.Parse(claudePayload(t, "stop-active"))
	if got.Session != "a87f41fa-3d26-431a-a4af-6742d7453c7d" || got.Turn != "952a5e9f-d37f-4e41-9fc7-d472bafbcac7" ||
		got.Cwd != "PROJECT/sub" || got.Project != "PROJECT" || got.Transcript != "TRANSCRIPT" {
		t.Errorf("%+v", got)
	}
}

func TestClaudeRender(t *testing.T) {
	for _, c := range []struct {
		event  string
		answer Answer
		want   string
	}{
		{"Stop", Answer{}, ""},
		{"Stop", Answer{Notice: "over"}, `{"systemMessage":"over"}`},
		{"Stop", Answer{Continue: "go\non", Notice: "pass 2"}, `{"decision":"block","reason":"go\non","systemMessage":"pass 2"}`},
		{"UserPromptExpansion", Answer{Halt: true, Notice: "no"}, `{"continue":false,"stopReason":"no"}`},
		{
			"UserPromptExpansion", Answer{Context: "task", Notice: "started"},
			`{"hookSpecificOutput":{"hookEventName":"UserPromptExpansion","additionalContext":"task"},"systemMessage":"started"}`,
		},
		{
			"PreToolUse", Answer{Deny: "spent"},
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"spent"}}`,
		},
	} {
		if got := strings.TrimSuffix(string(claude{}.Render(Event{Name: c.event}, c.answer)), "\n"); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.answer, got, c.want)
		}
	}
}

// FuzzClaudeRoundTrip checks that any text that a user types comes back to the model unchanged.
func FuzzClaudeRoundTrip(f *testing.F) {
	f.Add("\"$(x)\" \\n \x1b[0m \u2028 <promise> \xff")
	f.Fuzz(func(t *testing.T, text string) {
		payload, _ := json.Marshal(map[string]string{"hook_event_name": "UserPromptExpansion", "command_name": LoopCommand, "command_args": text})
		event := claude{}.Parse(payload)
		var out struct{ Reason string }
		if err := json.Unmarshal(claude{}.Render(event, Answer{Continue: ">" + event.Args}), &out); err != nil {
			t.Fatal(err)
		}
		if want := ">" + string([]rune(text)); out.Reason != want {
			t.Errorf("got %q, want %q", out.Reason, want)
		}
	})
}
