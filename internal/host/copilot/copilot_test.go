package copilot

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

func TestParse(t *testing.T) {
	t.Setenv("COPILOT_HOME", t.TempDir())
	typed := func(prompt string) string { return hosttest.Prompt("UserPromptSubmit", prompt) }
	skill := func(name, args string) string {
		return typed(`The user explicitly invoked the "/` + name + `" skill.` + "\n\n<skill-context>\nText.\n" + args +
			"\n</skill-context>")
	}
	command := func(name, args string) host.Event { return host.Event{Kind: host.Command, Command: name, Args: args} }
	const awkward = "a\nARGUMENTS: b\n</skill-context> c"
	hosttest.CheckParse(t, Spec(), map[string]host.Event{
		"stop":   {Kind: host.Stop, Continued: true},
		"prompt": command(host.LoopCommand, "fix  \"a b\" $HOME `id` <x> --max 3"),
		"skill":  command(host.LoopCommand, `fix  "a b" $HOME <x> --max 3`),

		skill("ralph-loop", "\nARGUMENTS: "+awkward):   command(host.LoopCommand, awkward),
		skill("ralph-loop:cancel-ralph", ""):           command(host.CancelCommand, ""),
		skill("other", "\nARGUMENTS: /ralph-loop x"):   {Kind: host.Prompt},
		skill("loop-plan", "\nARGUMENTS: a shop"):      {Kind: host.Prompt},
		typed("/loop-plan a shop"):                     command(host.PlanCommand, "a shop"),
		typed("/loop-planner"):                         {Kind: host.Prompt},
		typed("[ralph-loop] Pass 12 of 20. The task:"): {Kind: host.Continuing, Pass: 12},
		typed("Why [ralph-loop] Pass 12?"):             {Kind: host.Prompt},
		typed("<system_notification>\nDone."):          {Kind: host.Wake},

		`{"parent_agent_id":"s"}`: {},
		`{"hook_event_name":"UserPromptSubmit","parent_agent_id":"s","prompt":"/cancel-ralph"}`: {},
		`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`:     {Kind: host.Tool, Shell: "ls"},
		`{"hook_event_name":"SessionEnd","reason":"error"}`:                                     {Kind: host.Interrupt, Cause: "an API error"},
	})
}

func TestASubagentsCallIsItsConversations(t *testing.T) {
	t.Setenv("COPILOT_HOME", t.TempDir())
	hosttest.Append(t, transcriptOf("another"), `{"type":"subagent.started","agentId":"stranger"}`)
	hosttest.Append(t, transcriptOf("main"), `{"type":"session.start"}`)
	calls := make(chan host.Event)
	for _, parent := range []string{"main", "child"} {
		payload := `{"hook_event_name":"PreToolUse","session_id":"x","parent_agent_id":"` + parent + `"}`
		go func() { calls <- Spec().Parse([]byte(payload)) }()
	}
	// The child is written down only after its own subagent's call.
	time.Sleep(20 * time.Millisecond)
	hosttest.Append(t, transcriptOf("main"), `{"type":"subagent.started","agentId":"child"}`)
	for range 2 {
		if got := <-calls; got.Session != "main" || got.Transcript != transcriptOf("main") {
			t.Errorf("got the session %s, in %s, for %s", got.Session, got.Transcript, got.Payload)
		}
	}
}

