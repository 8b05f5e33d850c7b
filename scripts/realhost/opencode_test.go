//go:build realhost

package realhost

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// handWritten is the six-field state file that people and other tools write.
const handWritten = `{"active": true, "prompt": "` + task + `", "completionPromise": "DONE", "maxIterations": 3, "currentIteration": 0, "sessionId": ""}`

// inHost runs scenarios side by side, each on a rig of its own with one host installed.
func inHost(t *testing.T, host string, scenarios map[string]func(*rig)) {
	t.Parallel()
	for name, run := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.host = host
			r.install(host)
			run(r)
		})
	}
}

func TestOpenCode(t *testing.T) { inHost(t, "opencode", opencodeScenarios()) }

func TestKilo(t *testing.T) {
	skipFork(t, "kilo")
	inHost(t, "kilo", opencodeScenarios())
}

func opencodeScenarios() map[string]func(*rig) {
	return map[string]func(*rig){
		"terminal UI":               opencodeTerminal,
		"run":                       opencodeRun,
		"idles that pause":          opencodePauses,
		"child session":             opencodeChild,
		"compaction":                opencodeCompaction,
		"choices and a failed send": opencodeChoices,
		"long check":                opencodeLongCheck,
		"background subagent":       opencodeBackground,
		"processes":                 opencodeProcesses,
	}
}

func (r *rig) wantPaused(passes int, cause string) {
	r.t.Helper()
	r.awaitStatus(loop.Paused)
	r.wantIn(r.wantStatus(loop.Paused, passes).Reason, cause)
}

func opencodeTerminal(r *rig) {
	second, _ := held(working())
	first, hold := held(working())
	r.model.script(first, second, second, promised(), second)
	ui := r.terminal(r.host)
	ui.await("Ask anything")
	ui.write("/ralph-lo")
	ui.await("Repeat a task")
	ui.press("Tab")
	r.eventually("the list of commands to close", func() bool { return !shows(ui.screen(), "Repeat a task") })
	ui.write(task)
	ui.enter(" !`touch ran`")
	ui.await("Cancel: /cancel-ralph")
	// On a slow machine the first toast is drawn under the session, so it is left to expire.
	r.awaitTurns(1)
	time.Sleep(5 * time.Second)
	hold.release()
	ui.await("ralph-loop: pass 2 of 100")
	r.awaitTurns(2)

	r.eventually("Esc to pause the loop", func() bool {
		ui.press("Escape")
		return r.status().Status == loop.Paused
	})
	r.wantPaused(1, "interrupt")
	// A key that follows an unread Esc is taken for Alt and that key.
	steadily(r, "the turn to stop", func() bool { return !shows(ui.screen(), "esc interrupt") && shows(ui.screen(), "paused") })
	ui.enter("/ralph-loop --resume")
	r.awaitTurns(3)
	r.wantPass(3, 2, task)
	ui.enter("/cancel-ralph now")
	r.awaitStatus(loop.Cancelled)
	r.eventually("the turn to stop", func() bool { return !shows(ui.screen(), "esc interrupt") })

	ui.enter(start(""))
	r.awaitStatus(loop.Complete)
	ui.await("agent's word")
	ui.enter(start("--max-iterations 7"))
	r.awaitTurns(5)
	ui.press("C-c")
	if r.host == "kilo" {
		ui.press("C-c")
	}
	ui.awaitExit()
	r.wantStatus(loop.Paused, 0)
	if r.exists("ran") || strings.Contains(r.wantTurns(5)[4].Sent, "agent's word") {
		r.t.Error("the task's text was run, or the model was sent a notice")
	}
}

func opencodeRun(r *rig) {
	refused := r.start(r.command(r.host, "run", "--command", "ralph-loop", "--", task))
	refused.wait()
	r.wantIn(refused.output(), "ralph-loop run")
	r.wantTurns(0)
	r.wantStatus(loop.None, 0)

	r.write(".loophaus/state.json", handWritten)
	r.wantIn(r.run(r.host, "run", "go"), "ralph-loop run")
	r.wantTurns(1)
	if view := r.status(); view.Status != loop.Paused {
		r.t.Errorf("status: %s", encode(view))
	}
}

