package opencode

import (
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
)

func TestTheLogShowsAReviewersRetries(t *testing.T) {
	const line = `timestamp=2026-12-25T11:23:04.994Z level=ERROR run=570c0011 message="stream error" providerID=p ` +
		`modelID=a small=false agent=build mode=primary error.error="AI_APICallError: Too Many Requests"`
	var report host.Report
	reader := newReader(&report)
	reader.Diagnostic(line)
	if report.Retry == nil || report.Retry.Kind != host.RateLimit {
		t.Errorf("the retry is %v", report.Retry)
	}
	// The two streams may be read in either order.
	reader.Event(gjson.Parse(`{"type":"error","error":{"data":{"statusCode":401}}}`))
	reader.Diagnostic(line)
	if report.Retry != nil || report.Failure.Kind != host.Login {
		t.Errorf("after a login error, the retry is %v and the failure %v", report.Retry, report.Failure)
	}
}
