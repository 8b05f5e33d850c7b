//go:build realhost

package realhost

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/tidwall/sjson"

	"ralph-loop/internal/loop"
)

func TestGemini(t *testing.T) {
	inHost(t, "gemini", map[string]func(*rig){
		"accumulated response": geminiAccumulation,
		"turns it gives up":    geminiGivesUp,
		"a hundred turns":      geminiTurnLimit,
		"subagent":             geminiSubagent,
	})
}

// geminiAccumulation leaves a refused promise at the end of prompt_response, where it would count.
func geminiAccumulation(r *rig) {
	r.model.script(promised(), step{Shell: "touch fixed"}, step{Text: "Fixed, but there is more to do."}, promised())
	geminiDriver().open(r).say(start("--verify 'test -f fixed'"))
	r.wantTurns(4)
	r.wantPass(4, 3, task)
	r.wantStatus(loop.Complete, 3)
}

func geminiGivesUp(r *rig) {
	r.wantIn(r.run("ralph-loop", "doctor"), "loop detection", "--resume")
	ui := openGeminiUI(r)
	r.model.script(working(), step{Status: http.StatusBadRequest})
	ui.say(start(""))
	r.wantPaused(1, "API error")

	r.model.script(working(), step{Shell: "true"})
	ui.begin("/ralph-loop --resume")
	ui.await("Keep loop detection enabled")
	ui.press("Enter")
	ui.await("has been halted")

	r.model.script(promised())
	before := len(r.model.turns())
	ui.say("/ralph-loop --resume")
	r.wantTurns(before + 1)
	r.wantPass(before+1, 3, task)
	r.wantStatus(loop.Complete, 3)

	// Turning the detection off makes Gemini CLI send the start again, which must not reset the count.
	r.model.script(step{Text: "I am still working on the very same thing and it is not yet finished at all."})
	ui.begin(start(""))
	ui.await("Keep loop detection enabled")
	r.awaitStatus(loop.Paused)
	stopped := r.status()
	r.model.script(promised())
	ui.choose("● 2. Disable")
	r.awaitStatus(loop.Complete)
	if view := r.wantStatus(loop.Complete, stopped.Iteration+1); view.ID != stopped.ID || stopped.Iteration == 0 {
		r.t.Errorf("%s became %s", encode(stopped), encode(view))
	}
}

func geminiSubagent(r *rig) {
	const errand = "Count the flux capacitors"
	r.model.aside(errand, step{Shell: `echo "in $GEMINI_CLI" > shell`}, step{Tool: "complete_task", Input: object{"result": object{"response": doneTag}}})
	r.model.script(step{Tool: "invoke_agent", Input: object{"agent_name": "generalist", "prompt": errand}}, working())
	geminiDriver().open(r).say(start("--max-iterations 2 --max-tokens 1M"))
	r.wantTurns(3)
	if used := r.wantStatus(loop.BudgetStop, 2).Used; used.Tokens != 5*tokensPerTurn || used.ToolCalls != 3 {
		r.t.Errorf("five messages and three calls were counted as %+v", used)
	}
	r.wantIn(r.read("shell"), "in 1")
}

// geminiTurnLimit meets the AfterAgent that fires with no new message.
func geminiTurnLimit(r *rig) {
	settings := filepath.Join(r.home, ".gemini", "settings.json")
	quiet, err := sjson.Set(r.read(settings), "model.disableLoopDetection", true)
	r.must(err)
	r.write(settings, quiet)
	r.model.script(working())
	c := geminiDriver().open(r)
	c.say(start("--max-iterations 150"))
	r.wantTurns(100)
	r.wantPaused(100, "limit on turns")
	r.wantIn(c.shown(), "limit on turns")
}
