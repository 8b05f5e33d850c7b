//go:build realhost

package realhost

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func TestClaudeBackground(t *testing.T) {
	inClaude(t, map[string]func(*rig){
		"a test, then a dev server, in a hook": claudeHoldsForCommands,
		"a test and a dev server under run":    runWaitsOnlyForTheTest,
	})
}

const (
	devServer = "tail -f /dev/null"
	longTest  = "until [ -f ~/finish ]; do sleep 0.1; done; touch result"
)

func inBackground(command string) step {
	return step{Tool: "Bash", Input: object{"command": command, "run_in_background": true}}
}

func claudeHoldsForCommands(r *rig) {
	r.model.script(inBackground(devServer), inBackground(longTest), working(), step{Shell: "cat result"}, working())
	c := openClaudeUI(r)
	c.begin(start(`--verify "test -f result"`))
	r.awaitStatus(loop.Waiting)
	r.wantIn(r.wantStatus(loop.Waiting, 0).Reason, "touch result", "30m")
	r.wantTurns(3)

	r.write(r.home+"/finish", "")
	r.awaitTurns(6)
	r.wantPass(4, 1, "same pass", "exit code 0")
	r.wantPass(6, 2, task)

	// The agent is idle now, beside a server that never ends.
	r.awaitStatus(loop.Waiting)
	r.wantIn(r.wantStatus(loop.Waiting, 1).Reason, devServer)
	c.interrupt()
	r.awaitStatus(loop.Paused)
	c.begin("/ralph-loop --resume")
	r.awaitStatus(loop.Waiting)
	c.cancel()
	r.awaitStatus(loop.Cancelled)
	r.wantTurns(7)
}

func runWaitsOnlyForTheTest(r *rig) {
	r.model.script(step{Shell: "touch work"}, inBackground(devServer), inBackground(longTest),
		step{Text: "Waiting for the test."}, promised())
	p := r.start(r.command("ralph-loop", "run", task, "--verify", "test -f result", "--host", "claude",
		"--", "--allowedTools", "Bash"))
	r.eventually("the run to wait", func() bool { return shows(p.output(), "a background command") })
	r.awaitStatus(loop.Waiting)
	r.write(r.home+"/finish", "")
	if status := p.wait(); status != 0 || !r.wantStatus(loop.Complete, 1).Verified {
		r.t.Errorf("run exited %d:\n%s", status, p.output())
	}
	r.wantSent(5, "<task-notification>")
	r.eventually("the dev server to end", func() bool {
		for _, pid := range r.processes() {
			if line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline"); strings.HasPrefix(string(line), "tail") {
				return false
			}
		}
		return true
	})
}
