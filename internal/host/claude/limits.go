package claude

import (
	"strings"
	"time"

	"ralph-loop/internal/host"
)

// limitStatus is the HTTP status behind words such as "You've hit your weekly limit · resets 3pm (UTC)", or 0.
func limitStatus(text string) int {
	head, _, _ := strings.Cut(strings.ReplaceAll(text, "’", "'"), "limit")
	hit := strings.HasPrefix(head, "You've hit your ")
	reached := len(strings.Fields(head)) <= 2 && strings.HasPrefix(text, head+"limit reached") &&
		host.ContainsAny(head, "session", "weekly", "hour", "usage")
	switch {
	case strings.HasPrefix(head, "You're out of ") && strings.Contains(head, " usage"):
		if strings.Contains(text, "resets ") {
			return 429
		}
		return 402
	case !hit && !reached || !strings.Contains(text, "limit"):
		return 0
	case strings.HasSuffix(head, "spend ") && !strings.Contains(text, "resets "):
		return 402
	}
	return 429
}

// resetTime reads "resets 4:46am (UTC)", "resets Mon 9am" and "resets Dec 29, 3pm (Europe/Berlin)". It is zero for
// anything else.
func resetTime(text string, now time.Time) time.Time {
	_, when, _ := strings.Cut(text, "resets ")
	when, _, _ = strings.Cut(when, "·")
	when, zone, _ := strings.Cut(when, "(")
	zone, _, _ = strings.Cut(zone, ")")
	// The zone that it names is the machine's, so ours will do where there is no table of them.
	if place, err := time.LoadLocation(zone); err == nil && zone != "" {
		now = now.In(place)
	}
	return host.ClockTime(when, now)
}
