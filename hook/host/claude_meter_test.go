package host

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ralph-loop/internal/loop"
)

// claudeUsage is a line of 110 tokens plus its output, with 7 cache reads.
func claudeUsage(id string, output int, calls ...string) string {
	for i, call := range calls {
		calls[i] = `{"type":"tool_use","id":"` + call + `"}`
	}
	return fmt.Sprintf(`{"message":{"id":%q,"content":[%s],"usage":{"input_tokens":100,"cache_creation_input_tokens":10,`+
		`"cache_read_input_tokens":7,"output_tokens":%d}},"type":"assistant"}`, id, strings.Join(calls, ","), output)
}

func claudeAt(at time.Time, text string) string {
	return `{"timestamp":"` + at.UTC().Format(time.RFC3339Nano) + `",` + text[1:]
}

func (l *claudeLog) subagent(name string) *claudeLog {
	return &claudeLog{tb: l.tb, path: filepath.Join(strings.TrimSuffix(l.path, ".jsonl"), "subagents", "agent-"+name+".jsonl")}
}

// claudeGauge calls Meter again and again, as a loop does.
type claudeGauge struct {
	t      *testing.T
	from   time.Time
	cursor string
}

func (g *claudeGauge) want(why string, event Event, want loop.Usage) {
	g.t.Helper()
	got, cursor, err := claude{}.Meter(event, g.cursor, g.from)
	if g.cursor = cursor; err != nil || got != want {
		g.t.Errorf("%s: got %+v, %v; want %+v", why, got, err, want)
	}
}

func TestClaudeMeter(t *testing.T) {
	g := claudeGauge{t: t, from: time.Now().Add(-time.Minute)}
	old := claudeAt(g.from.Add(-time.Second), claudeUsage("old", 1, "t0"))
	log := newClaudeLog(t, old, claudeAt(g.from, claudeUsage("a", 1)), claudeUsage("a", 5, "t1"))
	log.subagent("old").add(old)
	g.want("from the start, a message once", log.event(), loop.Usage{Tokens: 115, CacheReads: 7, ToolCalls: 1})
	g.want("nothing new", log.event(), loop.Usage{})
	log.add(claudeUsage("a", 9, "t1", "t2"))
	g.want("the rest of a message", log.event(), loop.Usage{Tokens: 4, ToolCalls: 1})
	log.subagent("new").add(claudeUsage("b", 0, "t3"))
	log.add(`{"type":"api-request-blob","message":{"role":"assistant","usage":{"input_tokens":9}}}`)
	g.want("a subagent", log.event(), loop.Usage{Tokens: 110, CacheReads: 7, ToolCalls: 1})
	side := log.subagent("calls")
	side.path += ".record"
	compaction := `{"attachment":{"type":"model_call","came":{"usage":{"output_tokens":30}}},"type":"attachment"}`
	side.add(claudeAt(g.from.Add(-time.Second), compaction), compaction)
	g.want("a compaction", log.event(), loop.Usage{Tokens: 30})

	log.add(claudeUsage("c", 0, "t4"), claudeUsage("c", 0, "t5"), claudeUsage("c", 0, "t6"))
	call := Event{Kind: Tool, Transcript: log.path, Payload: []byte(`{"tool_use_id":"t5"}`)}
	g.want("only the calls before this one", call, loop.Usage{Tokens: 110, CacheReads: 7, ToolCalls: 1})
	g.want("then the others", log.event(), loop.Usage{ToolCalls: 2})
}

func TestClaudeMeterWithoutATranscript(t *testing.T) {
	g := claudeGauge{t: t, from: time.Now()}
	log := &claudeLog{tb: t, path: filepath.Join(t.TempDir(), "session.jsonl")}
	g.want("a new conversation", Event{Kind: Command, Transcript: log.path}, loop.Usage{})
	if _, _, err := (claude{}).Meter(log.event(), g.cursor, g.from); err == nil {
		t.Error("a stop with no transcript was measured as free")
	}
	g.want("its first message", log.add(claudeUsage("a", 0)).event(), loop.Usage{Tokens: 110, CacheReads: 7})
}

func TestClaudeMeterForgetsIdleSubagents(t *testing.T) {
	g := claudeGauge{t: t, from: time.Now().Add(-2 * time.Hour)}
	log, then := newClaudeLog(t), time.Now().Add(-time.Hour)
	for i := range 50 {
		if err := os.Chtimes(log.subagent(fmt.Sprint(i)).add(claudeAt(then, claudeUsage("a", 0))).path, then, then); err != nil {
			t.Fatal(err)
		}
	}
	g.want("all of them", log.event(), loop.Usage{Tokens: 50 * 110, CacheReads: 50 * 7})
	if len(g.cursor) > 100 {
		t.Errorf("the cursor is %s", g.cursor)
	}
	log.subagent("3").add(claudeAt(time.Now(), claudeUsage("b", 0)))
	g.want("one taken up again", log.event(), loop.Usage{Tokens: 110, CacheReads: 7})
}

func TestClaudeMeterWaitsForTheLastMessage(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "s1")
	synctest.Test(t, func(t *testing.T) {
		g, log := claudeGauge{t: t}, newClaudeLog(t, claudeUsage("a", 0, "t1"))
		time.AfterFunc(95*time.Millisecond, func() { log.add(claudeUsage("b", 0)) })
		g.want("written late", log.event(), loop.Usage{Tokens: 220, CacheReads: 14, ToolCalls: 1})
		g.want("never written", log.event(), loop.Usage{})
	})
}
