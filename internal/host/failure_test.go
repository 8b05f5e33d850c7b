package host

import (
	"testing"
	"time"
)

func TestWaitIn(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"Please try again in 2 hours 5 minutes.":  125 * time.Minute,
		"Your quota will reset after 8h44m7s.":    8*time.Hour + 44*time.Minute + 7*time.Second,
		"Retry in 1.5s, or upgrade":               1500 * time.Millisecond,
		"Try again in 4 days 2 hours.":            98 * time.Hour,
		`{"message":"It will reset after 2h3m."}`: 123 * time.Minute,
		"Retry in 30s. It will reset after 1h.":   time.Hour,
		"Try again in a moment":                   0,
	} {
		if got := WaitIn(message); got != want {
			t.Errorf("%q: %v, want %v", message, got, want)
		}
	}
}
