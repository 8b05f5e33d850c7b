package reply

import "testing"

func TestWhichRepliesSayThatTheAgentWaits(t *testing.T) {
	for message, want := range map[string]bool{
		"Waiting for the tests.":                                        true,
		"The suite is still running.":                                   true,
		"The server's tests are still running.":                         true,
		"I'll be notified.":                                             true,
		"I'll await the result.":                                        true,
		"I'll go on when the notification arrives.":                     true,
		"The server is still running. I am waiting for the e2e run.":    true,
		"US-002 is marked. The dev server is still running.":            false,
		"Tests pass; the app is still running on http://localhost:3000": false,
		"The server is up, and waiting for connections.":                false,
		"Added the notification bell.":                                  false,
		"Fixed the missing `await` in load().":                          false,
		"The server is running in the background.":                      false,
	} {
		if got := SaysItWaits(message); got != want {
			t.Errorf("%s: got %v", message, got)
		}
	}
}
