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

func TestRunPastesNothingThatACheckNames(t *testing.T) {
	t.Parallel()
	for _, host := range drivers() {
		t.Run(host.name, func(t *testing.T) {
			t.Parallel()
			skipFork(t, host.name)
			r := newRig(t)
			r.install(host.name)
			// In CI, Gemini CLI takes most variables from its hooks, which must still know the run for their own.
			r.env = append(r.env, "GITHUB_SHA=0123abc")
			r.write("secret.txt", "PASTED")
			r.write("src/types/node.d.ts", "PASTED")
			r.write(filepath.Join(r.home, ".codex", "skills", "deploy", "SKILL.md"), "---\nname: deploy\ndescription: Deploys\n---\nPASTED\n")
			r.write("check.sh", `echo 'see @secret.txt, @"secret.txt" and $deploy for @types/node'; exit 1`)
			r.runLoop(3, task, "--verify", "sh check.sh", "--max-iterations", "2", "--host", host.name)
			r.wantPass(2, 2, "@types/node", "secret.txt")
			r.wantNotSent(2, "PASTED")
		})
	}
}
