// Package hosttest holds what the tests of each host's hook adapter share. Only tests import it.
package hosttest

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// Sample returns JSON as it is, or the file of that name in testdata.
func Sample(tb testing.TB, nameOrJSON string) []byte {
	tb.Helper()
	if strings.HasPrefix(nameOrJSON, "{") {
		return []byte(nameOrJSON)
	}
	payload, err := os.ReadFile(filepath.Join("testdata", nameOrJSON+".json"))
	if err != nil {
		tb.Fatal(err)
	}
	return payload
}

// Prompt is the payload of something typed.
func Prompt(event, prompt string) string {
	return host.ToJSON(map[string]string{"hook_event_name": event, "prompt": prompt}, "")
}

// CheckParse compares what each sample means, leaving aside where it came from.
func CheckParse(t *testing.T, adapter host.Host, cases map[string]host.Event) {
	t.Helper()
	for payload, want := range cases {
		got := adapter.Parse(Sample(t, payload))
		got.Name, got.Session, got.Cwd, got.Project, got.Transcript, got.Payload = "", "", "", "", "", nil
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", payload, got, want)
		}
	}
}

// Gauge calls a host's Meter again and again, as a loop does.
type Gauge struct {
	T      *testing.T
	Host   host.Host
	From   time.Time
	Cursor string
}

// Want checks what was used since the call before.
func (g *Gauge) Want(why string, event host.Event, want loop.Usage) {
	g.T.Helper()
	got, cursor, err := g.Host.Meter(event, g.Cursor, g.From)
	g.Cursor = cursor
	if err != nil || got != want {
		g.T.Errorf("%s: got %+v, %v; want %+v", why, got, err, want)
	}
}

// Append adds lines to a transcript, which it makes if need be.
func Append(tb testing.TB, path string, lines ...string) {
	tb.Helper()
	errFolder := os.MkdirAll(filepath.Dir(path), 0o700)
	file, errOpen := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_, errWrite := file.WriteString(strings.Join(append(lines, ""), "\n"))
	if err := errors.Join(errFolder, errOpen, errWrite, file.Close()); err != nil {
		tb.Fatal(err)
	}
}

// Stamp writes a time as transcripts do.
func Stamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// StandIns returns a folder of programs that have those names and only print a late version. First on PATH, they keep
// a test from starting this machine's real hosts.
func StandIns(tb testing.TB, names ...string) (folder string) {
	tb.Helper()
	folder = tb.TempDir()
	suffix, script := "", "#!/bin/sh\necho 999.0.0\n"
	if runtime.GOOS == "windows" {
		suffix, script = ".cmd", "@echo 999.0.0\r\n"
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(folder, name+suffix), []byte(script), 0o755); err != nil {
			tb.Fatal(err)
		}
	}
	return folder
}
