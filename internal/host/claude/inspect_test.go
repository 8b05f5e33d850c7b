package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
)

// testLog is a transcript that a test appends to, as the host does.
type testLog struct {
	tb             testing.TB
	path, position string
}

func newLog(tb testing.TB, lines ...string) *testLog {
	return (&testLog{tb: tb, path: filepath.Join(tb.TempDir(), "session.jsonl")}).add(lines...)
}

func (l *testLog) add(lines ...string) *testLog {
	hosttest.Append(l.tb, l.path, lines...)
	return l
}

// event has the payload's last message, if one is given.
func (l *testLog) event(message ...string) host.Event {
	event := host.Event{Kind: host.Stop, Session: "s1", Turn: "turn-1", Transcript: l.path, Payload: []byte("{}")}
	for _, text := range message {
		event.Payload = fmt.Appendf(nil, `{"last_assistant_message":%q}`, text)
	}
	return event
}

func (l *testLog) stop(message ...string) host.Pass {
	pass := adapter{}.Inspect(l.event(message...), l.position)
	l.position = pass.Position
	return pass
}

func blockLine(id, block string) string {
	return `{"isSidechain":false,"message":{"id":"` + id + `","role":"assistant","content":[` + block + `]},"type":"assistant"}`
}

func textLine(id, text string) string {
	return blockLine(id, fmt.Sprintf(`{"type":"text","text":%q}`, text))
}

