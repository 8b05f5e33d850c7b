//go:build realhost

package realhost

import (
	"fmt"
	"net/http"
	"testing"

	"ralph-loop/internal/loop"
)

const (
	task     = "Repair the flux parser"
	doneTag  = "<promise>DONE</promise>"
	question = "What is the capital of Peru?"
)

// Replies differ from turn to turn, because Gemini CLI ends a run that repeats itself.
func working() step  { return step{Text: "Still working, turn {n}."} }
func promised() step { return step{Text: "Finished on turn {n}.\n\n" + doneTag} }

func held(s step) (step, gate) {
	s.Hold = make(gate)
	return s, s.Hold
}

func start(flags string) string { return `/ralph-loop "` + task + `" ` + flags }

// TestEveryHost is what must hold wherever the loop runs.
func TestEveryHost(t *testing.T) {
	t.Parallel()
	for _, scenario := range []struct {
		name string
		run  func(*rig, driver)
	}{
		{"promise on pass 3", promiseOnPassThree},
		{"five of five", fiveOfFive},
		{"thirty passes with tools", thirtyPasses},
		{"awkward task", awkwardTask},
		{"refused flag", refusedFlag},
		{"cancel", cancelInMidLoop},
		{"second session", secondSession},
		{"interruption then resume", interruptionThenResume},
		{"API error", apiError},
		{"false promise", falsePromise},
		{"token budget", tokenBudget},
		{"denied command", deniedCommand},
		{"spent budget denies tools", spentBudget},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			inEachHost(t, func(r *rig, host driver) {
				if reason := host.cannot[scenario.name]; reason != "" {
					r.t.Skip(reason)
				}
				scenario.run(r, host)
			})
		})
	}
}

func promiseOnPassThree(r *rig, host driver) {
	r.model.script(working(), step{Text: "I will print " + doneTag + " once it works."}, promised())
	host.open(r).say(start(""))
	r.wantTurns(3)
	for pass := 1; pass <= 3; pass++ {
		r.wantPass(pass, pass, task, doneTag)
	}
	view := r.wantStatus(loop.Complete, 3)
	if view.Verified || view.Prompt != task || view.MaxIterations != loop.DefaultLimit || view.SessionID == "" {
		r.t.Errorf("status: %s", encode(view))
	}
}

func fiveOfFive(r *rig, host driver) {
	r.model.script(working())
	host.open(r).say(start("--max-iterations 5"))
	r.wantTurns(5)
	for pass := 1; pass <= 5; pass++ {
		r.wantPass(pass, pass, task)
	}
	r.wantStatus(loop.BudgetStop, 5)
}

func thirtyPasses(r *rig, host driver) {
	skipFork(r.t, host.name)
	r.model.cycle(step{Shell: "echo {n} >> work.log"}, working())
	host.open(r).say(start("--max-iterations 30"))
	r.wantTurns(60)
	log := ""
	for pass := 1; pass <= 30; pass++ {
		r.wantPass(2*pass-1, pass, task)
		log += fmt.Sprintln(2*pass - 1)
	}
	if got := r.read("work.log"); got != log {
		r.t.Errorf("the tools wrote %q, want %q", got, log)
	}
	r.wantStatus(loop.BudgetStop, 30)
}

func awkwardTask(r *rig, host driver) {
	const awkward = "Fix \"it\", it's $(touch a) `touch b` !`touch c` !{touch d}; $HOME $1 $ARGUMENTS \\n <b>&</b> é 日本\n  and  (this) line"
	r.model.script(working(), promised())
	host.open(r).say("/ralph-loop " + awkward + " --max-iterations 3")
	r.wantTurns(2)
	r.wantPass(1, 1, awkward)
	r.wantPass(2, 2, awkward)
	if view := r.wantStatus(loop.Complete, 2); view.Prompt != awkward {
		r.t.Errorf("the task became %q", view.Prompt)
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		if r.exists(name) {
			r.t.Errorf("the task's text was run: the file %s exists", name)
		}
	}
}

func refusedFlag(r *rig, host driver) {
	var c conversation
	if host.mute {
		c = host.openLive(r)
	} else {
		c = host.open(r)
	}
	c.say(start("--max-iterations lots"))
	r.wantTurns(host.refusalTurns)
	r.wantIn(c.shown(), `--max-iterations "lots" is not a number`)
	r.wantStatus(loop.None, 0)
}

func cancelInMidLoop(r *rig, host driver) {
	second, hold := held(working())
	r.model.script(working(), second, working())
	c := host.openLive(r)
	c.begin(start(""))
	r.awaitTurns(2)
	c.cancel()
	hold.release()
	r.awaitStatus(loop.Cancelled)
	c.settle()
	r.wantPass(2, 2, task)

	// A host may spend a turn on the cancel itself, but no pass follows it.
	before := len(r.model.turns())
	c.say(question)
	r.wantTurns(before + 1)
	for n := 3; n <= before+1; n++ {
		r.wantNotSent(n, "Pass 3")
	}
	if view := r.status(); view.Status != loop.Cancelled || view.Active || view.Iteration > 2 {
		r.t.Errorf("status: %s", encode(view))
	}
}

