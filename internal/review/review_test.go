//go:build unix

package review

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

func TestACommandReviews(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "the-workers")
	const pass = "echo '" + barePass + "'"
	const marked = `test "$RALPH_LOOP_RUN" -ef . -a -z "$CLAUDE_CODE_SESSION_ID" -a "$RALPH_ITEM" = S1`
	for _, c := range []struct {
		command, cause string
		result         loop.Result
		failure        host.FailureKind
	}{
		{command: pass, result: loop.Passed},
		{command: marked + " && grep -q kettle && " + pass, result: loop.Passed},
		{command: "cat; echo '" + ownFail + "'", result: loop.Failed},
		{command: "cat", cause: "no verdict"},
		{command: "grep findings..... | grep -v '<' | cut -c2-", cause: "no verdict"},
		{command: pass + " >&2", cause: "said nothing"},
		{command: pass + "; exit 3", cause: "exit status 3", failure: host.Crash},
		{command: "exit 75", cause: "an outage", failure: host.Outage},
		{command: "./missing", cause: "failure to start", failure: host.NoStart},
	} {
		m := Material{Task: "Mend the kettle", Item: &loop.Item{ID: "S1"}, Diff: "+" + barePass}
		got, failure := Run(t.Context(), loop.Reviewer{Command: c.command}, t.TempDir(), m, time.Minute, 0)
		if got.Result != onlyIf(c.cause == "", c.result) || !strings.Contains(got.Cause, c.cause) ||
			(failure == nil) != (c.failure == "") || failure != nil && failure.Kind != c.failure {
			t.Errorf("%s gave %+v and %v", c.command, got, failure)
		}
	}
}

func TestAReviewEndsOnTime(t *testing.T) {
	slow, began := loop.Reviewer{Command: "echo '" + barePass + "'; sleep 60"}, time.Now()
	got, failure := Run(t.Context(), slow, t.TempDir(), Material{}, 100*time.Millisecond, 0)
	if got.Result != loop.Unavailable || failure == nil || failure.Kind != host.Overtime {
		t.Errorf("a timeout gave %+v and %v", got, failure)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if got, failure = Run(ctx, slow, t.TempDir(), Material{}, 0, 0); got.Result != loop.Unavailable || failure != nil {
		t.Errorf("a cancel gave %+v and %v", got, failure)
	}
	if took := time.Since(began); took > 30*time.Second {
		t.Errorf("that took %v", took)
	}
}

// fakeHost puts a script on PATH under a host's name, on a machine with no settings.
func fakeHost(t *testing.T, name, script string) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, name), "#!/bin/sh\n"+script)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GEMINI_CLI_HOME", "")
}

func TestAHostsFailureKeepsItsSpend(t *testing.T) {
	t.Setenv("CLAUDE_CODE_SESSION_ID", "the-workers")
	for status, want := range map[string]string{"429": "a rate limit", "401": "CLAUDE_CODE_OAUTH_TOKEN"} {
		fakeHost(t, "claude", `echo '{"type":"result","is_error":true,"api_error_status":`+status+
			`,"result":"No","usage":{"input_tokens":7}}'`)
		got, failure := Run(t.Context(), loop.Reviewer{Host: "claude"}, t.TempDir(), Material{}, time.Minute, 0)
		if failure == nil || failure.Temporary() != (status == "429") || got.Used.Tokens != 7 ||
			got.Result != loop.Unavailable || !strings.Contains(got.Cause, want) {
			t.Errorf("got %+v and %v", got, failure)
		}
	}
}

func TestAHostThatCannotBeConfinedIsNotStarted(t *testing.T) {
	root, reviewer := t.TempDir(), loop.Reviewer{Host: "gemini"}
	fakeHost(t, "gemini", "touch "+root+"/started")
	system := filepath.Join(t.TempDir(), "settings.json")
	t.Setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", system)
	for settings, want := range map[string]string{
		`{"adminPolicyPaths":["/x"]}`: "administrator's policy", `{"hooksConfig":{"enabled":true}}`: "forced on",
	} {
		write(t, system, settings)
		if err := Installed(reviewer, root, host.Route{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s, Installed gave %v", settings, err)
		}
		got, failure := Run(t.Context(), reviewer, root, Material{}, time.Minute, 0)
		if failure == nil || !strings.Contains(got.Cause, want) || len(host.FilesIn(root)) > 0 {
			t.Errorf("with %s, got %+v and %v", settings, got, failure)
		}
	}
}

func TestInstalled(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "judge.sh"), "#!/bin/sh\n")
	fakeHost(t, "codex", "")
	for reviewer, found := range map[loop.Reviewer]bool{
		{Host: "codex"}: true, {Host: "sh"}: false, {}: false,
		{Command: "./judge.sh -q"}: true, {Command: "./jugde.sh"}: false, {Command: "judge.sh"}: false,
		{Command: "sh -c x"}: true, {Command: "no-such-judge --strict | cat"}: false,
		{Command: "cd sub && ./x"}: true, {Command: "PATH=bin x"}: true, {Command: `"$JUDGE"`}: true,
		{Command: "~/judge"}: true, {Command: "no-such-judge || cat"}: true, {Command: "f () { cat; }; f"}: true,
	} {
		if err := Installed(reviewer, root, host.Route{}); (err == nil) != found {
			t.Errorf("%+v gave %v", reviewer, err)
		}
	}
}
