package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

// sample returns JSON as it is, or the file of that name in testdata.
func sample(tb testing.TB, nameOrJSON string) []byte {
	tb.Helper()
	if strings.HasPrefix(nameOrJSON, "{") {
		return []byte(nameOrJSON)
	}
	payload, err := os.ReadFile(filepath.Join("testdata", nameOrJSON+".json"))
	if err != nil {
		tb.Fatal(err)
	}
	return payload
}

func promptPayload(event, prompt string) string {
	return string(object{}.text("hook_event_name", event).text("prompt", prompt).closed())
}

type parseCase struct {
	payload string
	want    Event
}

// checkParse compares what an event means, leaving aside where it came from.
func checkParse(t *testing.T, host Host, cases []parseCase) {
	t.Helper()
	for _, c := range cases {
		got := host.Parse(sample(t, c.payload))
		got.Name, got.Session, got.Cwd, got.Project, got.Transcript, got.Payload = "", "", "", "", "", nil
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", c.payload, got, c.want)
		}
	}
}

// gauge calls a host's Meter again and again, as a loop does.
type gauge struct {
	t      *testing.T
	host   Host
	from   time.Time
	cursor string
}

func (g *gauge) want(why string, event Event, want loop.Usage) {
	g.t.Helper()
	got, cursor, err := g.host.Meter(event, g.cursor, g.from)
	if g.cursor = cursor; err != nil || got != want {
		g.t.Errorf("%s: got %+v, %v; want %+v", why, got, err, want)
	}
}

// appendLines adds to a transcript, which it makes if need be.
func appendLines(tb testing.TB, path string, lines ...string) {
	tb.Helper()
	(&claudeLog{tb: tb, path: path}).add(lines...)
}

func stamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

func TestDetect(t *testing.T) {
	for payload, want := range map[string]string{
		"codex-stop": "codex", "codex-prompt": "codex", "gemini-after-agent": "gemini", "gemini-before-agent": "gemini",
		"claude-stop-active": "claude", "{}": "claude", `{"turn_id":"t","prompt_id":"p"}`: "claude",
		`{"hook_event_name":"BeforeTool"}`: "gemini", `{"tool_input":{"turn_id":"t"}}`: "claude",
	} {
		if got := Detect(sample(t, payload)).Traits().Name; got != want {
			t.Errorf("%s: got %s, want %s", payload, got, want)
		}
	}
}

func TestMeterNeedsATranscriptOnlyAtAStop(t *testing.T) {
	for _, host := range []Host{codex{}, gemini{}} {
		for _, path := range []string{"", filepath.Join(t.TempDir(), "none.jsonl")} {
			(&gauge{t: t, host: host}).want("at a start", Event{Kind: Command, Transcript: path}, loop.Usage{})
			if _, _, err := host.Meter(Event{Kind: Stop, Transcript: path}, "", time.Time{}); err == nil {
				t.Errorf("%s measured a stop with the transcript %q", host.Traits().Name, path)
			}
		}
	}
}

// FuzzOtherHosts feeds the three hosts any payload, transcript and cursor.
func FuzzOtherHosts(f *testing.F) {
	now := time.Now()
	f.Add(sample(f, "codex-prompt"), codexUsage(now, 100, 0, 10, 0)+"\n"+codexResult(now), `{"since":1,"files":{"a":null}}`)
	f.Add(sample(f, "gemini-before-agent"), geminiSays("a", now, "x")+"\n"+geminiResults(now, 2), "1.zz.-3")
	f.Add(sample(f, "gemini-after-agent"), "", "0.-1.0")
	f.Add([]byte(`{"usage":{"epoch":"e","marks":[[0,0,0,-1e999,0],[9,1e99,-4,1e999,2]]}}`), "{", `{"epoch":"e ","mark":7}`)
	path := filepath.Join(f.TempDir(), "fuzz.jsonl")
	f.Fuzz(func(t *testing.T, payload []byte, transcript, cursor string) {
		if !json.Valid(payload) {
			return
		}
		if err := os.WriteFile(path, []byte(transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, host := range []Host{opencode{}, codex{}, gemini{}} {
			event := host.Parse(payload)
			event.Transcript = path
			if (event.Kind == Command) != (event.Command != "") {
				t.Errorf("%T: kind %d with the command %q", host, event.Kind, event.Command)
			}
			for _, answer := range []Answer{{Notice: cursor, Halt: true}, {Continue: transcript}, {Deny: cursor}, {Context: transcript}} {
				if out := host.Render(event, answer); len(out) > 0 && !json.Valid(out) {
					t.Errorf("%T printed %q", host, out)
				}
			}
			host.Inspect(event, host.Inspect(event, cursor).Position)
			used, next, _ := host.Meter(event, cursor, time.Time{})
			if used.Tokens < 0 || used.CacheReads < 0 || used.ToolCalls < 0 || !(used.Cost >= 0) {
				t.Errorf("%T counted %+v", host, used)
			}
			if again, _, _ := host.Meter(event, next, time.Time{}); again != (loop.Usage{}) {
				t.Errorf("%T counted %+v a second time", host, again)
			}
		}
	})
}