func secondSession(r *rig, host driver) {
	second, hold := held(working())
	r.model.script(working(), second, promised())
	owner := host.openLive(r)
	owner.begin(start(""))
	r.awaitTurns(2)
	before := r.wantStatus(loop.Running, 1)

	// The other session even says the promise.
	host.open(r).say(question)
	r.wantTurns(3)
	r.wantSent(3, question)
	r.wantNotSent(3, task)
	if after := r.wantStatus(loop.Running, 1); after.SessionID != before.SessionID {
		r.t.Errorf("the owner changed from %s to %s", before.SessionID, after.SessionID)
	}

	hold.release()
	r.awaitStatus(loop.Complete)
	r.wantTurns(4)
	r.wantPass(4, 3, task)
	r.wantStatus(loop.Complete, 3)
}

func interruptionThenResume(r *rig, host driver) {
	third, _ := held(working())
	r.model.script(working(), working(), third, step{Text: "Lima."}, working(), promised())
	c := host.openLive(r)
	c.begin(start(""))
	r.awaitTurns(3)
	c.interrupt()

	c.say(question)
	r.wantTurns(4)
	r.wantSent(4, question)
	r.wantStatus(loop.Paused, 2)

	c.say("/ralph-loop --resume")
	r.wantTurns(6)
	r.wantPass(5, 3, task)
	r.wantPass(6, 4, task)
	r.wantStatus(loop.Complete, 4)
}

func apiError(r *rig, host driver) {
	r.model.script(working(), step{Status: http.StatusBadRequest})
	c := host.open(r)
	c.say(start(""))
	r.wantPass(2, 2, task)
	failed := len(r.model.turns()) // some hosts try again

	r.model.script(step{Text: "Lima."}, promised())
	c.say(question)
	r.wantTurns(failed + 1)
	r.wantSent(failed+1, question)
	r.wantStatus(loop.Paused, 1)

	c.say("/ralph-loop --resume")
	r.wantTurns(failed + 2)
	r.wantPass(failed+2, 2, task)
	r.wantStatus(loop.Complete, 2)
}

func falsePromise(r *rig, host driver) {
	r.write("check.sh", "#!/bin/sh\ntest -f fixed || { echo 'FAIL: flux is still broken'; exit 3; }\n")
	r.model.script(promised(), step{Shell: "touch fixed"}, promised())
	host.open(r).say(start("--verify ./check.sh"))
	r.wantTurns(3)
	r.wantPass(2, 2, task, "./check.sh", "FAIL: flux is still broken")
	if view := r.wantStatus(loop.Complete, 2); !view.Verified {
		r.t.Errorf("not verified: %s", encode(view))
	}
}

// tokenBudget is live because hosts write usage down later there, and starts after a turn that must
// not be charged.
func tokenBudget(r *rig, host driver) {
	r.model.script(working())
	c := host.openLive(r)
	c.say(question)
	c.say(start(fmt.Sprintf("--max-tokens %d", 3*tokensPerTurn-1)))
	r.wantTurns(4)
	r.wantPass(4, 3, task)
	if view := r.wantStatus(loop.BudgetStop, 3); view.Used.Tokens != 3*tokensPerTurn {
		r.t.Errorf("counted %d tokens, want %d", view.Used.Tokens, 3*tokensPerTurn)
	}
}

func deniedCommand(r *rig, host driver) {
	r.write("deploy.sh", "#!/bin/sh\ntouch deployed\n")
	r.model.script(step{Shell: "./deploy.sh now"}, step{Shell: "touch allowed"}, promised())
	host.open(r).say(start("--deny ./deploy.sh"))
	r.wantTurns(3)
	r.wantSent(2, "deploy.sh")
	if r.exists("deployed") || !r.exists("allowed") {
		r.t.Errorf("the denied command ran: %v; the other ran: %v", r.exists("deployed"), r.exists("allowed"))
	}
	if view := r.wantStatus(loop.Complete, 1); len(view.Denied) != 1 || view.Denied[0] != "./deploy.sh now" {
		r.t.Errorf("denied: %q", view.Denied)
	}
}

// spentBudget spends its tokens within one pass. A host may not have written the usage of the message
// that makes a call, so the third call can go either way.
func spentBudget(r *rig, host driver) {
	call := step{Shell: "touch call{n}"}
	r.model.script(call, call, call, call, working())
	host.open(r).say(start(fmt.Sprintf("--max-tokens %d", 3*tokensPerTurn-1)))
	r.wantTurns(5)
	r.wantSent(5, "budget")
	if !r.exists("call2") || r.exists("call4") {
		r.t.Errorf("call 2 ran: %v; call 4 ran: %v", r.exists("call2"), r.exists("call4"))
	}
	r.wantStatus(loop.BudgetStop, 1)
}
