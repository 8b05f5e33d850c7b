package host

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestCodexParse(t *testing.T) {
	const turn = "01a2ab1b-59d0-75a0-9563-3d3f863ad486"
	typed := func(text, command, args string) parseCase {
		want := Event{Kind: Command, Command: command, Args: args}
		if command == "" {
			want.Kind = Prompt
		}
		return parseCase{promptPayload("UserPromptSubmit", text), want}
	}
	checkParse(t, codex{}, []parseCase{
		{"codex-stop", Event{Kind: Stop, Turn: turn, Continued: true}},
		{"codex-prompt", Event{Kind: Command, Turn: turn, Command: LoopCommand, Args: `"fix the tests" --max-iterations 5 --completion-promise DONE`}},
		typed(" /ralph-loop\na  b\n c ", LoopCommand, "a  b\n c"),
		typed("$cancel-ralph", CancelCommand, ""),
		typed("$pack:ralph-loop --status", LoopCommand, "--status"),
		typed("[$ralph-loop](/a (1)/skills/ralph-loop/SKILL.md) fix (it)", LoopCommand, "fix (it)"),
		typed("$ralph-looper x", "", ""),
		typed("what does $ralph-loop do?", "", ""),
		typed("$loop-plan a shop", "", ""),
		typed("é", "", ""),
		typed("", "", ""),
		{`{"hook_event_name":"UserPromptSubmit","agent_id":"a","prompt":"$cancel-ralph"}`, Event{}},
		{`{"hook_event_name":"SubagentStop"}`, Event{}},
		{`{"hook_event_name":"PreToolUse","agent_id":"a","tool_name":"Bash","tool_input":{"command":"ls"}}`, Event{Kind: Tool, Shell: "ls"}},
		{`{"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"+git push"}}`, Event{Kind: Tool}},
		{`{"hook_event_name":"Interrupt"}`, Event{Kind: Interrupt, Cause: "an interruption"}},
		{`{"hook_event_name":"SessionStart","source":"compact","transcript_path":null}`, Event{Kind: Compacted}},
	})
}

func TestCodexRenderKeepsToKnownFields(t *testing.T) {
	everything := Answer{Notice: "n", Continue: "c", Context: "x", Deny: "d", Halt: true}
	for _, c := range []struct {
		event  Event
		answer Answer
		want   string
	}{
		{Event{Kind: Stop}, Answer{}, ``},
		{Event{Kind: Stop}, everything, `{"decision":"block","reason":"c","systemMessage":"n"}`},
		{Event{Kind: Stop}, Answer{Notice: "n", Context: "x"}, `{"systemMessage":"n"}`},
		{Event{Kind: Interrupt}, everything, `{"systemMessage":"n"}`},
		{Event{Kind: Closed}, everything, ``},
		{Event{Kind: Command, Command: LoopCommand}, Answer{Notice: "n", Halt: true}, `{"continue":false,"stopReason":"n"}`},
		{Event{Kind: Command, Name: "UserPromptSubmit"}, Answer{Notice: "n", Context: "x"},
			`{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"x"},"systemMessage":"n"}`},
	} {
		if got := strings.TrimSpace(string(codex{}.Render(c.event, c.answer))); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.answer, got, c.want)
		}
	}
}

func TestCodexNeverRefusesTextInARunningTurn(t *testing.T) {
	for records, halts := range map[string]bool{
		"task_started message":                                true,
		"task_started token_count task_complete task_started": true,
		"task_started item_completed":                         false,
		"task_started token_count message":                    false,
	} {
		path := filepath.Join(t.TempDir(), "rollout.jsonl")
		for kind := range strings.FieldsSeq(records) {
			appendLines(t, path, `{"payload":{"type":"`+kind+`"}}`)
		}
		for _, command := range []string{LoopCommand, CancelCommand} {
			out := string(codex{}.Render(Event{Kind: Command, Command: command, Transcript: path}, Answer{Halt: true, Notice: "n"}))
			if strings.Contains(out, `"continue":false`) != halts || strings.Contains(out, "additionalContext") == halts {
				t.Errorf("%s after %s: %s", command, records, out)
			}
		}
	}
}

// codexUsage is a running total, of which last input tokens are new.
func codexUsage(at time.Time, input, cached, output, last int) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":`+
		`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d},"last_token_usage":{"input_tokens":%d}}}}`,
		stamp(at), input, cached, output, last)
}

func codexResult(at time.Time) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"response_item","payload":{"type":"function_call_output","output":"ok"}}`, stamp(at))
}

func TestCodexMeter(t *testing.T) {
	now := time.Now()
	earlier, root := now.Add(-time.Hour), filepath.Join(t.TempDir(), "sessions")
	thread := func(day time.Time, name, session string, lines ...string) string {
		path := filepath.Join(root, day.Format("2006/01/02"), name+".jsonl")
		appendLines(t, path, append([]string{`{"type":"session_meta","payload":{"session_id":"` + session + `"}}`}, lines...)...)
		return path
	}
	path := thread(now.AddDate(0, -2, 0), "main", "s",
		codexUsage(earlier, 1000, 0, 100, 1000), codexResult(earlier), codexResult(now), codexUsage(now, 1500, 400, 120, 500))
	event := Event{Kind: Stop, Session: "s", Transcript: path}
	g := gauge{t: t, host: codex{}, from: now.Add(-time.Minute)}
	g.want("from the time given", event, loop.Usage{Tokens: 120, CacheReads: 400, ToolCalls: 1})

	appendLines(t, path, codexUsage(now, 1500, 400, 120, 500), `{"payload":{"type":"token_count","info":null}}`)
	g.want("a repeated total", event, loop.Usage{})

	child := thread(now, "child", "s", codexResult(now), codexUsage(now, 1570, 400, 120, 70))
	thread(now, "stranger", "other", codexUsage(now, 9000, 0, 0, 9000))
	g.want("a subagent that was forked with its parent's total", event, loop.Usage{Tokens: 70, ToolCalls: 1})

	appendLines(t, child, codexUsage(now, 1600, 400, 120, 30))
	g.want("at the subagent's own tool call", Event{Kind: Tool, Session: "s", Transcript: child}, loop.Usage{Tokens: 30})

	appendLines(t, path, codexUsage(now, 0, 0, 0, 0), codexUsage(now, 40, 0, 0, 40))
	g.want("totals that were reset", event, loop.Usage{Tokens: 40})
}
