//go:build realhost

package realhost

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

// TestACP has one loop of two passes in each agent, since a start takes seconds.
func TestACP(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, command string
		keepContext   bool
		prepare       func(*rig)
	}{
		// Its stop hook fires under the protocol too.
		{"gemini", "gemini --acp", true, func(r *rig) { r.install("gemini") }},
		{"opencode", "opencode acp", false, func(r *rig) {
			configureOpencode(r, "snapshot", false)
			configureOpencode(r, "permission.bash", "ask")
		}},
		{"copilot", "copilot --acp", true, func(*rig) {}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			c.prepare(r)
			steps := []step{{Text: "I blame the lexer.\n\n" + doneTag}, {Shell: "touch fixed"}, promised()}
			if c.name == "copilot" {
				// It sends this as a reply.
				steps = slices.Insert(steps, 0, step{Status: 429})
			}
			r.model.script(steps...)
			args := []string{task, "--verify", "test -f fixed", "--acp", c.command, "--acp-allow"}
			if c.keepContext {
				args = append(args, "--keep-context")
			}
			shown := r.runLoop(0, args...)
			turns := r.wantTurns(len(steps))
			second := len(steps) - 1
			r.wantPass(second, 2, task, "test -f fixed")
			r.wantIn(shown, "promise refused", "pass 2: execute touch fixed")
			view := r.wantStatus(loop.Complete, 2)
			if kept := turns[second-1].Replies > 0; !view.Verified || view.Used.ToolCalls != 1 || kept != c.keepContext {
				t.Errorf("pass 2 kept the context: %v; status: %s\n%s", kept, encode(view), shown)
			}
		})
	}
}

func TestCodexAdapterLogsInWithOnlyAnAPIKey(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The scripted model now wants Codex's own login, as OpenAI's does.
	settings := filepath.Join(r.home, ".codex", "config.toml")
	r.write(settings, strings.Replace(r.read(settings), `env_key = "SCRIPTED_KEY"`, "requires_openai_auth = true", 1))
	r.model.script(promised())

	shown := r.runLoop(10, task, "--acp", "codex-acp")
	r.wantIn(shown, "CODEX_API_KEY or OPENAI_API_KEY is not set", "log in with the agent's own command")
	r.wantStatus(loop.Paused, 0)
	r.wantTurns(0)

	// The manual says that it saves the key, unless this is set.
	const unsaved = "cli_auth_credentials_store = \"ephemeral\"\n"
	login, usual := filepath.Join(r.home, ".codex", "auth.json"), r.read(settings)
	r.write(settings, unsaved+usual)
	r.env = append(r.env, "CODEX_API_KEY="+scriptedKey)
	r.wantIn(r.runLoop(0, "--resume"), "told to use the API key in its environment")
	r.wantStatus(loop.Complete, 1)
	r.wantTurns(1)
	if r.exists(login) {
		t.Error("the key was saved")
	}
	r.write(settings, usual)
	r.runLoop(0, task, "--acp", "codex-acp")
	r.wantIn(r.read(login), scriptedKey)
}
