//go:build realhost

package realhost

import (
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func TestCopilot(t *testing.T) {
	inHost(t, "copilot", map[string]func(*rig){
		"block cap":           copilotBlockCap,
		"typing in a loop":    copilotTyping,
		"Claude Code's hooks": copilotBorrows,
		"subagents":           copilotSubagents,
		"compaction":          copilotCompaction,
		"dev server":          copilotDevServer,
	})
}

// copilotBlockCap shows that all eight continuations arrive, and whole, and that `run` takes over as the pause says.
func copilotBlockCap(r *rig) {
	long := task + strings.Repeat(" and more", 10_000) + " to the end"
	r.env = append(r.env, "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=1000000")
	r.model.cycle(step{Shell: "echo {n} >> work.log"}, working())
	c := copilotDriver().open(r)
	c.say("/ralph-loop " + long)
	r.wantTurns(18)
	r.wantPass(1, 1, long)
	r.wantPass(17, 9, long)
	r.wantPaused(9, "block cap")
	r.wantIn(c.shown(), "ralph-loop run --resume")

	r.model.script(promised())
	r.runLoop(0, "--resume")
	if view := r.wantStatus(loop.Complete, 10); view.Host != "copilot" {
		r.t.Errorf("status: %s", encode(view))
	}
}

func copilotTyping(r *rig) {
	r.write("check.sh", "#!/bin/sh\ntouch checking\nwhile [ -f slow ]; do sleep 0.1; done\n")
	c := openCopilotUI(r)

	// With no tool call to follow, text waits for the stop and goes ahead of the next pass, which is then dropped.
	first, hold := held(working())
	r.model.script(first, step{Text: "Lima."})
	c.begin(start("--verify ./check.sh"))
	r.awaitTurns(1)
	c.begin(question)
	c.await("pending")
	hold.release()
	c.await("out of date")
	c.settle()
	r.wantTurns(2)
	r.wantPaused(1, "interrupted")

	// After a tool call, a cancel goes to the model and not to the hook.
	call, hold := held(step{Shell: "true"})
	r.model.script(call, working())
	c.begin("/ralph-loop --resume")
	r.awaitTurns(3)
	c.cancel()
	hold.release()
	r.awaitStatus(loop.Cancelled)
	c.settle()
	r.wantIn(r.wantTurns(4)[3].Sent, "stop working")

	// During a check, it ends the check.
	r.model.script(step{Shell: "touch slow; rm checking"}, working())
	c.begin(start("--verify ./check.sh"))
	r.awaitTurns(6)
	r.eventually("the check to start", func() bool { return r.exists("checking") })
	c.cancel()
	r.awaitStatus(loop.Cancelled)
	c.settle()

	c.say("/loop-plan a flux shop")
	r.wantTurns(7)
	r.wantSent(7, "prd.json", "a flux shop")
}

// copilotBorrows has each stop arrive five times: for the user, for the project, by two hooks that were written
// for Claude Code, and by the marketplace's plugin.
func copilotBorrows(r *rig) {
	r.install("copilot", "--project")
	r.install("claude", "--project")
	addHooks(r, ".claude/settings.json", "ralph-loop hook --host claude #", "Stop", "UserPromptSubmit", "PreToolUse")
	addHooks(r, ".claude/settings.local.json", "ralph-loop hook #", "Stop")
	source := copyOfSource(r.t)
	r.run("copilot", "plugin", "marketplace", "add", source)
	r.run("copilot", "plugin", "install", "ralph-loop@ralph-loop")
	r.model.script(step{Shell: "ralph-loop allow --yes"}, step{Text: "Unlike `touch canary`, nothing."}, working(), promised())
	c := copilotDriver().open(r)
	c.say(start("--max-tool-calls 2"))
	r.wantTurns(4)
	r.wantSent(2, "refused in an agent's shell")
	r.wantPass(3, 2, task)
	if view := r.wantStatus(loop.Complete, 3); view.Host != "copilot" || view.Used.ToolCalls != 1 {
		r.t.Errorf("status: %s", encode(view))
	}
	if !r.exists(filepath.Join(source, "bin", "ralph-loop")) || r.exists("canary") {
		r.t.Errorf("the marketplace's plugin did not run, or text did")
	}

	c.say("/loop-plan a flux shop")
	r.wantSent(5, "prd.json", "a flux shop")
}

// copilotSubagents has a subagent start another, which tries a denied command and says the promise.
func copilotSubagents(r *rig) {
	errand := func(prompt string) step {
		input := object{"name": "errand", "description": "errand", "prompt": prompt, "agent_type": "general-purpose"}
		input["mode"] = "sync"
		return step{Tool: "task", Input: input}
	}
	r.model.aside("Count the capacitors", errand("Count the diodes"), promised())
	r.model.aside("Count the diodes", step{Shell: "touch denied"}, promised())
	r.model.script(errand("Count the capacitors"), working())
	copilotDriver().open(r).say(start("--max-iterations 2 --max-tokens 1M --deny touch"))
	r.wantTurns(3)
	view := r.wantStatus(loop.BudgetStop, 2)
	if view.Used.Tokens != 7*tokensPerTurn || view.Used.ToolCalls != 3 || r.exists("denied") {
		r.t.Errorf("the denied command ran: %v; status: %s", r.exists("denied"), encode(view))
	}
}

// copilotCompaction fills the context in pass 1. The summary quotes the promise.
func copilotCompaction(r *rig) {
	r.env = append(r.env, "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=20000")
	r.model.aside("<checkpoint_title>", promised())
	r.model.script(step{Shell: "seq 2500"}, step{Shell: "sleep 1"}, working(), promised())
	c := &copilotPrint{r: r, id: newSessionID()}
	c.say(start("--max-tokens 1M"))
	r.wantTurns(4)
	r.wantPass(4, 2, task)
	summaries := int64(strings.Count(copilotTranscript(r, c.id), `"type":"session.compaction_complete"`))
	if view := r.wantStatus(loop.Complete, 2); summaries == 0 || view.Used.Tokens != (4+summaries)*tokensPerTurn {
		r.t.Errorf("after %d summaries: %s", summaries, encode(view))
	}
}

// copilotDevServer leaves a command running, for which headless Copilot CLI would wait.
func copilotDevServer(r *rig) {
	server := object{"command": "sleep 3600", "description": "serve", "mode": "async"}
	r.model.script(step{Tool: "bash", Input: server}, promised())
	r.runLoop(0, task, "--host", "copilot", "--", "--allow-all-tools")
	if view := r.wantStatus(loop.Complete, 1); view.Used.Tokens != 2*tokensPerTurn {
		r.t.Errorf("status: %s", encode(view))
	}
}
