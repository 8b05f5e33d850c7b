package host

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestGeminiParse(t *testing.T) {
	before := func(text string, want Event) parseCase { return parseCase{promptPayload("BeforeAgent", text), want} }
	start := func(args string) Event { return Event{Kind: Command, Command: LoopCommand, Args: args} }
	checkParse(t, gemini{}, []parseCase{
		{"gemini-after-agent", Event{Kind: Stop, Continued: true}},
		{"gemini-before-agent", start(`"fix the tests" --max-iterations 5 --completion-promise DONE`)},
		before("[ralph-loop]\nRun /ralph-loop.\n\nMore words.\n\n/ralph-loop a  b\n\n/cancel-ralph", start("a  b\n\n/cancel-ralph")),
		before("[ralph-loop]\n\n/user:cancel-ralph", Event{Kind: Command, Command: CancelCommand}),
		before("/ralph-loop --resume", start("--resume")),
		before("[ralph-loop] Pass 2 of 5.\n\n/ralph-loop is the task", Event{}),
		before("What does this do?\n\n/ralph-loop x", Event{Kind: Prompt}),
		before("[ralph-loop]\nFixed words.", start("")),
		before("[cancel-ralph]\nFixed words.", Event{Kind: Command, Command: CancelCommand}),
		before("[loophaus]\nFixed words.", Event{Kind: Prompt}),
		{`{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"ls"}}`, Event{Kind: Tool, Shell: "ls"}},
		{`{"hook_event_name":"SessionEnd","reason":"clear"}`, Event{Kind: Closed, Cause: "/clear"}},
		{`{"hook_event_name":"AfterModel"}`, Event{}},
	})
}

func TestGeminiResumesAStartThatItReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat.jsonl")
	payload := object{}.text("hook_event_name", "BeforeAgent").text("prompt", "/ralph-loop fix").text("transcript_path", path).closed()
	for _, c := range [][2]string{
		{`{"type":"info","content":"Loop detection has been disabled for this session. Retrying request..."}`, "--resume"},
		{`{"$set":{}}`, "--resume"},
		{`{"type":"gemini","content":"Loop detection has been disabled"}`, "fix"},
	} {
		appendLines(t, path, c[0])
		if got := (gemini{}).Parse(payload).Args; got != c[1] {
			t.Errorf("after %s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestGeminiRender(t *testing.T) {
	for want, answer := range map[string]Answer{
		``: {},
		`{"decision":"block","reason":"c","systemMessage":"n"}`: {Continue: "c", Notice: "n"},
		`{"decision":"deny","reason":"n"}`:                      {Halt: true, Notice: "n"},
		`{"decision":"deny","reason":"d"}`:                      {Deny: "d"},
	} {
		if got := strings.TrimSpace(string(gemini{}.Render(Event{}, answer))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func geminiSays(id string, at time.Time, text string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"gemini","content":%q,"tokens":{"input":100,"cached":40,"output":5,"thoughts":2}}`,
		id, stamp(at), text)
}

func geminiResults(at time.Time, calls int) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"user","content":[%s{"text":"x"}]}`, stamp(at), strings.Repeat(`{"functionResponse":{}},`, calls))
}

func TestGeminiJudgesOnlyThisPass(t *testing.T) {
	const user, noise = `{"type":"user","content":[{"text":"go"}]}`, `{"$set":{"messages":[{"type":"gemini","content":"old"}]}}`
	now := time.Now()
	stop := Event{Transcript: filepath.Join(t.TempDir(), "chat.jsonl"), Payload: sample(t, "gemini-after-agent")}
	position := ""
	for _, c := range []struct {
		lines           []string
		message, halted string
	}{
		{[]string{user, geminiSays("a", now, "one"), noise, `{"type":"info","content":"i"}`}, "one", ""},
		{[]string{user, geminiSays("b", now, "one")}, "one", ""},
		{[]string{noise}, "", "a limit on turns"},
		{[]string{user}, "", "loop detection"},
		{[]string{user, `{"$rewindTo":"x"}`, `{"type":"error","content":"e"}`}, "", "an API error"},
		{[]string{`{"id":"c","type":"gemini","content":"t","toolCalls":[{}]}`}, "", "early"},
		{[]string{`{"id":"d","type":"gemini","content":[{"text":"hm","thought":true},{"text":"a"},{"text":"b"}]}`}, "ab", ""},
		{[]string{user, geminiSays("e", now, "")}, "", ""},
	} {
		appendLines(t, stop.Transcript, c.lines...)
		pass := gemini{}.Inspect(stop, position)
		if position = pass.Position; pass.Message != c.message || !strings.Contains(pass.Halted, c.halted) || c.halted == "" && pass.Halted != "" {
			t.Errorf("after %s: %+v", c.lines, pass)
		}
	}
}

func TestGeminiWithoutATranscriptDropsEarlierPasses(t *testing.T) {
	position := ""
	for _, c := range [][2]string{{"one", "one"}, {"one\ntwo", "\ntwo"}, {"one\ntwo", ""}, {"a new turn", "a new turn"}} {
		pass := gemini{}.Inspect(Event{Payload: object{}.text("prompt_response", c[0]).closed()}, position)
		if position = pass.Position; pass.Message != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], pass.Message, c[1])
		}
	}
}

func TestGeminiMeter(t *testing.T) {
	now, folder := time.Now(), t.TempDir()
	earlier, later := now.Add(-time.Hour), now.Add(time.Second)
	event := Event{Kind: Stop, Session: "s", Transcript: filepath.Join(folder, "session-1.jsonl")}
	one := loop.Usage{Tokens: 67, CacheReads: 40}
	g := gauge{t: t, host: gemini{}, from: now.Add(-time.Minute)}

	appendLines(t, event.Transcript, geminiSays("a", earlier, ""), geminiResults(earlier, 1), geminiSays("b", now, ""), geminiSays("b", now, ""))
	g.want("from the time given", event, one)
	appendLines(t, event.Transcript, geminiSays("b", now, ""), geminiResults(now, 2))
	g.want("a message written again", event, loop.Usage{ToolCalls: 2})
	appendLines(t, event.Transcript, geminiSays("c", later, ""), geminiSays("b", now, ""))
	g.want("an older message written again", event, one)
	appendLines(t, filepath.Join(folder, "s", "child.jsonl"), geminiSays("d", now, ""))
	appendLines(t, filepath.Join(folder, "other", "child.jsonl"), geminiSays("e", now, ""))
	g.want("a subagent", event, one)
	event.Transcript = filepath.Join(folder, "session-2.jsonl")
	appendLines(t, event.Transcript, geminiSays("f", later, ""))
	g.want("a new transcript under the same id", event, one)
}
