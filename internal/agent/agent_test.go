package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
)

func runOnce(t *testing.T, program Program, pass host.Request) host.Result {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in agents are sh scripts")
	}
	pass.Dir = t.TempDir()
	a, err := Open(program, "/project", nil)
	if err != nil {
		t.Fatal(err)
	}
	result := a.Run(t.Context(), pass)
	if err := a.Close(); err != nil {
		t.Error(err)
	}
	return result
}

func TestAgentCommand(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "the caller's")
	for _, c := range []struct {
		command, message string
		pass             host.Request
		kind             host.FailureKind
	}{
		{command: `cat; printf " $RALPH_ITEM $RALPH_LOOP_RUN$CLAUDE_CODE_SESSION_ID"`, pass: host.Request{Prompt: "task", Item: "US-1"}, message: "task US-1 /project"},
		{command: "printf unread", pass: host.Request{Prompt: strings.Repeat("x", 1<<20)}, message: "unread"},
		{command: "echo '<promise>DONE</promise>'; exit 3", kind: host.Crash},
		{command: "exit 75", kind: host.Outage},
		{command: "no-such-agent", kind: host.NoStart},
		{command: "sleep 60", pass: host.Request{IdleTimeout: time.Millisecond}, kind: host.Idle},
		{command: "while echo busy; do sleep 0.01; done", pass: host.Request{Timeout: 100 * time.Millisecond, IdleTimeout: time.Minute}, kind: host.Overtime},
	} {
		got, kind := runOnce(t, Program{Command: c.command}, c.pass), host.FailureKind("")
		if got.Failure != nil {
			kind = got.Failure.Kind
		}
		if got.Message != c.message || kind != c.kind {
			t.Errorf("%s: got %q and %v", c.command, got.Message, got.Failure)
		}
	}
}

func TestAnACPAgentHasAFixedTimeOnlyToOpenItsSession(t *testing.T) {
	for _, began := range []bool{false, true} {
		r := running{answerDue: setupTime}
		r.Began = began
		if early := r.advance(setupTime - time.Second); early != nil {
			t.Errorf("it is ended early, with %v", early)
		}
		if late := r.advance(time.Second); (late == nil) != began {
			t.Errorf("with a session %v, the failure is %v", began, late)
		}
	}
}

func TestAHostThatWaitsIsNotIdle(t *testing.T) {
	folder := t.TempDir()
	script := "#!/bin/sh\necho 'Attempt 1 failed with status 429. Retrying with backoff...' >&2; sleep 60\n"
	if err := os.WriteFile(filepath.Join(folder, "gemini"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	got := runOnce(t, Program{Host: "gemini"}, host.Request{IdleTimeout: time.Second, MaxWait: 1200 * time.Millisecond})
	if got.Failure == nil || got.Failure.Kind != host.RateLimit {
		t.Errorf("got %v", got.Failure)
	}
}
