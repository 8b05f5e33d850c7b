//go:build realhost

package realhost

import (
	"strings"
	"testing"

	"ralph-loop/internal/hosts"
)

// TestPassLabel shows that the label which the start explains is the one that the terminal UI then prints.
func TestPassLabel(t *testing.T) {
	t.Parallel()
	inEachHost(t, func(r *rig, host driver) {
		spec, _ := hosts.Named(host.name)
		r.model.script(working(), promised())
		c := host.openLive(r)
		c.say(start(""))
		r.eventually("the ending", func() bool { return shows(c.shown(), "complete after 2") })
		_, later, _ := strings.Cut(strings.Join(strings.Fields(c.shown()), " "), "That is the loop working.")
		if !shows(later, spec.Traits().PassLabel) || shows(later, "the loop working") {
			r.t.Errorf("the label is not explained once and then shown:\n%s", c.shown())
		}
	}, "claude", "codex", "gemini")
}