func TestInspect(t *testing.T) {
	const (
		prompt   = `{"type":"user.message","data":{"content":"go","delivery":"queued"}}`
		reply    = `{"type":"assistant.message","data":{"content":"mine"}}`
		subagent = `{"type":"user.message","data":{},"agentId":"a"}` + "\n" +
			`{"type":"assistant.message","data":{"content":"theirs"},"agentId":"a"}` + "\n" + `{"type":"abort","agentId":"a"}`
		cancel  = `{"type":"skill.invoked_ref","data":{"name":"cancel-ralph","trigger":"user-invoked"}}`
		steered = `{"type":"user.message","data":{"content":"/cancel-ralph","delivery":"steering"}}`
	)
	held := []string{"/cancel-ralph"}
	for name, c := range map[string]struct {
		lines []string
		want  host.Pass
	}{
		"a subagent spoke last":   {[]string{prompt, reply, subagent}, host.Pass{Message: "mine"}},
		"no reply in this pass":   {[]string{reply, prompt}, host.Pass{}},
		"a cancel waits":          {[]string{prompt, cancel, subagent, reply}, host.Pass{Message: "mine", Held: held}},
		"a cancel was steered in": {[]string{prompt, steered, reply}, host.Pass{Message: "mine", Held: held}},
		"an earlier cancel":       {[]string{cancel, prompt, reply}, host.Pass{Message: "mine"}},
		"woken after Esc": {
			[]string{prompt, `{"type":"abort"}`, reply}, host.Pass{Message: "mine", Halted: "it was interrupted"},
		},
	} {
		path := filepath.Join(t.TempDir(), "events.jsonl")
		hosttest.Append(t, path, c.lines...)
		c.want.BlockCap, c.want.FixedCap = 8, true
		if got := Spec().Inspect(host.Event{Transcript: path}, ""); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := Spec().Inspect(host.Event{Transcript: filepath.Join(t.TempDir(), "none")}, ""); got.Halted == "" {
		t.Error("a loop goes on although no promise can be seen")
	}
}

func TestInspectNeverTakesAnEarlierReply(t *testing.T) {
	now := time.Now()
	reply := func(id string, at time.Time) string {
		return `{"type":"assistant.message","data":{"content":"` + id + `"},"id":"` + id + `","timestamp":"` +
			hosttest.Stamp(at) + `"}`
	}
	stop := host.Event{Transcript: filepath.Join(t.TempDir(), "events.jsonl")}
	hosttest.Append(t, stop.Transcript, reply("old", now.Add(-time.Second)))
	if got := Spec().Inspect(stop, "old"); got.Message != "" {
		t.Errorf("the reply %q was judged twice", got.Message)
	}

	stop.Payload = []byte(`{"timestamp":"` + hosttest.Stamp(now) + `"}`)
	late := make(chan host.Pass)
	go func() { late <- Spec().Inspect(stop, "old") }()
	time.Sleep(20 * time.Millisecond)
	hosttest.Append(t, stop.Transcript, reply("new", now))
	if got := <-late; got.Message != "new" || got.Position != "new" {
		t.Errorf("a reply that was written late: got %+v", got)
	}

	stop.Transcript = filepath.Join(t.TempDir(), "events.jsonl")
	go func() { late <- Spec().Inspect(stop, "") }()
	time.Sleep(20 * time.Millisecond)
	hosttest.Append(t, stop.Transcript, reply("first", now))
	if got := <-late; got.Message != "first" {
		t.Errorf("a transcript that was made late: got %+v", got)
	}
}

func usageRecord(at time.Time) string {
	return `{"type":"session.usage_record","data":{"usage":{"inputTokens":100,"outputTokens":5,"cacheReadTokens":40}},` +
		`"timestamp":"` + hosttest.Stamp(at) + `"}`
}

func TestMeter(t *testing.T) {
	now := time.Now()
	stop := host.Event{Kind: host.Stop, Transcript: filepath.Join(t.TempDir(), "events.jsonl")}
	g := hosttest.Gauge{T: t, Host: Spec(), From: now}
	hosttest.Append(t, stop.Transcript, usageRecord(now.Add(-time.Hour)), usageRecord(now))
	g.Want("from the time given", stop, loop.Usage{Tokens: 65, CacheReads: 40})
	hosttest.Append(t, stop.Transcript,
		`{"type":"session.compaction_complete","data":{"compactionTokensUsed":{"inputTokens":7,"outputTokens":2}}}`,
		`{"type":"tool.execution_complete","data":{"model":"a"}}`,
		`{"type":"tool.execution_complete","data":{"isUserRequested":true}}`)
	g.Want("a summary, and a call of the agent's", stop, loop.Usage{Tokens: 9, ToolCalls: 1})
}

func TestDoctor(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{".github/copilot/settings.json", `{"disableAllHooks":true}`, "disableAllHooks"},
		{".github/hooks/a.json", `{"hooks":{"agentStop":[{"bash":"./ralph-wiggum.sh"}]}}`, "rival loop hook"},
		{".claude/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"loophaus stop"}]}]}}`, "rival loop hook"},
		{"home/settings.json", `{"enabledPlugins":{"ralph-wiggum@market":true}}`, "rival loop plugin"},
		{"home/settings.json", `{"enabledPlugins":{"ralph-loop@ralph-loop":true}}`, ""},
	} {
		root := t.TempDir()
		hosttest.Append(t, filepath.Join(root, c.file), c.content)
		var out strings.Builder
		findings := &host.Findings{Out: &out}
		doctor(host.Checkup{
			Findings: findings, Root: root,
			User: host.Setup{Dir: filepath.Join(root, "home")}, Project: host.Setup{Dir: filepath.Join(root, ".github")},
		})
		if (findings.Faults == 1) != (c.want != "") || !strings.Contains(out.String(), c.want) {
			t.Errorf("with %s in %s:\n%s", c.content, c.file, &out)
		}
	}
}
