//go:build realhost

package realhost

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

// TestAcrossHosts hands one loop from host to host. All are installed, for the user and for the
// project, and OpenCode and Kilo are allowed to read Claude Code's files, yet each stop counts once.
func TestAcrossHosts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.env = slices.DeleteFunc(r.env, func(setting string) bool { return strings.Contains(setting, "_DISABLE_CLAUDE_CODE=") })
	r.write(".opencode/.npmrc", "offline=true\n")
	r.write(".kilo/.npmrc", "offline=true\n")
	trustInCodex(r)
	for _, host := range drivers() {
		r.install(host.name)
		r.install(host.name, "--project")
	}
	text := start("--max-tokens 1M")
	for i, host := range drivers() {
		before := len(r.model.turns())
		r.model.script(working(), working(), step{Status: http.StatusBadRequest})
		host.open(r).say(text)
		for n := 1; n <= 3; n++ {
			r.wantPass(before+n, 2*i+n, task)
		}
		if view := r.wantStatus(loop.Paused, 2*i+2); view.Host != host.name || view.Used.Tokens != int64(2*i+2)*tokensPerTurn {
			t.Fatalf("after %s: %s", host.name, encode(view))
		}
		text = "/ralph-loop --resume"
	}
	r.model.script(promised())
	openClaude(r).say(text)
	r.wantStatus(loop.Complete, 2*len(drivers())+1)
}
