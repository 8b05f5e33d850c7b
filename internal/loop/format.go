package loop

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// ShortDuration writes a duration in its two largest units, such as 2h5m or 40s.
func ShortDuration(d time.Duration) string {
	seconds := int(max(d, 0).Round(time.Second) / time.Second)
	pair := func(large int, largeUnit string, small int, smallUnit string) string {
		if small == 0 {
			return strconv.Itoa(large) + largeUnit
		}
		return strconv.Itoa(large) + largeUnit + strconv.Itoa(small) + smallUnit
	}
	switch {
	case seconds >= 3600:
		return pair(seconds/3600, "h", seconds%3600/60, "m")
	case seconds >= 60:
		return pair(seconds/60, "m", seconds%60, "s")
	}
	return strconv.Itoa(seconds) + "s"
}

// ShortCount writes a count such as 950, 12.5k or 2M.
func ShortCount(n int64) string {
	scaled := func(unit float64, suffix string) string {
		return strings.TrimSuffix(strconv.FormatFloat(float64(n)/unit, 'f', 1, 64), ".0") + suffix
	}
	switch {
	case n >= 999_950:
		return scaled(1e6, "M")
	case n >= 10_000:
		return scaled(1e3, "k")
	}
	return strconv.FormatInt(n, 10)
}

// Count writes a number with its noun, such as "1 pass" or "2 passes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case noun == "story":
		noun = "stories"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// namesShown keeps a prompt's size independent of the size of a queue or a change.
const namesShown = 12

// List joins the first few names, and counts the rest.
func List(names []string) string { return listOf(names, namesShown, 0) }

// listOf is List for names that have some unlisted ones beyond them.
func listOf(names []string, most, unlisted int) string {
	shown := names[:min(len(names), most)]
	if more := len(names) - len(shown) + unlisted; more > 0 {
		return strings.Join(shown, ", ") + " and " + strconv.Itoa(more) + " more"
	}
	return strings.Join(shown, ", ")
}

// Dollars writes an amount in cents, or more finely if it is small.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return "$" + strconv.FormatFloat(amount, 'g', 3, 64)
	}
	return "$" + strconv.FormatFloat(amount, 'f', 2, 64)
}

// AsReason puts an error's cause and next step on the one line that a reason has.
func AsReason(err error) string { return strings.ReplaceAll(err.Error(), "\n", ". ") }

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return names
}

// Sentence ends a text with a full stop, unless it has an ending.
func Sentence(text string) string {
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// FenceFor returns a run of backticks that is longer than any in text.
func FenceFor(text, shortest string) string {
	fence := shortest
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence
}

// Clip cuts a text down to about size bytes, between two characters.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

// Fenced quotes text with a fence that the text cannot close.
func Fenced(text string) string {
	fence := FenceFor(text, "```")
	return fence + "\n" + text + "\n" + fence
}
