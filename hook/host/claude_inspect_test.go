package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// claudeLog is a transcript that a test appends to, as the host does.
type claudeLog struct {
	tb             testing.TB
	path, position string
}

func newClaudeLog(tb testing.TB, lines ...string) *claudeLog {
	return (&claudeLog{tb: tb, path: filepath.Join(tb.TempDir(), "session.jsonl")}).add(lines...)
}

func (l *claudeLog) add(lines ...string) *claudeLog {
	l.tb.Helper()
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		l.tb.Fatal(err)
	}
	file, err := os.OpenFile(l.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		l.tb.Fatal(err)
	}
	if _, err := file.WriteString(strings.Join(append(lines, ""), "\n")); err != nil {
		l.tb.Fatal(err)
	}
	if err := file.Close(); err != nil {
		l.tb.Fatal(err)
	}
	return l
}

// event has the payload's last message, if one is given.
func (l *claudeLog) event(message ...string) Event {
	event := Event{Kind: Stop, Session: "s1", Turn: "turn-1", Transcript: l.path, Payload: []byte("{}")}
	for _, text := range message {
		event.Payload = fmt.Appendf(nil, `{"last_assistant_message":%q}`, text)
	}
	return event
}

func (l *claudeLog) stop(message ...string) Pass {
	pass := claude{}.Inspect(l.event(message...), l.position)
	l.position = pass.Position
	return pass
}

func claudeSays(id, block string) string {
	return `{"isSidechain":false,"message":{"id":"` + id + `","role":"assistant","content":[` + block + `]},"type":"assistant"}`
}

func claudeText(id, text string) string {
	return claudeSays(id, fmt.Sprintf(`{"type":"text","text":%q}`, text))
}

