//go:build realhost

package realhost

import (
	"os"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestClaudeTerminal(t *testing.T) {
	inClaude(t, map[string]func(*rig){
		"start and ending are shown":    claudeShowsStartAndEnding,
		"Tab completes /ralph":          claudeTab,
		"cancel in the first pass":      claudeCancelInFirstPass,
		"Esc before the first output":   claudeEscAtOnce,
		"Esc, then a new start":         claudeEscThenStart,
		"Esc, then a notification":      claudeEscThenNotification,
		"Esc and cancel during a check": claudeStopsChecks,
		"rejected permission":           claudeRejectedPermission,
		"text held at a stop":           claudeTextHeld,
		"text delivered in a pass":      claudeTextDelivered,
		"clear held at a stop":          claudeClearHeld,
		"quit and reopen":               claudeReopen,
		"background subagent":           claudeBackgroundSubagent,
		"dev server":                    claudeDevServer,
		"tools keep the cap away":       claudeToolsResetTheCap,
	})
}

// inPass starts a loop in the terminal UI, and returns while the model holds back the turn that follows before.
func inPass(r *rig, before []step, pending step, after ...step) (*claudeUI, gate) {
	r.t.Helper()
	pending, hold := held(pending)
	r.model.script(append(append(before, pending), after...)...)
	c := openClaudeUI(r)
	c.begin(start(""))
	r.awaitTurns(len(before) + 1)
	return c, hold
}

func claudeShowsStartAndEnding(r *rig) {
	c, hold := inPass(r, nil, working(), promised())
	c.await("/cancel-ralph")
	r.wantIn(c.screen(), task, "DONE", "100")
	hold.release()
	c.await("complete after 2 of 100 passes")
	r.wantPass(2, 2, task)
	r.wantStatus(loop.Complete, 2)
}

func claudeTab(r *rig) {
	c := openClaudeUI(r)
	c.write("/ralph")
	c.await("Repeat a task")
	c.press("Tab")
	c.await(`/ralph-loop "task"`)
}

func claudeCancelInFirstPass(r *rig) {
	c, hold := inPass(r, nil, step{Shell: "seq 5000"}, step{Shell: "seq 5000"}, working())
	c.cancel()
	hold.release()
	r.awaitStatus(loop.Cancelled)
	c.settle()
	r.wantTurns(3)
	r.wantIn(c.screen(), "cancelled")
}

func claudeEscAtOnce(r *rig) {
	c, _ := inPass(r, nil, working(), step{Text: "Lima."}, promised())
	c.interrupt()
	c.say(question)
	r.wantTurns(2)
	r.wantSent(2, question)
	r.wantStatus(loop.Paused, 0)
	r.wantIn(c.screen(), "paused", "/ralph-loop --resume")

	c.say("/ralph-loop --resume")
	r.wantPass(3, 1, task)
	r.wantStatus(loop.Complete, 1)
}

func claudeEscThenStart(r *rig) {
	c, _ := inPass(r, []step{working()}, working(), promised())
	c.interrupt()
	c.say("/ralph-loop Polish the lens")
	r.wantPass(3, 1, "Polish the lens")
	r.wantStatus(loop.Complete, 1)
	r.wantIn(c.screen(), "archived")
}

func claudeEscThenNotification(r *rig) {
	job := step{Tool: "Bash", Input: object{"command": "until [ -f finish ]; do sleep 0.1; done", "run_in_background": true}}
	c, _ := inPass(r, []step{job, working()}, working(), working())
	c.press("Escape")
	c.await("Interrupted")
	r.write("finish", "")
	c.await("paused")
	r.wantTurns(4)
	r.wantSent(4, "<task-notification>")
	r.wantStatus(loop.Paused, 1)
}

func claudeStopsChecks(r *rig) {
	r.write("slow.sh", "#!/bin/sh\necho $$ > pid.new && mv pid.new pid\nexec sleep 1000\n")
	r.model.script(promised())
	c := openClaudeUI(r)
	during := func(typed string, stop func(), status loop.Status) {
		c.begin(typed)
		r.eventually("the check to start", func() bool { return r.exists("pid") })
		process := "/proc/" + strings.TrimSpace(r.read("pid"))
		r.must(os.Remove(r.path("pid")))
		stop()
		r.awaitStatus(status)
		r.eventually("the check to end", func() bool { return !r.exists(process) })
		c.settle()
	}
	during(start("--verify ./slow.sh"), c.interrupt, loop.Paused)
	during("/ralph-loop --resume", c.cancel, loop.Cancelled)
	r.wantTurns(2)
	r.wantPass(2, 1, task)
}

func claudeRejectedPermission(r *rig) {
	r.model.script(step{Tool: "Write", Input: object{"file_path": r.path("new.txt"), "content": "text"}}, step{Text: "Lima."})
	c := openClaudeUI(r)
	c.begin(start(""))
	c.await("Do you want")
	r.eventually("the prompt to close", func() bool {
		c.press("Escape") // a prompt that has only just opened ignores keys
		return within(2*time.Second, func() bool { return shows(c.screen(), "Rejected") })
	})
	c.say(question)
	r.wantTurns(2)
	r.wantSent(2, question)
	r.wantStatus(loop.Paused, 0)
}

func claudeTextHeld(r *rig) {
	c, hold := inPass(r, []step{working()}, working(), step{Text: "Lima."})
	c.queue(question)
	hold.release()
	c.await("Lima.")
	c.settle()
	r.wantTurns(3)
	r.wantSent(3, question)
	r.wantNotSent(3, task)
	r.wantStatus(loop.Paused, 2)
	r.wantIn(c.screen(), "paused", "/ralph-loop --resume")
}

func claudeTextDelivered(r *rig) {
	c, hold := inPass(r, []step{working()}, step{Shell: "true"}, working(), promised())
	c.queue("Use tabs, please.")
	hold.release()
	c.settle()
	r.wantTurns(4)
	r.wantSent(3, "Use tabs, please.")
	r.wantPass(4, 3, task)
	r.wantStatus(loop.Complete, 3)
}

func claudeClearHeld(r *rig) {
	c, hold := inPass(r, []step{working()}, working(), promised())
	first := c.state().Get("sessionId").Str
	c.queue("/clear")
	hold.release()
	r.eventually("a new conversation", func() bool { return c.state().Get("sessionId").Str != first })
	c.settle()
	r.wantTurns(2)
	r.wantStatus(loop.Paused, 2)

	c.say("/ralph-loop --resume")
	r.wantPass(3, 3, task)
	if view := r.wantStatus(loop.Complete, 3); view.SessionID == first || r.model.turns()[2].Replies != 0 {
		r.t.Errorf("the loop did not move to the cleared conversation: %s", encode(view))
	}
}

func claudeReopen(r *rig) {
	c, _ := inPass(r, []step{working()}, working(), promised())
	c.interrupt()
	c.enter("/exit")
	c.awaitExit()
	r.wantStatus(loop.Paused, 1)

	c = openClaudeUI(r, "--continue")
	c.await("/ralph-loop --resume")
	r.wantTurns(2)
	c.say("/ralph-loop --resume")
	r.wantPass(3, 2, task)
	r.wantStatus(loop.Complete, 2)
}

func claudeBackgroundSubagent(r *rig) {
	report, finish := held(step{Text: doneTag})
	r.model.aside(subtask, report)
	r.model.script(callsSubagent(true), working(), working(), promised())
	c := openClaudeUI(r)
	c.begin(start(""))
	r.awaitStatus(loop.Waiting)
	c.begin("/ralph-loop --status")
	c.await("Owner:")
	r.wantStatus(loop.Waiting, 0)
	r.wantTurns(2)

	finish.release()
	r.awaitStatus(loop.Complete)
	r.wantTurns(4)
	r.wantSent(3, "<task-notification>")
	r.wantPass(4, 2, task)
	r.wantStatus(loop.Complete, 2)
}

func claudeDevServer(r *rig) {
	r.model.script(step{Tool: "Bash", Input: object{"command": "tail -f /dev/null", "run_in_background": true}}, working(), promised())
	c := openClaudeUI(r)
	c.begin(start(""))
	r.awaitStatus(loop.Complete)
	r.wantTurns(3)
	r.wantSent(2, "background")
	r.wantPass(3, 2, task)
	r.wantStatus(loop.Complete, 2)
}

// claudeToolsResetTheCap is quick enough that tool calls reach the transcript after their own stop.
func claudeToolsResetTheCap(r *rig) {
	var steps []step
	for range 12 {
		steps = append(steps, step{Shell: "true"}, working())
	}
	r.model.script(steps...)
	c := openClaudeUI(r)
	c.say(start(""))
	r.wantTurns(24 + 8) // the stop after the last tool call is the first block of eight
	r.wantPass(32, 20, task)
	r.wantStatus(loop.Paused, 20)
	r.wantIn(c.screen(), "--raise-block-cap")
}
