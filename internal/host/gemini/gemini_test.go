package gemini

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

func TestParse(t *testing.T) {
	before := func(text string) string { return hosttest.Prompt("BeforeAgent", text) }
	start := func(args string) host.Event {
		return host.Event{Kind: host.Command, Command: host.LoopCommand, Args: args}
	}
	hosttest.CheckParse(t, adapter{}, map[string]host.Event{
		"after-agent":  {Kind: host.Stop, Continued: true},
		"before-agent": start(`"fix the tests" --max-iterations 5 --completion-promise DONE`),
		before("[ralph-loop]\nRun /ralph-loop.\n\nMore words.\n\n/ralph-loop a  b\n\n/cancel-ralph"):     start("a  b\n\n/cancel-ralph"),
		before("[ralph-loop]\n\n/user:cancel-ralph"):                                                     {Kind: host.Command, Command: host.CancelCommand},
		before("/ralph-loop --resume"):                                                                   start("--resume"),
		before("[ralph-loop] Pass 2 of 5.\n\n/ralph-loop is the task"):                                   {},
		before("What does this do?\n\n/ralph-loop x"):                                                    {Kind: host.Prompt},
		before("[ralph-loop]\nFixed words."):                                                             start(""),
		before("[cancel-ralph]\nFixed words."):                                                           {Kind: host.Command, Command: host.CancelCommand},
		before("[loophaus]\nFixed words."):                                                               {Kind: host.Prompt},
		`{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"ls"}}`: {Kind: host.Tool, Shell: "ls"},
		`{"hook_event_name":"SessionEnd","reason":"clear"}`:                                              {Kind: host.Closed, Cause: "/clear"},
		`{"hook_event_name":"AfterModel"}`:                                                               {},
	})
}

func TestResumesAStartThatItReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat.jsonl")
	payload := []byte(host.ToJSON(map[string]string{"hook_event_name": "BeforeAgent", "prompt": "/ralph-loop fix", "transcript_path": path}, ""))
	for _, c := range [][2]string{
		{`{"type":"info","content":"Loop detection has been disabled for this session. Retrying request..."}`, "--resume"},
		{`{"$set":{}}`, "--resume"},
		{`{"type":"gemini","content":"Loop detection has been disabled"}`, "fix"},
	} {
		hosttest.Append(t, path, c[0])
		if got := (adapter{}).Parse(payload).Args; got != c[1] {
			t.Errorf("after %s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestRender(t *testing.T) {
	for want, answer := range map[string]host.Answer{
		``: {},
		`{"decision":"block","reason":"c","systemMessage":"n"}`: {Continue: "c", Notice: "n"},
		`{"decision":"deny","reason":"n"}`:                      {Halt: true, Notice: "n"},
		`{"decision":"deny","reason":"d"}`:                      {Deny: "d"},
	} {
		if got := strings.TrimSpace(string(adapter{}.Render(host.Event{}, answer))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func messageLine(id string, at time.Time, text string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":"gemini","content":%q,"tokens":{"input":100,"cached":40,"output":5,"thoughts":2}}`,
		id, hosttest.Stamp(at), text)
}

func resultsLine(at time.Time, calls int) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":"user","content":[%s{"text":"x"}]}`, hosttest.Stamp(at), strings.Repeat(`{"functionResponse":{}},`, calls))
}

func TestJudgesOnlyThisPass(t *testing.T) {
	const user, noise = `{"type":"user","content":[{"text":"go"}]}`, `{"$set":{"messages":[{"type":"gemini","content":"old"}]}}`
	now := time.Now()
	stop := host.Event{Transcript: filepath.Join(t.TempDir(), "chat.jsonl"), Payload: hosttest.Sample(t, "after-agent")}
	position := ""
	for _, c := range []struct {
		lines           []string
		message, halted string
	}{
		{[]string{user, messageLine("a", now, "one"), noise, `{"type":"info","content":"i"}`}, "one", ""},
		{[]string{user, messageLine("b", now, "one")}, "one", ""},
		{[]string{noise}, "", "a limit on turns"},
		{[]string{user}, "", "loop detection"},
		{[]string{user, `{"$rewindTo":"x"}`, `{"type":"error","content":"e"}`}, "", "an API error"},
		{[]string{`{"id":"c","type":"gemini","content":"t","toolCalls":[{}]}`}, "", "early"},
		{[]string{`{"id":"d","type":"gemini","content":[{"text":"hm","thought":true},{"text":"a"},{"text":"b"}]}`}, "ab", ""},
		{[]string{user, messageLine("e", now, "")}, "", ""},
	} {
		hosttest.Append(t, stop.Transcript, c.lines...)
		pass := adapter{}.Inspect(stop, position)
		if position = pass.Position; pass.Message != c.message || !strings.Contains(pass.Halted, c.halted) || c.halted == "" && pass.Halted != "" {
			t.Errorf("after %s: %+v", c.lines, pass)
		}
	}
}

func TestWithoutATranscriptDropsEarlierPasses(t *testing.T) {
	position := ""
	for _, c := range [][2]string{{"one", "one"}, {"one\ntwo", "\ntwo"}, {"one\ntwo", ""}, {"a new turn", "a new turn"}} {
		pass := adapter{}.Inspect(host.Event{Payload: []byte(host.ToJSON(map[string]string{"prompt_response": c[0]}, ""))}, position)
		if position = pass.Position; pass.Message != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], pass.Message, c[1])
		}
	}
}

func TestMeter(t *testing.T) {
	now, folder := time.Now(), t.TempDir()
	earlier, later := now.Add(-time.Hour), now.Add(time.Second)
	event := host.Event{Kind: host.Stop, Session: "s", Transcript: filepath.Join(folder, "session-1.jsonl")}
	one := loop.Usage{Tokens: 67, CacheReads: 40}
	g := hosttest.Gauge{T: t, Host: adapter{}, From: now.Add(-time.Minute)}

	hosttest.Append(t, event.Transcript, messageLine("a", earlier, ""), resultsLine(earlier, 1), messageLine("b", now, ""), messageLine("b", now, ""))
	g.Want("from the time given", event, one)
	hosttest.Append(t, event.Transcript, messageLine("b", now, ""), resultsLine(now, 2))
	g.Want("a message written again", event, loop.Usage{ToolCalls: 2})
	hosttest.Append(t, event.Transcript, messageLine("c", later, ""), messageLine("b", now, ""))
	g.Want("an older message written again", event, one)
	hosttest.Append(t, filepath.Join(folder, "s", "child.jsonl"), messageLine("d", now, ""))
	hosttest.Append(t, filepath.Join(folder, "other", "child.jsonl"), messageLine("e", now, ""))
	g.Want("a subagent", event, one)
	event.Transcript = filepath.Join(folder, "session-2.jsonl")
	hosttest.Append(t, event.Transcript, messageLine("f", later, ""))
	g.Want("a new transcript under the same id", event, one)
}

func TestDenyRules(t *testing.T) {
	for command, want := range map[string]bool{
		"git push": true, "git push origin main": true, "git -C sub push": true, "sudo /usr/bin/git push": true, "A=1 git push": true,
		"git pushed": false, "echo git push": false, "git stash push": false, "git commit -m push": false,
	} {
		if got := regexp.MustCompile("^" + commandRegex("git push")).MatchString(command + `"`); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}