func claudeQueues(operation, content string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%q}`, operation, content)
}

const (
	claudePromptLine  = `{"promptId":"turn-1","type":"user","message":{"role":"user","content":"go"}}`
	claudeCallLine    = `{"message":{"id":"c","content":[{"type":"tool_use","id":"t1"}],"stop_reason":"tool_use"},"type":"assistant"}`
	claudeResultLine  = `{"promptId":"turn-1","type":"user","message":{"content":[{"type":"tool_result","content":"result"}]}}`
	claudeSummaryLine = `{"type":"system","subtype":"stop_hook_summary"}`
	claudeDequeueLine = `{"type":"queue-operation","operation":"dequeue"}`
)

func claudeSidechain(text string) string {
	return `{"isSidechain":true,` + strings.Replace(text[1:], `"isSidechain":false,`, "", 1)
}

func TestClaudeLastMessage(t *testing.T) {
	said := claudeText("m1", "said")
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"the last message":     {[]string{claudeText("m0", "old"), said}, "said"},
		"its blocks, in order": {[]string{said, claudeText("m1", "more")}, "said\n\nmore"},
		"other records after":  {[]string{said, `{"type":"api-request-blob","message":{"role":"assistant","content":"copy"}}`, "junk"}, "said"},
		"a subagent after":     {[]string{said, claudeSidechain(claudeText("m2", "sub"))}, "said"},
		"spaces and CRLF":      {[]string{`{"type": "assistant", "message": {"content": "said"}}` + "\r"}, "said"},
		"only thinking":        {[]string{said, claudeSays("m2", `{"type":"thinking","thinking":"hm"}`)}, ""},
		"a tool result":        {[]string{said, claudeResultLine}, ""},
		"an API error":         {[]string{said, `{"isApiErrorMessage":true,` + claudeText("m2", "API Error")[1:]}, ""},
		"an earlier pass":      {[]string{said, claudeSummaryLine}, ""},
		"an earlier turn":      {[]string{said, claudePromptLine}, ""},
		"nothing":              {nil, ""},
	} {
		if got := newClaudeLog(t, c.lines...).stop().Message; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestClaudeMessageIsThisPasses(t *testing.T) {
	log := newClaudeLog(t, claudeText("m1", "one"))
	want := func(why string, pass Pass, message string) {
		t.Helper()
		if pass.Message != message {
			t.Errorf("%s: got %q, want %q", why, pass.Message, message)
		}
	}
	want("the first stop", log.stop(), "one")
	want("nothing was written since", log.stop(), "")
	want("the payload wins", log.stop("two"), "two")
	want("the pass before was written late", log.add(claudeText("m2", "two")).stop(), "")
	want("an empty message in the payload", log.add(claudeText("m3", "three")).stop(""), "")
	log.stop("same")
	want("the same words again", log.add(claudeSummaryLine, claudeText("m4", "same")).stop(), "same")
	replaced := newClaudeLog(t, claudeText("m5", strings.Repeat("long ", 200)+"end"))
	replaced.position = log.position
	want("another file", replaced.stop(), strings.Repeat("long ", 200)+"end")
}

func TestClaudeHeld(t *testing.T) {
	cancel, text := claudeQueues("enqueue", "/cancel-ralph"), claudeQueues("enqueue", "wait")
	long := strings.Repeat("é", claudeHeldText)
	busy := strings.Repeat(claudeText("m", strings.Repeat("x", 50<<10))+"\n"+claudeResultLine+"\n", 20)
	for name, c := range map[string]struct{ lines, want []string }{
		"in order":              {[]string{cancel, text}, []string{"/cancel-ralph", "wait"}},
		"dequeued":              {[]string{text, cancel, claudeDequeueLine}, []string{"/cancel-ralph"}},
		"delivered in the turn": {[]string{cancel, text, claudeQueues("remove", "wait")}, []string{"/cancel-ralph"}},
		"delivered, unnamed":    {[]string{cancel, text, claudeQueues("remove", "")}, []string{"/cancel-ralph"}},
		"a long one delivered":  {[]string{claudeQueues("enqueue", long), claudeQueues("remove", long)}, nil},
		"one taken back":        {[]string{cancel, text, claudeQueues("popAll", "wait")}, []string{"/cancel-ralph"}},
		"all taken back":        {[]string{cancel, text, claudeQueues("popAll", "")}, nil},
		"a notification":        {[]string{claudeQueues("enqueue", "<task-notification>")}, nil},
		"quoted by the agent":   {[]string{claudeText("m", cancel)}, nil},
		"lost in a quit":        {[]string{cancel, claudePromptLine}, nil},
		"early in a long pass":  {[]string{claudePromptLine, cancel, busy}, []string{"/cancel-ralph"}},
	} {
		log := newClaudeLog(t, c.lines...)
		for stop := 1; stop <= 2; stop++ {
			if got := log.stop("reply").Held; !slices.Equal(got, c.want) {
				t.Errorf("%s, stop %d: got %.40q, want %q", name, stop, got, c.want)
			}
		}
		if got := log.add(claudeDequeueLine, claudeDequeueLine).stop("reply").Held; got != nil {
			t.Errorf("%s: still holds %q", name, got)
		}
	}
}

func TestClaudeUsedTool(t *testing.T) {
	log := newClaudeLog(t)
	for i, c := range []struct {
		lines []string
		used  bool
		after int
	}{
		{[]string{claudePromptLine, claudeCallLine, claudeResultLine}, true, 0},
		{[]string{claudeSummaryLine, claudeText("m", claudeCallLine), claudeSidechain(claudeCallLine)}, false, 0},
		{[]string{claudeCallLine, claudeResultLine, claudeSummaryLine}, true, 1},
		{[]string{claudeCallLine, claudeSummaryLine, claudeCallLine}, true, 0},
		{nil, false, 0},
	} {
		if pass := log.add(c.lines...).stop("reply"); pass.UsedTool != c.used || pass.AfterTool != c.after {
			t.Errorf("stop %d: %+v", i+1, pass)
		}
	}
}

func TestClaudeWokenAfterEsc(t *testing.T) {
	says := func(turn, text string) string {
		return `{"promptId":"` + turn + `","type":"user","message":{"content":[{"type":"text","text":"` + text + `"}]}}`
	}
	esc, wake := says("turn-0", "[Request interrupted by user]"), says("turn-1", "<task-notification>")
	for name, c := range map[string]struct {
		lines  []string
		halted bool
	}{
		"a notification after Esc":  {[]string{esc, wake}, true},
		"the user after Esc":        {[]string{esc, claudePromptLine}, false},
		"resumed in between":        {[]string{esc, says("turn-0b", "go on"), wake}, false},
		"a notification and no Esc": {[]string{wake}, false},
	} {
		if pass := newClaudeLog(t, c.lines...).stop("reply"); (pass.Halted != "") != c.halted {
			t.Errorf("%s: %+v", name, pass)
		}
	}
}

func TestClaudeBlockCap(t *testing.T) {
	for setting, want := range map[string]int{"": 8, "junk": 8, "3": 3, "0": 0, "-1": 0} {
		t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", setting)
		if got := newClaudeLog(t).stop("reply").BlockCap; got != want {
			t.Errorf("set to %q: got %d, want %d", setting, got, want)
		}
	}
	t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "3")
	for _, path := range []string{"", t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if pass := (&claudeLog{path: path}).stop("reply"); pass.BlockCap != 0 || pass.Message != "reply" {
			t.Errorf("with the transcript %q: %+v", path, pass)
		}
	}
}

// FuzzClaudeTranscript checks that a second look at an unchanged file finds nothing new.
func FuzzClaudeTranscript(f *testing.F) {
	f.Add(strings.Join([]string{claudePromptLine, claudeQueues("enqueue", "a"), claudeCallLine, claudeUsage("m", 5)}, "\n"), "0.ztntfp.1.1.5")
	f.Add("", `{"t":1,"f":{"":null}}`)
	f.Fuzz(func(t *testing.T, content, saved string) {
		log := newClaudeLog(t, content)
		claude{}.Inspect(log.event(), saved)
		first, second := log.stop(), log.stop()
		if second.Message != "" || second.UsedTool || !slices.Equal(first.Held, second.Held) {
			t.Errorf("first %+v, then %+v", first, second)
		}
		_, cursor, _ := claude{}.Meter(log.event(), saved, time.Time{})
		if used, _, err := (claude{}).Meter(log.event(), cursor, time.Time{}); err != nil || used.Tokens+used.ToolCalls != 0 {
			t.Errorf("counted again: %+v, %v", used, err)
		}
	})
}

func BenchmarkClaudeInspect(b *testing.B) {
	pair := strings.Replace(claudeResultLine, "turn-1", "turn-0", 1) + "\n" + claudeText("m", strings.Repeat("word ", 150)) + "\n"
	for _, size := range []int{1 << 10, 100 << 20} {
		log := newClaudeLog(b, strings.Repeat(pair, size/len(pair)))
		event := log.event("reply")
		for name, since := range map[string]string{"first": "", "later": log.stop("reply").Position} {
			b.Run(fmt.Sprintf("%dKB/%s", size>>10, name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					claude{}.Inspect(event, since)
				}
			})
		}
	}
}

func BenchmarkClaudeHugeLine(b *testing.B) {
	event := newClaudeLog(b, claudeText("m", strings.Repeat("word ", 10<<20))).event()
	b.ReportAllocs()
	for b.Loop() {
		claude{}.Inspect(event, "")
	}
}
