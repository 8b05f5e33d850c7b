package reply

import (
	"slices"
	"strings"
)

// SaysItWaits guesses, for English, whether the end of a message says that the agent waits for something.
// "Running in the background" does not count, since that is what an agent says of a dev server.
func SaysItWaits(message string) bool {
	const ending = 600
	message = strings.NewReplacer(". ", "\n", "! ", "\n", "; ", "\n").Replace(message[max(len(message)-ending, 0):])
	return slices.ContainsFunc(strings.Split(message, "\n"), sentenceSaysItWaits)
}

func sentenceSaysItWaits(sentence string) bool {
	has := wordsOf(sentence).hasPhrase
	isOfAServer := has("server|localhost|port|watcher") && !has("test|tests|suite|build")
	switch {
	case has("standing by|report back|check back|once it|once they|when it finishes|" +
		"when it completes|when it ends|when they finish|when they complete|when they pass"):
		return true
	case has("wait|waiting|awaiting"):
		return !has("for connections|for requests|for changes|for file changes")
	case has("still running"):
		return !isOfAServer
	}
	// These are also the names of things that an agent builds.
	return has("await|notified|notification") && has("will|let|expecting")
}
