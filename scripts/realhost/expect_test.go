//go:build realhost

package realhost

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
)

// status returns what `ralph-loop status --json` prints.
func (r *rig) status() report.View {
	r.t.Helper()
	output := r.run("ralph-loop", "status", "--json")
	var view report.View
	if err := json.Unmarshal([]byte(output), &view); err != nil {
		r.t.Fatalf("status --json: %v\n%s", err, output)
	}
	return view
}

// wantStatus checks where the loop stands and how many passes it has finished.
func (r *rig) wantStatus(status loop.Status, passes int) report.View {
	r.t.Helper()
	view := r.status()
	if view.Status != status || view.Iteration != passes || view.Active != status.Active() {
		r.t.Fatalf("want %s after %d passes, got %s", status, passes, encode(view))
	}
	return view
}

func (r *rig) awaitStatus(status loop.Status) {
	r.t.Helper()
	r.eventually("the status "+string(status), func() bool { return r.status().Status == status })
}

// awaitTurns waits until the model has been sent at least n turns.
func (r *rig) awaitTurns(n int) {
	r.t.Helper()
	r.eventually(fmt.Sprintf("model turn %d", n), func() bool { return len(r.model.turns()) >= n })
}

// wantTurns checks that the model has been sent exactly n turns.
func (r *rig) wantTurns(n int) []turn {
	r.t.Helper()
	turns := r.model.turns()
	if len(turns) != n {
		r.t.Fatalf("the model was sent %d turns, want %d", len(turns), n)
	}
	return turns
}

// latest returns what was new in turn n, counted from 1, with Codex's XML escapes undone.
func (r *rig) latest(n int) string {
	r.t.Helper()
	turns := r.model.turns()
	if len(turns) < n {
		r.t.Fatalf("the model was sent %d turns, want at least %d", len(turns), n)
	}
	return html.UnescapeString(turns[n-1].Latest)
}

// wantSent checks that turn n brought the model each of the texts.
func (r *rig) wantSent(n int, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.latest(n), text) {
			r.t.Errorf("turn %d lacks %q", n, text)
		}
	}
}

func (r *rig) wantNotSent(n int, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.latest(n), text) {
			r.t.Errorf("turn %d has %q", n, text)
		}
	}
}

// wantPass checks that turn n is the prompt of a pass, with the texts in it.
func (r *rig) wantPass(n, pass int, texts ...string) {
	r.t.Helper()
	r.wantSent(n, append(texts, "<blocked>")...)
	if !regexp.MustCompile(fmt.Sprintf(`(?i)\bpass %d\b`, pass)).MatchString(r.latest(n)) {
		r.t.Errorf("turn %d is not the prompt of pass %d", n, pass)
	}
}

// wantIn checks text that a user saw. Line breaks and indentation do not matter.
func (r *rig) wantIn(output string, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !shows(output, text) {
			r.t.Errorf("the user was not shown %q:\n%s", text, output)
		}
	}
}

func shows(output, text string) bool {
	return strings.Contains(strings.Join(strings.Fields(output), " "), text)
}

// logTurns explains a failure.
func (r *rig) logTurns() {
	turns := r.model.turns()
	for i := max(len(turns)-6, 0); i < len(turns); i++ {
		text := turns[i].Latest
		r.t.Logf("turn %d ended with:\n%s", i+1, text[max(len(text)-1500, 0):])
	}
}