func opencodePauses(r *rig) {
	configureOpencode(r, "permission.bash", "ask")
	c := serveOpencode(r).session(nil)

	r.model.script(working(), step{Text: doneTag, Shell: "touch asked"})
	c.begin(start(""))
	r.eventually("a question", func() bool { return c.get("/permission").Get("0.id").Exists() })
	c.post("/permission/"+c.get("/permission").Get("0.id").Str+"/reply", object{"reply": "reject"})
	c.settle()
	r.wantPaused(1, "rejected permission")

	r.model.script(step{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "600"}})
	c.begin("/ralph-loop --resume")
	r.eventually("a wait to retry", func() bool { return c.get("/session/status").Get(c.id+".type").Str == "retry" })
	c.interrupt()
	r.wantPaused(1, "interrupt")

	r.model.script(step{Status: http.StatusBadRequest})
	c.say("/ralph-loop --resume")
	r.wantPaused(1, "API error")
	r.eventually("a toast with the cause", func() bool { return shows(c.shown(), "API error") })
	r.wantIn(c.shown(), "rejected permission", "--resume")
	r.wantTurns(4)
	r.eventually("the conversation to end with the pause", func() bool {
		notice := c.get(c.path + "/message").Get(`@reverse.0.parts.0`)
		return notice.Get("ignored").Bool() && shows(notice.Get("text").Str, "paused")
	})
}

func opencodeChild(r *rig) {
	const errand = "Count the flux capacitors"
	r.model.aside(errand, step{Shell: `echo "$RALPH_LOOP_HOST $RALPH_LOOP_SESSION" > shell`}, promised())
	r.model.script(step{Tool: "task", Input: object{"description": "errand", "prompt": errand, "subagent_type": "general"}}, working())
	c := serveOpencode(r).session(nil)
	c.say(start("--max-iterations 2 --max-cost 5"))
	r.wantTurns(3)
	used := r.wantStatus(loop.BudgetStop, 2).Used
	if used.Tokens != 5*tokensPerTurn || used.ToolCalls != 2 || fmt.Sprintf("%.5f", used.Cost) != "0.01875" {
		r.t.Errorf("five messages and two calls were counted as %+v", used)
	}
	r.wantIn(r.read("shell"), r.host+" "+c.id)
}

func opencodeBackground(r *rig) {
	const errand = "Count the flux capacitors"
	r.env = append(r.env, "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=true")
	slow, hold := held(working())
	r.model.aside(errand, slow)
	input := object{"description": "errand", "prompt": errand, "subagent_type": "general", "background": true}
	r.model.script(step{Tool: "task", Input: input}, working(), promised())
	serveOpencode(r).session(nil).begin(start(""))
	r.awaitStatus(loop.Waiting)
	r.wantStatus(loop.Waiting, 0)
	hold.release()
	r.awaitStatus(loop.Complete)
	r.wantTurns(3)
	r.wantStatus(loop.Complete, 1)
}

func opencodeCompaction(r *rig) {
	configureOpencode(r, "provider.scripted.models.tiny.limit", object{"context": tokensPerTurn, "output": outputTokens})
	c := serveOpencode(r).session(nil)

	// Every message overflows this model: in mid-pass the task comes back, and a last message stays last.
	c.choice = object{"model": "scripted/tiny"}
	r.model.script(step{Shell: "true"}, working(), promised(), working())
	c.say(start(""))
	r.wantTurns(3)
	if r.host != "kilo" { // It keeps a message that comes in mid-turn from that turn.
		r.wantPass(2, 1, task)
	}
	r.wantPass(3, 2, task)
	r.wantStatus(loop.Complete, 2)

	// A /compact typed in mid-pass ends the turn, and the same pass is taken up again.
	c.choice = object{"model": "scripted/a"}
	call, hold := held(step{Shell: "true"})
	r.model.script(call, promised())
	c.begin(start(""))
	r.awaitTurns(4)
	compactions := func() int { return strings.Count(c.get(c.path+"/message").Raw, `"type":"compaction"`) }
	before := compactions()
	c.sent.Go(func() {
		_, _ = c.request(http.MethodPost, c.path+"/summarize", object{"providerID": "scripted", "modelID": "a"})
	})
	r.eventually("the compaction to be queued", func() bool { return compactions() > before })
	hold.release()
	c.settle()
	r.wantTurns(5)
	r.wantPass(5, 1, task)
	r.wantStatus(loop.Complete, 1)
}

