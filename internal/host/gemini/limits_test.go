package gemini

import (
	"testing"
	"time"

	"ralph-loop/internal/host"
)

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		message string
		kind    host.FailureKind
		wait    time.Duration
	}{
		{"[API Error: Your quota will reset after 8h44m7s.]", host.RateLimit, 8*time.Hour + 44*time.Minute + 7*time.Second},
		{"Your quota will reset after a while.", host.RateLimit, 0},
		{"Quota exceeded, limit: 50\nQuota exceeded, limit: 0, model: pro\nSuggested retry after 30s.", host.Billing, 0},
		{"Quota exceeded, limit: 0.5", host.RateLimit, 0},
	} {
		r := reader{Report: &host.Report{}, apiError: c.message}
		r.Exited(429 % 256)
		if r.Failure.Kind != c.kind || r.Failure.Reset.IsZero() != (c.wait == 0) || c.wait > 0 && host.WaitIn(c.message) != c.wait {
			t.Errorf("%s: got %+v", c.message, *r.Failure)
		}
	}
}
