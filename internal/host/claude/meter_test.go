package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

// usageLine is a line of 110 tokens plus its output, with 7 cache reads.
func usageLine(id string, output int, calls ...string) string {
	for i, call := range calls {
		calls[i] = `{"type":"tool_use","id":"` + call + `"}`
	}
	return fmt.Sprintf(`{"message":{"id":%q,"content":[%s],"usage":{"input_tokens":100,"cache_creation_input_tokens":10,`+
		`"cache_read_input_tokens":7,"output_tokens":%d}},"type":"assistant"}`, id, strings.Join(calls, ","), output)
}

func stamped(at time.Time, text string) string {
	return `{"timestamp":"` + at.UTC().Format(time.RFC3339Nano) + `",` + text[1:]
}

func (l *testLog) subagent(name string) *testLog {
	return &testLog{tb: l.tb, path: filepath.Join(strings.TrimSuffix(l.path, ".jsonl"), "subagents", "agent-"+name+".jsonl")}
}

func TestMeter(t *testing.T) {
	g := hosttest.Gauge{T: t, Host: adapter{}, From: time.Now().Add(-time.Minute)}
	old := stamped(g.From.Add(-time.Second), usageLine("old", 1, "t0"))
	log := newLog(t, old, stamped(g.From, usageLine("a", 1)), usageLine("a", 5, "t1"))
	log.subagent("old").add(old)
	g.Want("from the start, a message once", log.event(), loop.Usage{Tokens: 115, CacheReads: 7, ToolCalls: 1})
	g.Want("nothing new", log.event(), loop.Usage{})
	log.add(usageLine("a", 9, "t1", "t2"))
	g.Want("the rest of a message", log.event(), loop.Usage{Tokens: 4, ToolCalls: 1})
	log.subagent("new").add(usageLine("b", 0, "t3"))
	log.add(`{"type":"api-request-blob","message":{"role":"assistant","usage":{"input_tokens":9}}}`)
	g.Want("a subagent", log.event(), loop.Usage{Tokens: 110, CacheReads: 7, ToolCalls: 1})
	side := log.subagent("calls")
	side.path += ".record"
	compaction := `{"attachment":{"type":"model_call","came":{"usage":{"output_tokens":30}}},"type":"attachment"}`
	side.add(stamped(g.From.Add(-time.Second), compaction), compaction)
	g.Want("a compaction", log.event(), loop.Usage{Tokens: 30})

	log.add(usageLine("c", 0, "t4"), usageLine("c", 0, "t5"), usageLine("c", 0, "t6"))
	call := host.Event{Kind: host.Tool, Transcript: log.path, Payload: []byte(`{"tool_use_id":"t5"}`)}
	g.Want("only the calls before this one", call, loop.Usage{Tokens: 110, CacheReads: 7, ToolCalls: 1})
	g.Want("then the others", log.event(), loop.Usage{ToolCalls: 2})
}

func TestMeterWithoutATranscript(t *testing.T) {
	g := hosttest.Gauge{T: t, Host: adapter{}, From: time.Now()}
	log := &testLog{tb: t, path: filepath.Join(t.TempDir(), "session.jsonl")}
	g.Want("a new conversation", host.Event{Kind: host.Command, Transcript: log.path}, loop.Usage{})
	if _, _, err := (adapter{}).Meter(log.event(), g.Cursor, g.From); err == nil {
		t.Error("a stop with no transcript was measured as free")
	}
	g.Want("its first message", log.add(usageLine("a", 0)).event(), loop.Usage{Tokens: 110, CacheReads: 7})
}

func TestMeterForgetsIdleSubagents(t *testing.T) {
	g := hosttest.Gauge{T: t, Host: adapter{}, From: time.Now().Add(-2 * time.Hour)}
	log, then := newLog(t), time.Now().Add(-time.Hour)
	for i := range 50 {
		if err := os.Chtimes(log.subagent(fmt.Sprint(i)).add(stamped(then, usageLine("a", 0))).path, then, then); err != nil {
			t.Fatal(err)
		}
	}
	g.Want("all of them", log.event(), loop.Usage{Tokens: 50 * 110, CacheReads: 50 * 7})
	if len(g.Cursor) > 100 {
		t.Errorf("the cursor is %s", g.Cursor)
	}
	log.subagent("3").add(stamped(time.Now(), usageLine("b", 0)))
	g.Want("one taken up again", log.event(), loop.Usage{Tokens: 110, CacheReads: 7})
}

func TestMeterWaitsForTheLastMessage(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "s1")
	synctest.Test(t, func(t *testing.T) {
		g, log := hosttest.Gauge{T: t, Host: adapter{}}, newLog(t, usageLine("a", 0, "t1"))
		time.AfterFunc(95*time.Millisecond, func() { log.add(usageLine("b", 0)) })
		g.Want("written late", log.event(), loop.Usage{Tokens: 220, CacheReads: 14, ToolCalls: 1})
		g.Want("never written", log.event(), loop.Usage{})
	})
}
