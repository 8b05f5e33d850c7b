//go:build realhost

package realhost

import (
	"os"
	"slices"
	"testing"
)

// driver works one host as its user would.
type driver struct {
	// name is the value of --host.
	name string
	// open starts a new conversation in the quickest form that can loop.
	open func(*rig) conversation
	// openLive starts one that takes input while a turn is running.
	openLive func(*rig) liveConversation
	// refusalTurns is the number of model turns that a refused command costs: 0 wherever a hook can
	// end the turn.
	refusalTurns int
	// mute means that the form which open starts shows none of a hook's messages.
	mute bool
	// cannot gives the reason for each common scenario that the host cannot do.
	cannot map[string]string
}

func drivers() []driver {
	return []driver{
		claudeDriver(), opencodeDriver("opencode"), codexDriver(), geminiDriver(), copilotDriver(), opencodeDriver("kilo"),
	}
}

// skipFork leaves out, unless RALPH_REALHOST_FORKS is set, a test that OpenCode passes with the same code of ours.
// Kilo is slow to start, so it has the common scenarios and one of each other kind.
func skipFork(t *testing.T, host string) {
	t.Helper()
	if host == "kilo" && os.Getenv("RALPH_REALHOST_FORKS") == "" {
		t.Skip("OpenCode's run of this test covers its fork; set RALPH_REALHOST_FORKS=1 to run it too")
	}
}

// conversation is one session of a host. Commands are given with "/", whatever the host's own sign.
type conversation interface {
	// say types a message or a command, and returns once the host is idle again, so after any loop.
	say(text string)
	// shown returns what the user has been shown so far.
	shown() string
}

// liveConversation can be acted on while the model holds a turn back.
type liveConversation interface {
	conversation
	// begin types as say does, but does not wait.
	begin(text string)
	// cancel types the cancel command in the middle of a turn, and returns once the host has taken it.
	cancel()
	// interrupt is Esc. It returns once the turn is over.
	interrupt()
	// settle waits until the host is idle.
	settle()
}

// inEachHost runs a test on a rig of its own for each named host, or for all, with ralph-loop installed.
func inEachHost(t *testing.T, test func(*rig, driver), names ...string) {
	for _, host := range drivers() {
		if len(names) > 0 && !slices.Contains(names, host.name) {
			continue
		}
		t.Run(host.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.install(host.name)
			test(r, host)
		})
	}
}
