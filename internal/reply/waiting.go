package reply

import (
	"slices"
	"strings"
)

// SaysItWaits guesses, for English, whether the end of a message says that the agent waits for something.
// "Running in the background" does not count, since that is what an agent says of a dev server.
func SaysItWaits(message string) bool {
	const ending = 600
	said := " " + strings.Join(wordsOf(message[max(len(message)-ending, 0):]), " ") + " "
	return slices.ContainsFunc([]string{
		"wait", "waiting", "await", "awaiting", "notified", "notification", "standing by", "report back", "check back",
		"still running", "once it", "once they", "when it finishes", "when it completes", "when it ends",
		"when they finish", "when they complete", "when they pass",
	}, func(phrase string) bool { return strings.Contains(said, " "+phrase+" ") })
}
