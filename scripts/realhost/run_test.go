//go:build realhost

package realhost

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"ralph-loop/internal/loop"
)

// unattended is what `ralph-loop run` needs to know about a host.
type unattended struct {
	name string
	// allow are the host's own flags that let the agent use the shell, and grant what we must suggest without them.
	allow []string
	grant string
}

// TestRun drives each host through `ralph-loop run`. A host's start takes seconds, so each scenario shows several things.
func TestRun(t *testing.T) {
	t.Parallel()
	for _, host := range []unattended{
		{"claude", []string{"--allowedTools", "Bash"}, "--sandbox"},
		{"opencode", []string{"--auto"}, "-- --auto"},
		{"codex", []string{"--sandbox", "danger-full-access"}, "--sandbox"},
		{"gemini", []string{"--approval-mode", "yolo"}, "-- --approval-mode yolo"},
		{"copilot", []string{"--allow-all-tools"}, "-- --allow-all-tools"},
		{"kilo", []string{"--auto"}, "-- --auto"},
	} {
		for name, scenario := range map[string]func(*rig, unattended){
			"verified with nothing installed":   runVerified,
			"denied then resumed beside a hook": runDeniedThenResumed,
			"reviewed by its own host":          runReviewed,
		} {
			t.Run(host.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				configureOpencode(r, "snapshot", false)
				scenario(r, host)
			})
		}
	}
}

// runLoop returns what `ralph-loop run` printed, and fails the test unless it exits with status.
func (r *rig) runLoop(status int, args ...string) string {
	r.t.Helper()
	p := r.start(r.command("ralph-loop", append([]string{"run"}, args...)...))
	if got := p.wait(); got != status {
		r.t.Fatalf("run exited %d, want %d:\n%s", got, status, p.output())
	}
	return p.output()
}

// What the user allows the worker must not reach the reviewer.
func runReviewed(r *rig, host unattended) {
	skipFork(r.t, host.name)
	if host.name == "kilo" {
		// A start that attached to it would get none of our settings.
		within(patience, func() bool { return r.start(r.command("kilo", "daemon", "start")).wait() == 0 })
		r.wantIn(r.run("kilo", "daemon", "status"), "127.0.0.1")
	}
	shell, _, _ := attempts(host.name, r.project)
	r.model.script(promised())
	r.model.review(shell, verdict(host.name, "pass"))
	r.runLoop(0, append([]string{task, "--review", "--host", host.name, "--"}, host.allow...)...)
	if view := r.wantStatus(loop.Complete, 1); !view.Reviewed || r.exists("written") {
		r.t.Errorf("written: %v; status: %s", r.exists("written"), encode(view))
	}
}

func runVerified(r *rig, host unattended) {
	r.model.script(
		step{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "1"}},
		step{Shell: "touch pushed; git push"},
		step{Text: "I blame the lexer.\n\n" + doneTag},
		step{Shell: "touch fixed"},
		promised(),
	)
	shown := r.runLoop(0, append([]string{task, "--verify", "test -f fixed", "--host", host.name, "--"}, host.allow...)...)
	turns := r.wantTurns(5)
	r.wantPass(1, 1, task)
	r.wantPass(2, 1, task)
	r.wantPass(4, 2, task, "test -f fixed", "I blame the lexer")
	if turns[2].Replies == 0 || turns[3].Replies != 0 {
		r.t.Errorf("the history has %d replies within pass 1 and %d at the start of pass 2", turns[2].Replies, turns[3].Replies)
	}
	r.wantIn(shown, "no pass is spent", "promise refused", "touch fixed")
	view := r.wantStatus(loop.Complete, 2)
	if !view.Verified || view.Used.Tokens != 4*1050 || r.exists("pushed") || shows(shown, "warning") || !slices.Equal(view.Denied, []string{"touch pushed; git push"}) {
		r.t.Errorf("status: %s\n%s", encode(view), shown)
	}
	if host.name == "claude" {
		// Each pass had two answers of 1,050 tokens, and the host gives their price.
		if view.Used.Cost <= 0 {
			r.t.Errorf("no cost in the status: %s", encode(view))
		}
		cost, half := loop.Dollars(view.Used.Cost), loop.Dollars(view.Used.Cost/2)
		r.wantIn(r.run("ralph-loop", "report", "--html"), "Tokens</span><b>4200</b>", "Cost</span><b>"+cost+"</b>",
			"Cost by pass <small>"+cost+" in all", "Pass 1: "+half, "Pass 2: "+half, "2100 tokens, "+half)
	}
}

func runDeniedThenResumed(r *rig, host unattended) {
	skipFork(r.t, host.name)
	r.write(filepath.Join(r.home, ".claude", "settings.json"), "{}")
	configureOpencode(r, "permission.bash", "ask")
	r.install(host.name)
	r.model.script(step{Shell: "touch fixed"}, step{Text: "I may not write."})
	shown := r.runLoop(11, task, "--keep-context", "--host", host.name)
	r.wantIn(shown, "`ralph-loop run --resume "+host.grant+"`")
	r.wantStatus(loop.Paused, 1)

	before := len(r.model.turns())
	r.model.script(step{Shell: "touch fixed"}, promised())
	if host.name == "codex" {
		// Or Codex would skip the installed hooks, which must be seen to count nothing.
		host.allow = append(slices.Clone(host.allow), codexTrustAll)
	}
	r.runLoop(0, append([]string{"--resume", "--"}, host.allow...)...)
	turns := r.wantTurns(before + 2)
	r.wantPass(before+1, 2, task)
	if view := r.wantStatus(loop.Complete, 2); turns[before].Replies == 0 || !r.exists("fixed") || view.Used.Tokens != int64(len(turns))*1050 {
		r.t.Errorf("pass 2 had %d replies in its history; status: %s", turns[before].Replies, encode(view))
	}
}
