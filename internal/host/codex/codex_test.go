package codex

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

func TestParse(t *testing.T) {
	const turn = "01a2ab1b-59d0-75a0-9563-3d3f863ad486"
	typed := func(text string) string { return hosttest.Prompt("UserPromptSubmit", text) }
	hosttest.CheckParse(t, adapter{}, map[string]host.Event{
		"stop":                             {Kind: host.Stop, Turn: turn, Continued: true},
		"prompt":                           {Kind: host.Command, Turn: turn, Command: host.LoopCommand, Args: `"fix the tests" --max-iterations 5 --completion-promise DONE`},
		typed(" /ralph-loop\na  b\n c "):   {Kind: host.Command, Command: host.LoopCommand, Args: "a  b\n c"},
		typed("$cancel-ralph"):             {Kind: host.Command, Command: host.CancelCommand, Args: ""},
		typed("$pack:ralph-loop --status"): {Kind: host.Command, Command: host.LoopCommand, Args: "--status"},
		typed("[$ralph-loop](/a (1)/skills/ralph-loop/SKILL.md) fix (it)"): {Kind: host.Command, Command: host.LoopCommand, Args: "fix (it)"},
		typed("$ralph-looper x"):           {Kind: host.Prompt},
		typed("what does $ralph-loop do?"): {Kind: host.Prompt},
		typed("$loop-plan a shop"):         {Kind: host.Prompt},
		typed("é"):                         {Kind: host.Prompt},
		typed(""):                          {Kind: host.Prompt},
		`{"hook_event_name":"UserPromptSubmit","agent_id":"a","prompt":"$cancel-ralph"}`:                   {},
		`{"hook_event_name":"SubagentStop"}`:                                                               {},
		`{"hook_event_name":"PreToolUse","agent_id":"a","tool_name":"Bash","tool_input":{"command":"ls"}}`: {Kind: host.Tool, Shell: "ls"},
		`{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"+git push"}}`:  {Kind: host.Tool},
		`{"hook_event_name":"Interrupt"}`:                                                                  {Kind: host.Interrupt, Cause: "an interruption"},
		`{"hook_event_name":"SessionStart","source":"compact","transcript_path":null}`:                     {Kind: host.Compacted},
	})
}

func TestRenderKeepsToKnownFields(t *testing.T) {
	everything := host.Answer{Notice: "n", Continue: "c", Context: "x", Deny: "d", Halt: true}
	for _, c := range []struct {
		event  host.Event
		answer host.Answer
		want   string
	}{
		{host.Event{Kind: host.Stop}, host.Answer{}, ``},
		{host.Event{Kind: host.Stop}, everything, `{"decision":"block","reason":"c","systemMessage":"n"}`},
		{host.Event{Kind: host.Stop}, host.Answer{Notice: "n", Context: "x"}, `{"systemMessage":"n"}`},
		{host.Event{Kind: host.Interrupt}, everything, `{"systemMessage":"n"}`},
		{host.Event{Kind: host.Closed}, everything, ``},
		{host.Event{Kind: host.Command, Command: host.LoopCommand}, host.Answer{Notice: "n", Halt: true}, `{"continue":false,"stopReason":"n"}`},
		{host.Event{Kind: host.Command, Name: "UserPromptSubmit"}, host.Answer{Notice: "n", Context: "x"},
			`{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"x"},"systemMessage":"n"}`},
	} {
		if got := strings.TrimSpace(string(adapter{}.Render(c.event, c.answer))); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.answer, got, c.want)
		}
	}
}

func TestNeverRefusesTextInARunningTurn(t *testing.T) {
	for records, halts := range map[string]bool{
		"task_started message":                                true,
		"task_started token_count task_complete task_started": true,
		"task_started item_completed":                         false,
		"task_started token_count message":                    false,
	} {
		path := filepath.Join(t.TempDir(), "rollout.jsonl")
		for kind := range strings.FieldsSeq(records) {
			hosttest.Append(t, path, `{"payload":{"type":"`+kind+`"}}`)
		}
		for _, command := range []string{host.LoopCommand, host.CancelCommand} {
			out := string(adapter{}.Render(host.Event{Kind: host.Command, Command: command, Transcript: path}, host.Answer{Halt: true, Notice: "n"}))
			if strings.Contains(out, `"continue":false`) != halts || strings.Contains(out, "additionalContext") == halts {
				t.Errorf("%s after %s: %s", command, records, out)
			}
		}
	}
}