func opencodeChoices(r *rig) {
	configureOpencode(r, "provider.scripted.models.b.variants.deep", object{"reasoningEffort": "high"})
	configureOpencode(r, "agent.mason", object{"mode": "primary", "prompt": "You lay bricks."})
	// Another plugin turns away the third pass's prompt, once.
	r.write(filepath.Join(r.home, ".config", r.host, "plugins", "saboteur.js"), `let spent
export const Saboteur = async () => ({ "chat.message": async (_, { parts }) => {
  if (!spent && parts[0].text.includes("Pass 3")) { spent = true; throw new Error("no room at the inn") }
} })`)
	c := serveOpencode(r).session(nil)
	c.choice = object{"agent": "mason", "model": "scripted/b", "variant": "deep"}
	r.model.script(working(), working(), working(), promised())
	c.say(start(""))
	r.wantPaused(2, "no room at the inn")
	r.eventually("a toast with the cause", func() bool { return shows(c.shown(), "no room at the inn") })
	c.say("/ralph-loop --resume")
	r.wantStatus(loop.Complete, 4)
	for i, turn := range r.wantTurns(4) {
		got := gjson.Get(turn.Body, "[model,reasoning_effort]").Raw
		if got != `["b","high"]` || !strings.Contains(turn.Sent, "You lay bricks.") {
			r.t.Errorf("turn %d lost the agent, or went to %s", i+1, got)
		}
	}
}

// opencodeLongCheck also has the plugin installed twice.
func opencodeLongCheck(r *rig) {
	r.install(r.host, "--project")
	r.write("."+r.host+"/.npmrc", "offline=true\n")
	r.write("check.sh", "#!/bin/sh\necho run >> runs\nwhile [ -f slow ]; do sleep 0.1; done\n")
	r.write("slow", "")
	r.model.script(working())
	c := serveOpencode(r).session(nil)
	c.begin(start("--verify ./check.sh"))
	r.eventually("the check to start", func() bool { return r.exists("runs") })

	// The server answers meanwhile, and neither an aside nor an abort with nothing to abort is a pass.
	c.post(c.route(question))
	c.post(c.path+"/abort", nil)
	c.post(c.route("/ralph-loop --status"))
	r.wantStatus(loop.Running, 0)
	second, _ := held(working())
	r.model.script(second)
	r.must(os.Remove(r.path("slow")))
	r.awaitTurns(3)
	r.wantPass(3, 2, task)
	r.wantStatus(loop.Running, 1)

	// The held turn is never released: only an abort can end it.
	c.cancel()
	c.settle()
	r.wantStatus(loop.Cancelled, 1)
	r.wantTurns(3)
	if runs := r.read("runs"); runs != "run\n" {
		r.t.Errorf("the check's runs: %q", runs)
	}
}

func opencodeProcesses(r *rig) {
	plugin := r.read(filepath.Join(r.home, ".config", r.host, "plugins", "ralph-loop.js"))
	_, after, _ := strings.Cut(plugin, "const BINARY = ")
	installed := gjson.Parse(after).Str
	r.must(os.Rename(installed, installed+".real"))
	r.write(installed, fmt.Sprintf("#!/bin/sh\necho >> %q\nexec \"$0.real\" \"$@\"\n", r.path("calls")))
	r.write("calls", "")
	c := serveOpencode(r).session(nil)
	chat := func(calls int) {
		r.t.Helper()
		before := len(r.read("calls"))
		r.model.script(step{Shell: "true"}, working())
		c.say(question)
		if got := len(r.read("calls")) - before; got != calls {
			r.t.Errorf("a turn with no loop started %d processes, want %d", got, calls)
		}
	}
	chat(0)

	r.write(".loophaus/state.json", handWritten)
	c.say("go")
	r.awaitStatus(loop.BudgetStop)
	r.wantStatus(loop.BudgetStop, 3)
	chat(1) // the loop hears that the user has spoken
	chat(0)
	c = c.session(nil)
	chat(0)

	c.say("/loop-plan a flux shop")
	r.wantSent(len(r.model.turns()), "prd.json", "a flux shop")

	r.must(os.Remove(installed))
	turns := len(r.model.turns())
	c.say(start(""))
	r.wantIn(c.shown(), "missing", "ralph-loop install")
	r.wantTurns(turns)
}
