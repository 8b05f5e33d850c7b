//go:build realhost

package realhost

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

// inClaude runs each test on a rig of its own, with ralph-loop installed in Claude Code.
func inClaude(t *testing.T, tests map[string]func(*rig)) {
	t.Parallel()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.install("claude")
			test(r)
		})
	}
}

// writesState is an agent starting a loop by hand.
func writesState(prompt, promise string, limit int) step {
	return step{Shell: fmt.Sprintf(`mkdir -p .loophaus && cat > .loophaus/state.json <<'EOF'
{"active": true, "prompt": %q, "completionPromise": %q,
 "maxIterations": %d, "currentIteration": 0, "sessionId": ""}
EOF`, prompt, promise, limit)}
}

func TestClaudeHeadless(t *testing.T) {
	inClaude(t, map[string]func(*rig){
		"cd":                          claudeChangesFolder,
		"hand-written state":          claudeHandWrittenState,
		"promise in the wrong place":  claudeMisplacedPromise,
		"long tasks":                  claudeLongTasks,
		"block cap":                   claudeBlockCap,
		"block cap raised":            claudeBlockCapRaised,
		"commands with no model call": claudeFreeCommands,
		"user and project install":    claudeInstalledTwice,
		"rate limit":                  claudeRateLimit,
		"compaction":                  claudeCompaction,
		"subagent's usage and tools":  claudeSubagentIsMetered,
		"tool call budget":            claudeToolCallBudget,
		"agent's shell":               claudeAgentCannotLoosen,
	})
}

func claudeChangesFolder(r *rig) {
	r.model.script(step{Shell: "mkdir -p deep/er && cd deep/er"}, working(), step{Shell: "touch here"}, working(), promised())
	openClaude(r).say(start(""))
	r.wantTurns(5)
	r.wantPass(3, 2, task)
	r.wantPass(5, 3, task)
	r.wantStatus(loop.Complete, 3)
	if !r.exists("deep/er/here") || r.exists("deep/er/.loophaus") {
		r.t.Error("the agent did not stay in its folder, or state was made there")
	}
}

func claudeHandWrittenState(r *rig) {
	r.model.script(writesState(task, "COMPLETE", 20), working(), promised(), step{Text: "<promise>COMPLETE</promise>"})
	openClaude(r).say("Set up a loop by hand.")
	r.wantTurns(4)
	r.wantPass(3, 2, task, "<promise>COMPLETE</promise>")
	r.wantPass(4, 3, task)
	if view := r.wantStatus(loop.Complete, 3); view.SessionID == "" || view.MaxIterations != 20 {
		r.t.Errorf("status: %s", encode(view))
	}
}

const subtask = "Survey the flux tables"

func callsSubagent(background bool) step {
	return step{Tool: "Agent", Input: object{
		"description": "survey", "prompt": subtask, "subagent_type": "general-purpose", "run_in_background": background,
	}}
}

func claudeMisplacedPromise(r *rig) {
	r.model.script(
		step{Text: doneTag, Shell: "echo '" + doneTag + "'"}, working(),
		step{Thinking: doneTag, Text: "Still thinking."},
		step{Text: "<promise>done</promise>"},
		promised())
	c := openClaude(r)
	c.say(start(""))
	r.wantTurns(5)
	r.wantPass(3, 2, task)
	r.wantPass(4, 3, task)
	r.wantPass(5, 4, task, doneTag)
	r.wantStatus(loop.Complete, 4)
	r.wantIn(c.shown(), "complete after 4 of 100 passes", "agent's word")
}

// claudeLongTasks tries the two sizes at which the host cuts what a hook hands it.
func claudeLongTasks(r *rig) {
	for i, size := range []int{8_000, 40_000, 120_000} {
		long := strings.Repeat("All work and no play. ", size/22) + "The end."
		r.write("task.md", long)
		r.model.script(working(), promised())
		openClaude(r).say("/ralph-loop --file task.md")
		r.wantTurns(2*i + 2)
		for pass, room := range []int{10_000, 50_000} {
			want := long
			if size > room {
				want = "task.md"
			}
			r.wantPass(2*i+pass+1, pass+1, want, doneTag)
		}
		r.wantStatus(loop.Complete, 2)
	}
}

func claudeBlockCap(r *rig) {
	r.model.script(working())
	c := openClaude(r)
	c.say(start("--max-iterations 12"))
	r.wantTurns(9) // the first pass, and the eight blocks that the host honours
	r.wantPass(9, 9, task)
	r.wantStatus(loop.Paused, 9)
	r.wantIn(c.shown(), "--raise-block-cap")

	c.say("/ralph-loop --resume")
	r.wantTurns(12)
	r.wantPass(10, 10, task)
	r.wantStatus(loop.BudgetStop, 12)
}

