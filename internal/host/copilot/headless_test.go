package copilot

import (
	"slices"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/internal/loop"
)

// The recording has two retries, two subagents, and a background command that ends after the first answer.
func TestABusyPass(t *testing.T) {
	t.Setenv("COPILOT_HOME", t.TempDir())
	var report host.Report
	reader := newReader(&report)
	hosttest.Append(t, transcriptOf(report.Conversation.ID),
		usageRecord(time.Now().Add(-time.Hour)), usageRecord(time.Now()))
	var retries []host.FailureKind
	var waits []string
	for event := range host.OldestFirst("testdata/busy.jsonl") {
		reader.Event(event)
		switch kind := event.Get("type").Str; {
		case report.Retry != nil:
			retries = append(retries, report.Retry.Kind)
		case kind == "assistant.idle" && report.Answered:
			waits = append(waits, report.Message, report.Background[0].ID, report.Background[0].Text)
		case report.Message == "n1" || report.Message == "n2":
			t.Error("a subagent's message was taken for the agent's")
		}
	}
	reader.Exited(0)
	if !slices.Equal(retries, []host.FailureKind{host.Outage, host.RateLimit}) ||
		!slices.Equal(waits, []string{"r9", "s1", "sleep 40"}) {
		t.Errorf("it retried after %v, and waited with %q", retries, waits)
	}
	if !report.Ended || report.Message != "r10" || report.Usage != (loop.Usage{Tokens: 65, CacheReads: 40, ToolCalls: 4}) {
		t.Errorf("got %+v", report)
	}
}
