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
	plain := strings.NewReplacer(",", " ", " at ", " ", ".", "", " am", "am", " pm", "pm")
	when = plain.Replace(" " + strings.ToLower(when))
	when = withDate(strings.Join(strings.Fields(when), " "), now)
	for _, date := range []string{"", "Jan 2 ", "Jan 2 2006 "} {
		for _, clock := range []string{"3pm", "3:04pm"} {
			if read, err := time.Parse(date+clock, when); err == nil {
				// The seconds were cut off.
				return nextTime(read, date != "", now).Add(time.Minute)
			}
		}
	}
	return time.Time{}
}

// withDate replaces a leading day of the week by its next date, which may be today's.
func withDate(when string, now time.Time) string {
	name, clock, _ := strings.Cut(when, " ")
	for ahead := range 7 {
		day := now.AddDate(0, 0, ahead)
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.Weekday().String()), name) {
			return day.Format("Jan 2 ") + clock
		}
	}
	return when
}

// nextTime fills in the day or the year that a time lacks. One that has only just passed is not tomorrow's.
func nextTime(read time.Time, dated bool, now time.Time) time.Time {
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, read.Hour(), read.Minute(), 0, 0, now.Location())
	}
	at, later := on(now.Date()), on(now.AddDate(0, 0, 1).Date())
	justPassed := time.Hour
	switch {
	case read.Year() > 0:
		return on(read.Date())
	case dated:
		at, later = on(now.Year(), read.Month(), read.Day()), on(now.Year()+1, read.Month(), read.Day())
		justPassed = 7 * 24 * time.Hour
	}
	if now.Sub(at) > justPassed {
		return later
	}
	return at
}
