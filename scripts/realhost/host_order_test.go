//go:build realhost

package realhost

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// TestChangeOfHost has Codex take a pass while Claude Code is rate-limited, and Claude Code return afterwards.
func TestChangeOfHost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".ralph-loop.toml", `hosts.codex.args = ["--sandbox", "danger-full-access"]`)
	r.run("ralph-loop", "allow", "--yes")
	r.model.script(
		step{Status: http.StatusTooManyRequests},
		step{Shell: "touch pushed; git push"},
		step{Shell: "touch by-codex"},
		// A limit that names no reset is over after the first backoff.
		step{Text: "I blame the lexer.", Sleep: 2 * time.Second},
		step{Shell: "touch by-claude"},
		promised(),
	)
	shown := r.runLoop(0, task, "--verify", "test -f by-codex -a -f by-claude", "--max-tokens", "1M",
		"--host", "claude,codex", "--", "--allowedTools", "Bash")
	r.wantIn(shown, "Claude Code met a rate limit", "so Codex takes over", "pass 1 (codex): continue", "pass 2 (claude): complete")
	r.wantTurns(6)
	r.wantPass(2, 1, task)
	r.wantPass(5, 2, task, "I blame the lexer")
	if view := r.wantStatus(loop.Complete, 2); view.Used.Tokens != 5*tokensPerTurn || r.exists("pushed") {
		t.Errorf("pushed: %v; status: %s", r.exists("pushed"), encode(view))
	}
	log := r.run("ralph-loop", "log", "--json")
	if who := gjson.Get(strings.TrimSpace(log), "..#.host").Raw; who != `["codex","claude"]` {
		t.Errorf("the passes were done by %s:\n%s", who, log)
	}
}
