package agent

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
)

// The recordings in each host's testdata are the real hosts' output against a scripted model, less unused fields.
func recording(t testing.TB, name string) string {
	t.Helper()
	name, file, _ := strings.Cut(name, "-")
	data, err := os.ReadFile(filepath.Join("..", "host", name, "testdata", file+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func headlessOf(name string) host.Headless {
	spec, _ := hosts.Named(name)
	return spec.Headless
}

// replay reads output as if the host had printed it and exited.
func replay(name, output string, status int, before host.Conversation) *running {
	r := &running{}
	r.Report.Conversation = before
	r.reader = headlessOf(name).Reader(&r.Report)
	stream := &host.Stream{Line: r.event}
	for chunk := range slices.Chunk([]byte(output), 4000) {
		_, _ = stream.Write(chunk)
	}
	stream.Flush()
	r.conclude(status, errors.New("it exited"))
	return r
}

func TestFinishedPasses(t *testing.T) {
	for _, c := range []struct {
		name, message, denied string
		usage                 loop.Usage
	}{
		{"claude-ok", "all done", "", loop.Usage{Tokens: 2100, Cost: 0.01, ToolCalls: 1}},
		{"claude-retry", "ok", "", loop.Usage{Tokens: 1050, Cost: 0.005}},
		{"claude-resume", "all done", "", loop.Usage{Tokens: 1050, Cost: 0.005}},
		{"claude-denied", "all done", "Bash", loop.Usage{Tokens: 3150, Cost: 0.015, ToolCalls: 2}},
		{"codex-ok", "all done", "", loop.Usage{Tokens: 3150, ToolCalls: 1}},
		{"opencode-ok", "all done", "", loop.Usage{Tokens: 2100, Cost: 0.0075, ToolCalls: 1}},
		{"opencode-denied", "", "bash", loop.Usage{Tokens: 2100, Cost: 0.0075, ToolCalls: 2}},
		{"gemini-ok", "all done", "", loop.Usage{Tokens: 2100, ToolCalls: 1}},
		{"gemini-denied", "done", "run_shell_command", loop.Usage{Tokens: 2100, ToolCalls: 1}},
		{"copilot-ok", "all done", "", loop.Usage{ToolCalls: 1}},
		{"copilot-denied", "done", "bash create", loop.Usage{ToolCalls: 2}},
		{"kilo-ok", "all done", "", loop.Usage{Tokens: 2100, Cost: 0.0075, ToolCalls: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("CODEX_HOME", t.TempDir())
			name, _, _ := strings.Cut(c.name, "-")
			got := replay(name, recording(t, c.name), 0, host.Conversation{}).Result
			if got.Failure != nil || got.Message != c.message || got.Usage != c.usage || strings.Join(got.Denied, " ") != c.denied || got.Conversation.ID == "" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestADenialLeadsToMoreThanWasGiven(t *testing.T) {
	commands, broken := host.Result{}, host.Result{SandboxFault: "bwrap: no"}
	for _, c := range []struct {
		given  string
		denied host.Result
		want   string
	}{
		{"copilot --allow-tool=write", commands, "copilot '--allow-tool=write' --allow-all-tools"},
		{"copilot --model a --allow-all-tools", commands, "copilot --model a --allow-all-tools --allow-all-paths"},
		{"gemini --approval-mode=auto_edit -m a", commands, "gemini -m a --approval-mode yolo"},
		{"opencode -m a", host.Result{Grants: []string{"--auto"}}, "opencode -m a --auto"},
		{"codex -s workspace-write -m a", broken, "codex -m a --sandbox danger-full-access"},
	} {
		words := strings.Fields(c.given)
		if got := (Program{Host: words[0], Args: words[1:]}).Allowing(c.denied, false).String(); got != c.want {
			t.Errorf("given %s, it names %s", c.given, got)
		}
	}
}

func TestFailures(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	for _, c := range []struct {
		name   string
		status int
		kind   host.FailureKind
		reset  bool
	}{
		{"claude-429", 1, host.RateLimit, false}, {"claude-reset", 1, host.RateLimit, true},
		{"claude-529", 1, host.Outage, false}, {"claude-refused", 1, host.Outage, false},
		{"claude-401", 1, host.Login, false}, {"claude-nologin", 1, host.Login, false},
		{"claude-402", 1, host.Billing, false}, {"claude-credit", 1, host.Billing, false}, {"claude-400", 1, host.Crash, false},
		{"codex-401", 1, host.Login, false}, {"codex-402", 1, host.Billing, false}, {"codex-quota", 1, host.Billing, false},
		{"codex-reset", 1, host.RateLimit, true}, {"codex-reset-date", 1, host.RateLimit, true},
		{"opencode-401", 1, host.Login, false}, {"opencode-402", 1, host.Billing, false},
		{"gemini-401", 145, host.Login, false}, {"gemini-key", 144, host.Login, false},
		{"gemini-402", 146, host.Billing, false}, {"gemini-reset", 173, host.RateLimit, true},
		{"copilot-401", 1, host.Login, false}, {"copilot-429", 1, host.RateLimit, false}, {"kilo-401", 1, host.Login, false},
	} {
		name, _, _ := strings.Cut(c.name, "-")
		got := replay(name, recording(t, c.name), c.status, host.Conversation{}).Result
		if got.Failure == nil || got.Failure.Kind != c.kind || got.Failure.Reset.IsZero() == c.reset || got.Message != "" {
			t.Errorf("%s: got %v with the message %q", c.name, got.Failure, got.Message)
		}
	}
}

func TestAResultLineAloneIsEnoughFromClaude(t *testing.T) {
	got := replay("claude", `{"type":"result","result":"hi","session_id":"s","total_cost_usd":0.6,"permission_denials":[{"tool_name":"Edit"}],`+
		`"usage":{"input_tokens":10,"cache_creation_input_tokens":20,"output_tokens":5,"cache_read_input_tokens":7}}`, 0, host.Conversation{}).Result
	if got.Message != "hi" || got.Conversation.ID != "s" || strings.Join(got.Denied, " ") != "Edit" || got.Usage != (loop.Usage{Tokens: 35, CacheReads: 7, Cost: 0.6}) {
		t.Errorf("got %+v", got)
	}
	for fields, want := range map[string]host.FailureKind{
		`"is_error":true,"api_error_status":429`:                 host.RateLimit,
		`"is_error":true,"error":"billing_error"`:                host.Billing,
		`"is_error":true,"result":"API Error: 529 Overloaded"`:   host.Outage,
		`"is_error":true,"result":"Invalid API key · Log in"`:    host.Login,
		`"is_error":true,"result":"I saw API Error: 429 in it."`: host.Crash,
		`"subtype":"error_during_execution"`:                     host.Crash,
	} {
		if got := replay("claude", `{"type":"result",`+fields+`}`, 1, host.Conversation{}).Failure; got == nil || got.Kind != want {
			t.Errorf("%s: got %v", fields, got)
		}
	}
}

func TestACallThatAHookRefusedIsNoDenial(t *testing.T) {
	output := `{"type":"user","message":{"content":[{"content":"PreToolUse:Bash hook error: no","is_error":true,"tool_use_id":"1"}]}}
{"type":"result","permission_denials":[{"tool_name":"Bash","tool_use_id":"1"}]}`
	if got := replay("claude", output, 0, host.Conversation{}).Denied; got != nil {
		t.Errorf("denied %q", got)
	}
}

func TestAHostsOwnRetriesAreSeen(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	for _, c := range []struct {
		host, output string
		kind         host.FailureKind
	}{
		{"codex", recording(t, "codex-429"), host.RateLimit},
		{"codex", recording(t, "codex-500"), host.Outage},
		{"opencode", `{"type":"ralph_retry","message":"Rate limit reached","next":1798170386123}`, host.RateLimit},
		{"opencode", `{"type":"ralph_retry","message":"Overloaded","next":1798170386123}`, host.Refusal},
		{"opencode", `{"type":"ralph_retry","message":"You exceeded your current quota"}`, host.Billing},
	} {
		if got := replay(c.host, c.output, 1, host.Conversation{}).Retry; got == nil || got.Kind != c.kind {
			t.Errorf("%s: got %v, want %s", c.output, got, c.kind)
		}
	}
}

func TestTheAgentsWordsAreNeverAFailure(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	const words = "API Error: 429 rate limit, usage limit reached. Quota exceeded. Invalid API key, status 401"
	for _, name := range hosts.Names() {
		got := replay(name, strings.ReplaceAll(recording(t, name+"-ok"), "all done", words), 0, host.Conversation{})
		if got.Failure != nil || got.Message != words {
			t.Errorf("%s: got %v with the message %q", name, got.Failure, got.Message)
		}
	}
}

func TestAHugeMessageKeepsItsEnd(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	const promise = "<promise>DONE</promise>"
	for _, name := range hosts.Names() {
		got := replay(name, strings.ReplaceAll(recording(t, name+"-ok"), "all done", strings.Repeat(`é\n`, 1<<20)+promise), 0, host.Conversation{})
		if !strings.HasSuffix(got.Message, "\n"+promise) || len(got.Message) > 1<<20 {
			t.Errorf("%s: got %d bytes and %v", name, len(got.Message), got.Failure)
		}
	}
}

func TestCodexCountsOnlyThisPassOfAConversation(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	first := replay("codex", recording(t, "codex-ok"), 0, host.Conversation{}).Result
	if got := replay("codex", recording(t, "codex-resume"), 0, first.Conversation).Usage.Tokens; got != 1050 {
		t.Errorf("got %d tokens", got)
	}
}

func TestCodexReadOnlySandbox(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CODEX_HOME", home)
	folder := filepath.Join(home, "sessions", "2026", "12", "25")
	file := filepath.Join(folder, "rollout-2026-12-25T03-43-51-01a2ab4c-43a0-74e3-9e93-75848948ba9b.jsonl")
	for sandbox, denials := range map[string]int{"read-only": 1, "workspace-write": 0} {
		session := strings.ReplaceAll(recording(t, "codex-read-only-session"), `"read-only"`, `"`+sandbox+`"`)
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(file, []byte(session), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got := replay("codex", recording(t, "codex-read-only"), 0, host.Conversation{}).Denied; len(got) != denials {
			t.Errorf("%s: denied %q", sandbox, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Setenv("CODEX_HOME", f.TempDir())
	for _, name := range hosts.Names() {
		f.Add(recording(f, name+"-ok"), 0)
		f.Add(recording(f, name+"-401"), 1)
	}
	f.Fuzz(func(t *testing.T, output string, status int) {
		for _, name := range hosts.Names() {
			if got := replay(name, output, status, host.Conversation{}); got.Failure != nil && got.Message != "" {
				t.Errorf("%s: a failed pass has the message %q", name, got.Message)
			}
		}
	})
}
