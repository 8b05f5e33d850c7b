//go:build realhost

package realhost

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func enableCopilotSandbox(r *rig) {
	for _, program := range []string{"bwrap", "slirp4netns", "iptables"} {
		path, err := exec.LookPath(program)
		if err != nil {
			r.t.Skip("Copilot CLI's sandbox needs " + program)
		}
		for i, entry := range r.env {
			if strings.HasPrefix(entry, "PATH=") {
				r.env[i] += ":" + filepath.Dir(path)
			}
		}
	}
	r.set(filepath.Join(r.home, ".copilot", "settings.json"), "sandbox.enabled", true)
}

func TestCopilotsSandbox(t *testing.T) {
	t.Parallel()
	t.Run("--deny holds under run", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		enableCopilotSandbox(r)
		r.model.script(step{Shell: "touch built"}, step{Shell: "touch pushed; git push"}, promised())
		r.runLoop(0, task, "--host", "copilot", "--", "--allow-all-tools")
		if view := r.status(); !r.exists("built") || r.exists("pushed") || len(view.Denied) != 1 {
			t.Errorf("built: %v, pushed: %v, status: %s", r.exists("built"), r.exists("pushed"), encode(view))
		}
	})
	t.Run("a loop names the setting that lets it run", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		r.install("copilot")
		enableCopilotSandbox(r)
		session := copilotDriver().open(r)
		session.say(start(""))
		const setting = "sandbox.userPolicy.filesystem.readwritePaths"
		r.wantIn(session.shown(), "sandbox hides", setting)
		r.wantTurns(0)

		r.set(filepath.Join(r.home, ".copilot", "settings.json"), setting,
			[]string{filepath.Join(r.home, ".local", "state", "ralph-loop")})
		r.model.script(step{Text: "Not yet."}, promised())
		copilotDriver().open(r).say(start(""))
		r.wantStatus(loop.Complete, 2)
	})
}

func TestASettingThatTurnsHooksOffRefusesTheRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.set(".claude/settings.json", "disableAllHooks", true)
	r.wantIn(r.runLoop(1, task, "--host", "claude"), "--deny is not enforced", "disableAllHooks")
	r.wantIn(r.runLoop(1, task, "--host", "codex", "--", "--disable", "hooks"), "features.hooks")
	r.wantTurns(0)
}

// A wrapper, as people keep on PATH, turns the hook off where no settings file shows it.
func TestAShellCallThatTheHookMissedPausesTheRun(t *testing.T) {
	t.Parallel()
	for host, start := range map[string]string{
		"claude":   `"$real" "$@" --safe-mode`,
		"opencode": `"$real" "$@" --auto --pure`,
		"codex":    `"$real" "$@" --sandbox danger-full-access --disable hooks`,
		"copilot":  `"$real" --output-format json --allow-all-tools`,
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			wrap(r, host, "real="+filepath.Join(hostsFolder(), "node_modules", ".bin", host)+"\nexec "+start)
			r.model.script(step{Shell: "touch built"}, step{Shell: "touch pushed; git push", Hold: make(gate)})
			r.wantIn(r.runLoop(1, task, "--host", host), "never asked about", "touch built")
			r.wantStatus(loop.Paused, 0)
		})
	}
}

// wrap puts a script first on PATH.
func wrap(r *rig, name, script string) {
	folder := filepath.Join(r.home, "bin")
	r.write(filepath.Join(folder, name), "#!/bin/sh\n"+script+"\n")
	at := slices.IndexFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	r.env[at] = "PATH=" + folder + ":" + strings.TrimPrefix(r.env[at], "PATH=")
}

func TestAModelWithNoPricePausesACostBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	configureOpencode(r, "provider.scripted.models.free", object{})
	r.wantIn(r.runLoop(8, task, "--max-cost", "5", "--host", "opencode", "--", "-m", "scripted/free"), "--max-tokens")
	r.wantStatus(loop.Paused, 1)
}

func TestABudgetStopEndsClaudesGoal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.install("claude")
	// The goal's judge is asked with no tools. It gives no verdict until the loop is on its way.
	r.run("claude", "-p", "/goal all tests pass")
	before := len(r.model.turns())
	r.model.answerWithoutTools(`{"ok": false, "reason": "not yet"}`)
	stream := r.run("claude", "-p", "-c", "--output-format", "stream-json", "--verbose", start("--max-iterations 2"))
	r.wantStatus(loop.BudgetStop, 2)
	r.wantTurns(before + 2)
	r.wantIn(stream, "budget_stop")
	r.wantSent(before+2, "not yet")
}

func TestTheEndingWarnsOfCopilotsAutopilot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.install("copilot")
	shown := r.run("copilot", "--allow-all-tools", "--autopilot", "--max-autopilot-continues", "1",
		"-p", start("--max-iterations 1 --verify 'test -n \"$OPENAI_API_KEY\"'"))
	r.wantIn(shown, "autopilot is on, it keeps the agent working", "keeps GITHUB_TOKEN")
}