func queueLine(operation, content string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%q}`, operation, content)
}

const (
	promptLine  = `{"promptId":"turn-1","type":"user","message":{"role":"user","content":"go"}}`
	callLine    = `{"message":{"id":"c","content":[{"type":"tool_use","id":"t1"}],"stop_reason":"tool_use"},"type":"assistant"}`
	resultLine  = `{"promptId":"turn-1","type":"user","message":{"content":[{"type":"tool_result","content":"result"}]}}`
	summaryLine = `{"type":"system","subtype":"stop_hook_summary"}`
	dequeueLine = `{"type":"queue-operation","operation":"dequeue"}`
)

func sidechain(text string) string {
	return `{"isSidechain":true,` + strings.Replace(text[1:], `"isSidechain":false,`, "", 1)
}

func TestLastMessage(t *testing.T) {
	said := textLine("m1", "said")
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the last message":     {[]string{textLine("m0", "old"), said}, "said"},
		"its blocks, in order": {[]string{said, textLine("m1", "more")}, "said\n\nmore"},
		"other records after":  {[]string{said, `{"type":"api-request-blob","message":{"role":"assistant","content":"copy"}}`, "junk"}, "said"},
		"a subagent after":     {[]string{said, sidechain(textLine("m2", "sub"))}, "said"},
		"spaces and CRLF":      {[]string{`{"type": "assistant", "message": {"content": "said"}}` + "\r"}, "said"},
		"only thinking":        {[]string{said, blockLine("m2", `{"type":"thinking","thinking":"hm"}`)}, ""},
		"a tool result":        {[]string{said, resultLine}, ""},
		"an API error":         {[]string{said, `{"isApiErrorMessage":true,` + textLine("m2", "API Error")[1:]}, ""},
		"an earlier pass":      {[]string{said, summaryLine}, ""},
		"an earlier turn":      {[]string{said, promptLine}, ""},
		"nothing":              {nil, ""},
	} {
		if got := newLog(t, c.lines...).stop().Message; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMessageIsThisPasses(t *testing.T) {
	log := newLog(t, textLine("m1", "one"))
	want := func(why string, pass host.Pass, message string) {
		t.Helper()
		if pass.Message != message {
			t.Errorf("%s: got %q, want %q", why, pass.Message, message)
		}
	}
	want("the first stop", log.stop(), "one")
	want("nothing was written since", log.stop(), "")
	want("the payload wins", log.stop("two"), "two")
	want("the pass before was written late", log.add(textLine("m2", "two")).stop(), "")
	want("an empty message in the payload", log.add(textLine("m3", "three")).stop(""), "")
	log.stop("same")
	want("the same words again", log.add(summaryLine, textLine("m4", "same")).stop(), "same")
	replaced := newLog(t, textLine("m5", strings.Repeat("long ", 200)+"end"))
	replaced.position = log.position
	want("another file", replaced.stop(), strings.Repeat("long ", 200)+"end")
}

func TestHeld(t *testing.T) {
	cancel, text := queueLine("enqueue", "/cancel-ralph"), queueLine("enqueue", "wait")
	long := strings.Repeat("é", heldText)
	busy := strings.Repeat(textLine("m", strings.Repeat("x", 50<<10))+"\n"+resultLine+"\n", 20)
	for name, c := range map[string]struct{ lines, want []string }{
		"in order":              {[]string{cancel, text}, []string{"/cancel-ralph", "wait"}},
		"dequeued":              {[]string{text, cancel, dequeueLine}, []string{"/cancel-ralph"}},
		"delivered in the turn": {[]string{cancel, text, queueLine("remove", "wait")}, []string{"/cancel-ralph"}},
		"delivered, unnamed":    {[]string{cancel, text, queueLine("remove", "")}, []string{"/cancel-ralph"}},
		"a long one delivered":  {[]string{queueLine("enqueue", long), queueLine("remove", long)}, nil},
		"one taken back":        {[]string{cancel, text, queueLine("popAll", "wait")}, []string{"/cancel-ralph"}},
		"all taken back":        {[]string{cancel, text, queueLine("popAll", "")}, nil},
		"a notification":        {[]string{queueLine("enqueue", "<task-notification>")}, nil},
		"quoted by the agent":   {[]string{textLine("m", cancel)}, nil},
		"lost in a quit":        {[]string{cancel, promptLine}, nil},
		"early in a long pass":  {[]string{promptLine, cancel, busy}, []string{"/cancel-ralph"}},
	} {
		log := newLog(t, c.lines...)
		for stop := 1; stop <= 2; stop++ {
			if got := log.stop("reply").Held; !slices.Equal(got, c.want) {
				t.Errorf("%s, stop %d: got %.40q, want %q", name, stop, got, c.want)
			}
		}
		if got := log.add(dequeueLine, dequeueLine).stop("reply").Held; got != nil {
			t.Errorf("%s: still holds %q", name, got)
		}
	}
}

func TestUsedTool(t *testing.T) {
	log := newLog(t)
	for i, c := range []struct {
		lines []string
		used  bool
		after int
	}{
		{[]string{promptLine, callLine, resultLine}, true, 0},
		{[]string{summaryLine, textLine("m", callLine), sidechain(callLine)}, false, 0},
		{[]string{callLine, resultLine, summaryLine}, true, 1},
		{[]string{callLine, summaryLine, callLine}, true, 0},
		{nil, false, 0},
	} {
		if pass := log.add(c.lines...).stop("reply"); pass.UsedTool != c.used || pass.AfterTool != c.after {
			t.Errorf("stop %d: %+v", i+1, pass)
		}
	}
}

func TestWokenAfterEsc(t *testing.T) {
	says := func(turn, text string) string {
		return `{"promptId":"` + turn + `","type":"user","message":{"content":[{"type":"text","text":"` + text + `"}]}}`
	}
	esc, wake := says("turn-0", "[Request interrupted by user]"), says("turn-1", "<task-notification>")
	for name, c := range map[string]struct {
		lines  []string
		halted bool
	}{
		"a notification after Esc":  {[]string{esc, wake}, true},
		"the user after Esc":        {[]string{esc, promptLine}, false},
		"resumed in between":        {[]string{esc, says("turn-0b", "go on"), wake}, false},
		"a notification and no Esc": {[]string{wake}, false},
	} {
		if pass := newLog(t, c.lines...).stop("reply"); (pass.Halted != "") != c.halted {
			t.Errorf("%s: %+v", name, pass)
		}
	}
}

func TestBlockCap(t *testing.T) {
	for setting, want := range map[string]int{"": 8, "junk": 8, "3": 3, "0": 0, "-1": 0} {
		t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", setting)
		if got := newLog(t).stop("reply").BlockCap; got != want {
			t.Errorf("set to %q: got %d, want %d", setting, got, want)
		}
	}
	t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "3")
	for _, path := range []string{"", t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if pass := (&testLog{path: path}).stop("reply"); pass.BlockCap != 0 || pass.Message != "reply" {
			t.Errorf("with the transcript %q: %+v", path, pass)
		}
	}
}

// FuzzTranscript checks that a second look at an unchanged file finds nothing new.
func FuzzTranscript(f *testing.F) {
	f.Add(strings.Join([]string{promptLine, queueLine("enqueue", "a"), callLine, usageLine("m", 5)}, "\n"), "0.ztntfp.1.1.5")
	f.Add("", `{"t":1,"f":{"":null}}`)
	f.Fuzz(func(t *testing.T, content, saved string) {
		log := newLog(t, content)
		adapter{}.Inspect(log.event(), saved)
		first, second := log.stop(), log.stop()
		if second.Message != "" || second.UsedTool || !slices.Equal(first.Held, second.Held) {
			t.Errorf("first %+v, then %+v", first, second)
		}
		_, cursor, _ := adapter{}.Meter(log.event(), saved, time.Time{})
		if used, _, err := (adapter{}).Meter(log.event(), cursor, time.Time{}); err != nil || used.Tokens+used.ToolCalls != 0 {
			t.Errorf("counted again: %+v, %v", used, err)
		}
	})
}

func BenchmarkInspect(b *testing.B) {
	pair := strings.Replace(resultLine, "turn-1", "turn-0", 1) + "\n" + textLine("m", strings.Repeat("word ", 150)) + "\n"
	for _, size := range []int{1 << 10, 100 << 20} {
		log := newLog(b, strings.Repeat(pair, size/len(pair)))
		event := log.event("reply")
		for name, since := range map[string]string{"first": "", "later": log.stop("reply").Position} {
			b.Run(fmt.Sprintf("%dKB/%s", size>>10, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					adapter{}.Inspect(event, since)
				}
			})
		}
	}
}

func BenchmarkHugeLine(b *testing.B) {
	event := newLog(b, textLine("m", strings.Repeat("word ", 10<<20))).event()
	b.ReportAllocs()
	for b.Loop() {
		adapter{}.Inspect(event, "")
	}
}

func TestAConversationThatClosesOnAnAPIErrorNamesIt(t *testing.T) {
	const (
		limited = `{"type":"assistant","isApiErrorMessage":true,"error":"rate_limit"}`
		closed  = "the conversation being closed"
	)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a rate limit":       {[]string{limited, `{"type":"cost-state"}`}, "a rate limit"},
		"another error":      {[]string{`{"type":"assistant","isApiErrorMessage":true}`}, "an API error"},
		"the user went on":   {[]string{limited, `{"type":"user"}`}, closed},
		"a subagent's error": {[]string{`{"type":"user"}`, `{"isSidechain":true,` + limited[1:]}, closed},
		"no error":           {[]string{textLine("m1", "Working.")}, closed},
	} {
		payload := fmt.Appendf(nil, `{"hook_event_name":"SessionEnd","transcript_path":%q}`, newLog(t, c.lines...).path)
		if got := (adapter{}).Parse(payload); got.Kind != host.Closed || got.Cause != c.want {
			t.Errorf("%s: got %v by %q, want %q", name, got.Kind, got.Cause, c.want)
		}
	}
}
