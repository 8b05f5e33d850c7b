//go:build unix

package check

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestRun(t *testing.T) {
	const score = loop.RoleScore
	for _, c := range []struct {
		role    loop.Role
		command string
		result  loop.Result
		exit    int
		// text is part of the cause, the number or the output, whichever comes first.
		text string
	}{
		{"", "cat; echo $ITEM; ls -d .", loop.Passed, 0, "US-1\n."},
		{"", "echo out; echo err >&2; exit 2", loop.Failed, 2, "out\nerr"},
		{"", "kill -9 $$", loop.Failed, 137, ""},
		{"", "no-such-program", loop.Unavailable, 127, "not found"},
		{"", "/dev/null", loop.Unavailable, 126, "not executable"},
		{"", "exit 75", loop.Unavailable, 75, "temporary"},
		{score, "echo 0.700; echo took 3 >&2", loop.Passed, 0, "0.700"},
		{score, "echo words; echo 3 >&2", loop.Passed, 0, "3"},
		{score, "echo 42; yes words | head -n 100000", loop.Passed, 0, "42"},
		{score, "echo none", loop.Unavailable, 0, "no number"},
		{score, "echo error in line 1 >&2; exit 1", loop.Unavailable, 1, "exit 1"},
		{score, "echo 0; exit 1", loop.Passed, 1, ""},
		{score, "echo counting; echo ' 7 '; echo; echo 'make: Error 1' >&2; exit 2", loop.Passed, 2, "7"},
		{score, "echo 7; echo crashed; exit 1", loop.Unavailable, 1, "exit 1"},
		{score, "echo 7; yes words | head -n 100000; exit 1", loop.Unavailable, 1, "exit 1"},
		{score, "echo pytest --cov-fail-under=90; exit 2", loop.Unavailable, 2, "exit 2"},
		{score, "echo 0.060s; exit 1", loop.Unavailable, 1, "exit 1"},
		{score, "echo 0; kill -9 $$", loop.Unavailable, 137, "killed"},
		{score, "echo 0; sh -c 'kill -SEGV $$'; exit $?", loop.Unavailable, 139, "killed"},
	} {
		got := Runner{Root: t.TempDir(), Env: []string{"ITEM=US-1"}}.Run(t.Context(), loop.Check{Role: c.role, Command: c.command, Cause: "stale"}, "")
		text := got.Cause + got.Number
		if text == "" {
			text = got.Output
		}
		if got.Result != c.result || got.Exit != c.exit || !strings.Contains(text, c.text) {
			t.Errorf("%s: got %+v", c.command, got)
		}
	}
}

func TestUnavailableWhenStopped(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for cause, got := range map[string]loop.Check{
		"timed out":       Runner{Timeout: 50 * time.Millisecond}.Run(t.Context(), loop.Check{Command: "trap 'exit 0' TERM; sleep 60"}, ""),
		"cancelled":       Runner{}.Run(cancelled, loop.Check{Command: "true"}, ""),
		"could not start": Runner{Root: filepath.Join(t.TempDir(), "moved")}.Run(t.Context(), loop.Check{Command: "true"}, ""),
		"still pending":   Runner{Timeout: 900 * time.Millisecond}.Run(t.Context(), loop.Check{Command: "exit 8", PendingExit: 8}, ""),
	} {
		if got.Result != loop.Unavailable || !strings.Contains(got.Cause, cause) {
			t.Errorf("%s: got %+v", cause, got)
		}
	}
}

func TestSyntaxError(t *testing.T) {
	t.Chdir(t.TempDir())
	for command, refused := range map[string]bool{
		"touch ran\necho 'a": true, "make &&": true, "if make; then echo": true, "pytest <file>": true,
		"touch ran; make &>log": false, "touch ran; echo \xff": false, "bash -c 'diff <(a) b'": false, "": false,
	} {
		if err := SyntaxError("", command); (err != nil) != refused {
			t.Errorf("%s: got %v", command, err)
		}
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("a command ran")
	}
}

func TestPendingIsPolled(t *testing.T) {
	t.Parallel()
	c := loop.Check{Command: "test -e asked && echo green && exit; touch asked; echo waiting; exit 8", PendingExit: 8}
	if got := (Runner{Root: t.TempDir()}).Run(t.Context(), c, ""); got.Result != loop.Passed || got.Output != "green" {
		t.Errorf("got %+v", got)
	}
}

func TestLog(t *testing.T) {
	name := filepath.Join(t.TempDir(), "log")
	c := loop.Check{Command: "yes | head -n 50000"}
	got := Runner{CreateLog: os.Create}.Run(t.Context(), c, name)
	if text, _ := os.ReadFile(got.Log); len(text) != 100_000 {
		t.Errorf("the log %q has %d bytes", got.Log, len(text))
	}
	// One cannot be created, and the other cannot be written.
	for _, got := range []loop.Check{Runner{CreateLog: os.Create}.Run(t.Context(), c, name+"/x"), Runner{CreateLog: os.Open}.Run(t.Context(), c, name)} {
		if got.Result != loop.Passed {
			t.Errorf("got %+v", got)
		}
	}
}

func BenchmarkGigabyte(b *testing.B) {
	for name, source := range map[string]string{"short lines": "yes", "test lines": "yes 'ok 12 - parses a file (3 ms)'", "one line": "cat /dev/zero"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(1e9)
			b.ReportAllocs()
			for b.Loop() {
				Runner{}.Run(b.Context(), loop.Check{Command: source + " | head -c 1000000000"}, "")
			}
		})
	}
}
