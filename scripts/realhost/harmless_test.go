//go:build realhost

package realhost

import (
	"os"
	"path/filepath"
	"testing"

	"ralph-loop/internal/loop"
)

// Codex installs Claude Code's plugins, drops each hook's "args", and gives the rest to a shell.
func TestMarketplacePluginRunsNoTextInCodex(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run("codex", "plugin", "marketplace", "add", copyOfSource(t))
	r.run("codex", "plugin", "add", "ralph-loop@ralph-loop")
	r.model.script(step{Text: "Unlike `touch canary`, nothing."})
	r.wantIn(r.run("codex", "exec", codexTrustAll, "what does `touch canary` do?"), "hook: Stop")
	if found := r.run("find", r.home, r.project, "-name", "canary"); found != "" {
		t.Errorf("text ran as shell, and made %s", found)
	}

	// Beside our own registration it counts no pass twice.
	r.install("codex")
	before := len(r.model.turns())
	r.model.script(working(), working(), promised())
	codexDriver().open(r).say(start(""))
	r.wantTurns(before + 3)
	r.wantStatus(loop.Complete, 3)
}

func TestHostsWorkWithoutOurBinary(t *testing.T) {
	t.Parallel()
	inEachHost(t, func(r *rig, host driver) {
		installed := filepath.Join(r.home, ".local", "bin", "ralph-loop")
		chat := host.open(r)
		for i, program := range []string{"", "#!/bin/sh\necho 'fatal error' >&2; exit 2\n"} {
			r.must(os.RemoveAll(installed))
			if program != "" {
				r.write(installed, program)
			}
			r.model.script(step{Shell: "echo {n} >> worked"}, step{Text: "Lima."})
			chat.say(question)
			r.wantTurns(2 * (i + 1))
		}
		if got := r.read("worked"); got != "1\n3\n" {
			r.t.Errorf("the tool calls wrote %q", got)
		}
	})
}
