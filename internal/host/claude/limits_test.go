package claude

import (
	"testing"
	"time"
)

func TestLimits(t *testing.T) {
	if _, err := time.LoadLocation("Asia/Tokyo"); err != nil {
		t.Skip("this machine has no table of time zones")
	}
	now := time.Date(2026, 12, 25, 17, 0, 30, 0, time.UTC)
	for _, c := range []struct {
		text   string
		status int
		reset  string
	}{
		{"You've hit your session limit · resets 8pm (UTC)", 429, "2026-12-25 20:01"},
		{"You've hit your 5-hour limit · resets 4:46am (UTC)", 429, "2026-12-26 04:47"},
		{"You've hit your limit · resets 4:30pm (UTC)", 429, "2026-12-25 16:31"},
		{"You've hit your session limit · resets 3am (Asia/Tokyo)", 429, "2026-12-25 18:01"},
		{"You’ve hit your weekly limit · resets Dec 29, 3pm (Europe/Berlin)", 429, "2026-12-29 14:01"},
		{"You've hit your weekly limit · resets Jan 1 at 9:30 AM (America/New_York) · more", 429, "2027-01-01 14:31"},
		{"You've hit your Opus limit · resets Jan 2, 2027, 9am (Nowhere)", 429, "2027-01-02 09:01"},
		{"Weekly limit reached ∙ resets 6pm", 429, "2026-12-25 18:01"},
		{"You've hit your weekly limit · resets soon", 429, ""},
		{"You've hit your monthly spend limit.", 402, ""},
		{"You've hit your weekly limit · resets Mon 12:00am", 429, "2026-12-28 00:01"},
		{"You've hit your weekly limit · resets Sat 9am (UTC)", 429, "2026-12-26 09:01"},
		{"You've hit your weekly limit · resets Friday at 6pm", 429, "2026-12-25 18:01"},
		{"You're out of extra usage · resets 7:40pm (UTC)", 429, "2026-12-25 19:41"},
		{"You're out of usage credits", 402, ""},
		{"You're out of memory", 0, ""},
		{"Context limit reached", 0, ""},
		{"The test says: You've hit your session limit", 0, ""},
	} {
		reset := ""
		if at := resetTime(c.text, now); !at.IsZero() {
			reset = at.UTC().Format("2006-01-02 15:04")
		}
		if status := statusOf(c.text); status != c.status || reset != c.reset {
			t.Errorf("%s: got %d and %q", c.text, status, reset)
		}
	}
}
