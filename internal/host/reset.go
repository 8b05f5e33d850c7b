package host

import (
	"strings"
	"time"
)

// WaitIn reads "try again in 2 hours 5 minutes" or "reset after 8h44m7s": the longest such wait, or 0.
func WaitIn(message string) (longest time.Duration) {
	units := strings.NewReplacer(" seconds", "s", " second", "s", " minutes", "m", " minute", "m",
		" hours", "h", " hour", "h", " days", "d", " day", "d")
	for _, mark := range []string{"try again in ", "retry in ", "retry after ", "reset in ", "reset after "} {
		if _, rest, found := strings.Cut(strings.ToLower(message), mark); found {
			var total time.Duration
			for word := range strings.FieldsSeq(units.Replace(rest)) {
				amount, inDays := strings.CutSuffix(strings.TrimRight(word, `.,)]}"`), "d")
				part, err := time.ParseDuration(amount)
				if inDays {
					part, err = time.ParseDuration(amount + "h")
					part *= 24
				}
				if err != nil {
					break
				}
				total += part
			}
			longest = max(longest, total)
		}
	}
	return longest
}

// ClockTime reads "4:46am", "Mon 9am" or "Dec 29, 2026 3:00 PM" as the next such time, in now's zone. It is zero for
// anything else.
func ClockTime(when string, now time.Time) time.Time {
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
