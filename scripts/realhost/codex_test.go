//go:build realhost

package realhost

import (
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func TestCodex(t *testing.T) {
	inHost(t, "codex", map[string]func(*rig){
		"trust":           codexTrust,
		"long task":       codexLongTask,
		"typed in a turn": codexSteering,
		"compaction":      codexCompaction,
		"subagent":        codexSubagent,
	})
}

func codexTrust(r *rig) {
	doctor := func() (string, int) {
		p := r.start(r.command("ralph-loop", "doctor"))
		status := p.wait()
		return p.output(), status
	}
	r.wantIn(r.install("codex"), "trust")
	(&codexExec{r: r}).say(start(""))
	r.wantStatus(loop.None, 0)
	r.wantSent(1, "ralph-loop doctor")
	if output, status := doctor(); status == 0 || !shows(output, "untrusted") {
		r.t.Errorf("doctor exited %d:\n%s", status, output)
	}

	ui := startCodexUI(r)
	ui.await("Trust all and continue")
	ui.choose("› 2. Trust all")
	r.eventually("doctor to find the hooks trusted", func() bool {
		_, status := doctor()
		return status == 0
	})

	// An upgrade is another binary, installed from another place. The slash form gets through `exec`.
	r.write("new/ralph-loop", "#!") // for the mode
	r.write("new/ralph-loop", r.read(binary())+"a later build")
	r.run("./new/ralph-loop", "install", "--host", "codex")
	r.model.script(working(), step{Text: "&lt;promise&gt;R&amp;D&lt;/promise&gt;"})
	r.run("codex", "exec", start("--completion-promise 'R&D'"))
	r.wantStatus(loop.Complete, 2)
	if sent := r.wantTurns(3)[2].Latest; !strings.Contains(sent, "&lt;promise&gt;R&amp;D") {
		r.t.Errorf("Codex no longer escapes the prompt:\n%s", sent)
	}
}

func codexLongTask(r *rig) {
	c := codexDriver().open(r)
	// Escaped, this is three times Codex's limit, which applies before escaping.
	fits := "Mend " + strings.Repeat("<&>", 2600) + " it"
	r.model.script(working(), promised())
	c.say("/ralph-loop " + fits)
	r.wantPass(1, 1, fits, doneTag)
	r.wantPass(2, 2, fits, doneTag)
	r.wantStatus(loop.Complete, 2)

	long := "Mend" + strings.Repeat(" the flux", 3300)
	r.model.script(working(), promised())
	c.say("/ralph-loop " + long)
	r.wantPass(4, 2, doneTag)
	r.wantNotSent(4, "truncated")
	r.wantStatus(loop.Complete, 2)
	for word := range strings.FieldsSeq(r.latest(4)) {
		if file := strings.Trim(word, "`\"',:;"); strings.Contains(file, ".loophaus/") && strings.Contains(r.read(strings.TrimSuffix(file, ".")), long) {
			return
		}
	}
	r.t.Error("pass 2 names no file that holds the task")
}

// codexSteering shows every kind of answer to Codex, which marks a hook with an unknown field as failed.
func codexSteering(r *rig) {
	second, holdSecond := held(working())
	third, holdThird := held(working())
	fourth, _ := held(working())
	r.model.script(step{Shell: "touch denied"}, second, third, working(), fourth)
	ui := openCodexUI(r, codexTrustAll)
	ui.begin(start("--deny touch"))
	r.awaitTurns(2)
	ui.steer("Mind the gap")
	holdSecond.release()
	r.awaitTurns(3)
	ui.steer("/ralph-loop --status")
	holdThird.release()
	r.awaitTurns(5)
	r.wantSent(3, "Mind the gap")
	r.wantPass(5, 2, task)
	r.wantStatus(loop.Running, 1)

	ui.interrupt()
	r.wantPaused(1, "interrupt")
	ui.say("/cancel-ralph")
	r.wantStatus(loop.Cancelled, 1)
	r.wantTurns(5)
	if screen := strings.ToLower(ui.screen()); strings.Contains(screen, "hook failed") || strings.Contains(screen, "to be submitted") || r.exists("denied") {
		r.t.Error("a hook failed, or left a banner")
	}
}

func codexSubagent(r *rig) {
	const errand = "Count the flux capacitors"
	r.model.aside(errand, step{Shell: "touch counted"}, promised())
	r.model.script(
		step{Tool: "multi_agent_v1.spawn_agent", Input: object{"message": errand}},
		step{Shell: `until [ "$(cat ~/.codex/sessions/*/*/*/* | grep -c 'type.:.task_complete')" -gt 0 ]; do sleep 0.1; done; echo "$CODEX_THREAD_ID" > shell`},
		working())
	codexDriver().open(r).say(start("--max-iterations 2 --max-tokens 1M"))
	view := r.wantStatus(loop.BudgetStop, 2)
	// The notice that the subagent has finished may get a reply of its own.
	turns := len(r.model.turns())
	messages := int64(turns) + 2
	if !strings.Contains(r.latest(turns), "[ralph-loop]") && view.Used.Tokens < messages*tokensPerTurn {
		messages-- // That reply came after the last stop.
	}
	if view.Used.Tokens != messages*tokensPerTurn || view.Used.ToolCalls != 3 {
		r.t.Errorf("%d messages and three calls were counted as %+v", messages, view.Used)
	}
	r.wantIn(r.read("shell"), view.SessionID)
}

func codexCompaction(r *rig) {
	r.model.script(step{Shell: "true"}, promised())
	c := &codexExec{r: r, flags: []string{codexTrustAll, "-c", "model_auto_compact_token_limit=1000"}}
	c.say(start(""))
	r.wantStatus(loop.Complete, 1)
	turns := r.model.turns()
	if last := turns[len(turns)-1]; last.Replies > 0 {
		r.t.Error("the history was not compacted")
	}
	r.wantPass(len(turns), 1, task)
}