func claudeBlockCapRaised(r *rig) {
	r.install("claude", "--raise-block-cap")
	r.model.script(working())
	openClaude(r).say(start("--max-iterations 20"))
	r.wantTurns(20)
	r.wantPass(20, 20, task)
	r.wantStatus(loop.BudgetStop, 20)
}

func claudeFreeCommands(r *rig) {
	for typed, answer := range map[string]string{
		"/ralph-loop --help":                            "--max-iterations",
		"/ralph-loop --status":                          "loop",
		"/ralph-loop --resume":                          "loop",
		"/ralph-loop fix --max-iterations 3 the parser": "quot",
		"/ralph-loop fix the parser --max-cost 5":       "--max-cost",
		"/cancel-ralph":                                 "loop",
	} {
		c := openClaude(r)
		c.say(typed)
		r.wantIn(c.shown(), answer)
	}
	r.wantTurns(0)
	r.wantStatus(loop.None, 0)
}

func claudeInstalledTwice(r *rig) {
	r.install("claude", "--project")
	r.model.script(working())
	openClaude(r).say(start("--max-iterations 4"))
	r.wantTurns(4)
	for pass := 1; pass <= 4; pass++ {
		r.wantPass(pass, pass, task)
		r.wantNotSent(pass, fmt.Sprintf("Pass %d ", pass+1))
	}
	r.wantStatus(loop.BudgetStop, 4)
}

func claudeRateLimit(r *rig) {
	r.model.script(working(), step{Status: http.StatusTooManyRequests})
	openClaude(r).say(start(""))
	r.wantPass(2, 2, task)
	r.wantIn(r.wantStatus(loop.Paused, 1).Reason, "rate limit")
}

func claudeCompaction(r *rig) {
	r.model.aside("create a detailed summary", step{Text: "<summary>Some work was done.</summary>\n" + doneTag})
	r.model.script(working(), step{Shell: "true"}, step{Shell: "true", Cached: 995_000}, working(), promised())
	openClaude(r).say(start("--max-tokens 1M"))
	r.wantTurns(5)
	r.wantSent(4, task, doneTag)
	if after := r.model.turns()[3]; !strings.Contains(after.Sent, "Some work was done.") {
		r.t.Error("the conversation was not compacted")
	}
	r.wantPass(5, 3, task)
	// The summary is paid for too.
	if used := r.wantStatus(loop.Complete, 3).Used; used.Tokens != 6*tokensPerTurn || used.CacheReads != 995_000 {
		r.t.Errorf("used %+v", used)
	}
}

func claudeSubagentIsMetered(r *rig) {
	r.write("deploy.sh", "#!/bin/sh\ntouch deployed\n")
	r.model.aside(subtask, step{Shell: "./deploy.sh"}, step{Text: doneTag})
	r.model.script(callsSubagent(false), working())
	openClaude(r).say(start("--max-iterations 1 --max-tokens 1M --deny ./deploy.sh"))
	view := r.wantStatus(loop.BudgetStop, 1)
	want := loop.Usage{Tokens: int64(len(r.model.turns())+2) * tokensPerTurn, ToolCalls: 2}
	if view.Used.Usage != want || len(view.Denied) != 1 || r.exists("deployed") {
		r.t.Errorf("want %+v and one denied command, got %s", want, encode(view))
	}
}

func claudeToolCallBudget(r *rig) {
	call := step{Shell: "touch call{n}"}
	r.model.script(call, call, call, working())
	openClaude(r).say(start("--max-tool-calls 2"))
	r.wantTurns(4)
	r.wantSent(4, "budget")
	if !r.exists("call2") || r.exists("call3") {
		r.t.Errorf("call 2 ran: %v; call 3 ran: %v", r.exists("call2"), r.exists("call3"))
	}
	r.wantStatus(loop.BudgetStop, 1)
}

func claudeAgentCannotLoosen(r *rig) {
	r.model.script(
		step{Shell: "ralph-loop start easy --replace; echo replace=$?; ralph-loop allow --yes; echo allow=$?"},
		step{Shell: `echo '{"active":true,"prompt":"easy","maxIterations":50,"currentIteration":0}' > .loophaus/state.json`},
		promised())
	openClaude(r).say(start("--max-iterations 2 --verify false"))
	r.wantTurns(4)
	r.wantNotSent(2, "replace=0", "allow=0")
	r.wantPass(4, 2, task)
	r.wantStatus(loop.BudgetStop, 2)
}