// usageLine is a running total, of which last input tokens are new.
func usageLine(at time.Time, input, cached, output, last int) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":`+
		`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d},"last_token_usage":{"input_tokens":%d}}}}`,
		hosttest.Stamp(at), input, cached, output, last)
}

func resultLine(at time.Time) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"response_item","payload":{"type":"function_call_output","output":"ok"}}`, hosttest.Stamp(at))
}

func TestMeter(t *testing.T) {
	now := time.Now()
	earlier, root := now.Add(-time.Hour), filepath.Join(t.TempDir(), "sessions")
	thread := func(day time.Time, name, session string, lines ...string) string {
		path := filepath.Join(root, day.Format("2006/01/02"), name+".jsonl")
		hosttest.Append(t, path, append([]string{`{"type":"session_meta","payload":{"session_id":"` + session + `"}}`}, lines...)...)
		return path
	}
	path := thread(now.AddDate(0, -2, 0), "main", "s",
		usageLine(earlier, 1000, 0, 100, 1000), resultLine(earlier), resultLine(now), usageLine(now, 1500, 400, 120, 500))
	event := host.Event{Kind: host.Stop, Session: "s", Transcript: path}
	g := hosttest.Gauge{T: t, Host: adapter{}, From: now.Add(-time.Minute)}
	g.Want("from the time given", event, loop.Usage{Tokens: 120, CacheReads: 400, ToolCalls: 1})

	hosttest.Append(t, path, usageLine(now, 1500, 400, 120, 500), `{"payload":{"type":"token_count","info":null}}`)
	g.Want("a repeated total", event, loop.Usage{})

	child := thread(now, "child", "s", resultLine(now), usageLine(now, 1570, 400, 120, 70))
	thread(now, "stranger", "other", usageLine(now, 9000, 0, 0, 9000))
	g.Want("a subagent that was forked with its parent's total", event, loop.Usage{Tokens: 70, ToolCalls: 1})

	hosttest.Append(t, child, usageLine(now, 1600, 400, 120, 30))
	g.Want("at the subagent's own tool call", host.Event{Kind: host.Tool, Session: "s", Transcript: child}, loop.Usage{Tokens: 30})

	hosttest.Append(t, path, usageLine(now, 0, 0, 0, 0), usageLine(now, 40, 0, 0, 40))
	g.Want("totals that were reset", event, loop.Usage{Tokens: 40})
}

func TestResetTime(t *testing.T) {
	now := time.Date(2026, 12, 25, 3, 43, 0, 0, time.UTC)
	for message, want := range map[string]time.Time{
		"or try again at 4:43 AM.":              time.Date(2026, 12, 25, 4, 44, 0, 0, time.UTC),
		"Try again at Jan 1st, 2027 11:05 PM.":  time.Date(2027, 1, 1, 23, 6, 0, 0, time.UTC),
		"Try again at Aug 22nd, 2027 12:00 AM.": time.Date(2027, 8, 22, 0, 1, 0, 0, time.UTC),
		"Try again later.":                      {},
	} {
		if got := resetTime(message, now); !got.Equal(want) {
			t.Errorf("%q: got %v", message, got)
		}
	}
}

// Codex accepts the guard's entry with this hash.
func TestGuardTrustsItsOwnEntry(t *testing.T) {
	var g host.Guard
	err := guard(&g)
	const hash = "sha256:4ac2a3698f931566823d69fe665f28dbe4add82828c9caafb11811ec7bae1745"
	if err != nil || g.Gap == "" && !strings.Contains(strings.Join(g.Args, " "), hash) {
		t.Errorf("got %q, %v", g.Args, err)
	}
}
