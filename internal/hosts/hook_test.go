package hosts

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

// sample returns JSON as it is, or a recorded payload such as "codex/stop".
func sample(tb testing.TB, nameOrJSON string) []byte {
	if name, file, _ := strings.Cut(nameOrJSON, "/"); !strings.HasPrefix(name, "{") {
		nameOrJSON = filepath.Join("..", "..", "host", name, "testdata", file)
	}
	return hosttest.Sample(tb, nameOrJSON)
}

func named(names ...string) (specs []host.Spec) {
	for _, name := range names {
		spec, _ := Named(name)
		specs = append(specs, spec)
	}
	return specs
}

func TestDetect(t *testing.T) {
	for payload, want := range map[string]string{
		"codex/stop": "codex", "codex/prompt": "codex", "gemini/after-agent": "gemini", "gemini/before-agent": "gemini",
		"copilot/stop": "copilot", "copilot/prompt": "copilot",
		`{"hook_event_name":"SessionStart","timestamp":"t","transcript_path":""}`: "claude",
		"claude/stop-active": "claude", "{}": "claude", `{"turn_id":"t","prompt_id":"p"}`: "claude",
		`{"hook_event_name":"BeforeTool","turn_id":"t"}`: "gemini", `{"tool_input":{"turn_id":"t"}}`: "claude",
	} {
		if got := Detect(sample(t, payload)).Traits().Name; got != want {
			t.Errorf("%s: got %s, want %s", payload, got, want)
		}
	}
}

func TestMeterNeedsATranscriptOnlyAtAStop(t *testing.T) {
	for _, spec := range named("claude", "codex", "gemini", "copilot") {
		for _, path := range []string{"", filepath.Join(t.TempDir(), "none.jsonl")} {
			(&hosttest.Gauge{T: t, Host: spec}).Want("at a start", host.Event{Kind: host.Command, Transcript: path}, loop.Usage{})
			if _, _, err := spec.Meter(host.Event{Kind: host.Stop, Transcript: path}, "", time.Time{}); err == nil {
				t.Errorf("%s measured a stop with the transcript %q", spec.Traits().Name, path)
			}
		}
	}
}

// FuzzOtherHosts feeds the hosts but Claude Code any payload, transcript and cursor.
func FuzzOtherHosts(f *testing.F) {
	f.Add(sample(f, "codex/prompt"), `{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":100}}}}
{"payload":{"type":"function_call_output"}}`, `{"since":1,"files":{"a":null}}`)
	f.Add(sample(f, "gemini/before-agent"), `{"id":"a","type":"gemini","content":"x","tokens":{"input":100,"cached":40}}
{"type":"user","content":[{"functionResponse":{}}]}`, "1.zz.-3")
	f.Add(sample(f, "gemini/after-agent"), "", "0.-1.0")
	f.Add([]byte(`{"usage":{"epoch":"e","marks":[[0,0,0,-1e999,0],[9,1e99,-4,1e999,2]]}}`), "{", `{"epoch":"e ","mark":7}`)
	f.Setenv("COPILOT_HOME", f.TempDir())
	path := filepath.Join(f.TempDir(), "fuzz.jsonl")
	f.Fuzz(func(t *testing.T, payload []byte, transcript, cursor string) {
		if !json.Valid(payload) {
			return
		}
		if err := os.WriteFile(path, []byte(transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, spec := range named("opencode", "codex", "gemini", "copilot") {
			event := spec.Parse(payload)
			event.Transcript = path
			if (event.Kind == host.Command) != (event.Command != "") {
				t.Errorf("%s: kind %d with the command %q", spec.Traits().Name, event.Kind, event.Command)
			}
			for _, answer := range []host.Answer{{Notice: cursor, Halt: true}, {Continue: transcript}, {Deny: cursor}, {Context: transcript}} {
				for line := range bytes.Lines(spec.Render(event, answer)) {
					if !json.Valid(line) {
						t.Errorf("%s printed %q", spec.Traits().Name, line)
					}
				}
			}
			spec.Inspect(event, spec.Inspect(event, cursor).Position)
			used, next, _ := spec.Meter(event, cursor, time.Time{})
			if used.Tokens < 0 || used.CacheReads < 0 || used.ToolCalls < 0 || !(used.Cost >= 0) {
				t.Errorf("%s counted %+v", spec.Traits().Name, used)
			}
			if again, _, _ := spec.Meter(event, next, time.Time{}); again != (loop.Usage{}) {
				t.Errorf("%s counted %+v a second time", spec.Traits().Name, again)
			}
		}
	})
}
