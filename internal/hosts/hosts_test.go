package hosts_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ralph-loop/hook"
	"ralph-loop/internal/agent"
	"ralph-loop/internal/doctor"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/hosts/hosttest"
	"ralph-loop/plugin"
)

// TestMain makes the test binary, which Install copies, the real hook.
func TestMain(m *testing.M) {
	if len(os.Args) > 3 && os.Args[1] == "hook" {
		hook.Run(hook.Options{Host: os.Args[3]}, os.Stdin, os.Stdout, os.Stderr)
		return
	}
	os.Exit(m.Run())
}

func TestEveryHost(t *testing.T) {
	for _, spec := range hosts.All() {
		for name, test := range map[string]func(t *testing.T, spec host.Spec, project string){
			"its row is complete":             rowIsComplete,
			"its shell is refused allow":      shellIsRefusedAllow,
			"children inherit no session":     childrenInheritNoSession,
			"its stop continues a loop":       stopContinuesALoop,
			"install, doctor, then uninstall": installRoundTrips,
		} {
			t.Run(spec.Traits().Name+"/"+name, func(t *testing.T) { test(t, spec, newMachine(t)) })
		}
	}
}

func TestEveryFolderHasARow(t *testing.T) {
	entries, err := os.ReadDir("../host")
	must(t, err)
	for _, entry := range entries {
		if _, listed := hosts.Named(entry.Name()); entry.IsDir() && !listed {
			t.Errorf("%s is not in the table", entry.Name())
		}
	}
}

func rowIsComplete(t *testing.T, spec host.Spec, _ string) {
	optional := []string{
		"Wrote", "Borrows", "Marketplace", "BlockCap", "CapVariable", "Session", "Project", "Others", "KeptPrefix",
		"Tokens", "Cost", "ToolCalls", "Holds", "Stamps", "Unmetered", "EditArgs", "CommandArgs", "PathArgs", "Needed", "Lack",
		"Sandboxed", "Sandbox", "Modes", "Goal", "PassLabel", "Withheld", "Provider", "HooksOff",
	}
	for _, part := range []any{spec, spec.Traits(), spec.Variables, spec.Versions, spec.Headless} {
		for field, value := range reflect.ValueOf(part).Fields() {
			if value.IsZero() && !slices.Contains(optional, field.Name) {
				t.Errorf("%T has no %s", part, field.Name)
			}
		}
	}
	if named, _ := hosts.Named(spec.Traits().Name); named.Traits() != spec.Traits() {
		t.Errorf("its name leads to %s", named.Traits().Title)
	}
}

func shellIsRefusedAllow(t *testing.T, spec host.Spec, project string) {
	allow := func() error {
		_, err := engine.Allow(engine.FromShell(project), func([]string) error { return nil })
		return err
	}
	must(t, allow())
	shell := enterShell(t, spec)
	if err := allow(); err == nil || !strings.Contains(err.Error(), "refused in an agent's shell") {
		t.Errorf("allow gave %v", err)
	}
	owner := engine.FromShell(project).Owner
	if owner.Host != spec.Traits().Name || (owner.Session == "the-session") != strings.Contains(shell, "=the-session") {
		t.Errorf("the shell is taken for %+v", owner)
	}
}

func childrenInheritNoSession(t *testing.T, spec host.Spec, project string) {
	shell := strings.Fields(enterShell(t, spec))
	child := agent.Environment(project, project, "")
	for _, entry := range child {
		if slices.Contains(shell, entry) {
			t.Errorf("a child inherits %s", entry)
		}
	}
	for _, entry := range []string{"HOME=" + os.Getenv("HOME"), spec.Variables.KeptPrefix + "RALPH_LOOP_RUN=" + project} {
		if !slices.Contains(child, entry) {
			t.Errorf("a child lacks %s", entry)
		}
	}
}

func stopContinuesALoop(t *testing.T, spec host.Spec, project string) {
	must(t, os.Mkdir(filepath.Join(project, ".loophaus"), 0o700))
	must(t, os.WriteFile(filepath.Join(project, ".loophaus", "state.json"),
		[]byte(`{"active": true, "prompt": "Mend the kettle", "maxIterations": 3, "sessionId": "s"}`), 0o600))
	payload, errSession := sjson.Set(spec.SampleStop, "session_id", "s")
	payload, errFolder := sjson.Set(payload, "cwd", project)
	must(t, errors.Join(errSession, errFolder))

	// A host whose payloads look like the first one's is always registered with --host.
	options, want := hook.Options{}, spec
	if spec.Wrote == nil {
		options.Host, want = spec.Traits().Name, hosts.All()[0]
	}
	if got := hosts.Detect([]byte(payload)); got.Traits() != want.Traits() {
		t.Errorf("its stop is taken for %s's", got.Traits().Title)
	}
	var out bytes.Buffer
	hook.Run(options, strings.NewReader(payload), &out, &out)
	answer := gjson.Get(out.String(), "..#(decision)") // A notice may come first.
	if answer.Get("decision").Str != "block" || !strings.Contains(answer.Get("reason").Str, "Mend the kettle") {
		t.Errorf("the hook answered %s", &out)
	}
}

func installRoundTrips(t *testing.T, spec host.Spec, project string) {
	if runtime.GOOS == "windows" {
		t.Skip("the empty environment has no PowerShell")
	}
	for _, options := range []plugin.Options{{Host: spec.Traits().Name}, {Host: spec.Traits().Name, Project: project}} {
		wantDoctor := func(finding string) {
			t.Helper()
			var out strings.Builder
			doctor.Run(options, project, &out)
			if !strings.Contains(out.String(), finding) {
				t.Errorf("the doctor does not say %q:\n%s", finding, &out)
			}
		}
		must(t, plugin.Install(options, io.Discard))
		wantDoctor(" continued a test loop")
		must(t, plugin.Uninstall(options, io.Discard))
		wantDoctor("not installed")
		for _, dir := range []string{os.Getenv("HOME"), project} {
			if left := host.FilesIn(dir); len(left) > 0 {
				t.Errorf("uninstall left %q", left)
			}
		}
	}
}

func TestANestedHostThatNamesItsSessionComesFirst(t *testing.T) {
	newMachine(t)
	t.Setenv("OPENCODE", "1")
	t.Setenv("CODEX_THREAD_ID", "inner")
	if name, session, _ := hosts.InShell(); name != "codex" || session != "inner" {
		t.Errorf("got %s and %q", name, session)
	}
	t.Setenv("RALPH_LOOP_HOST", "opencode")
	t.Setenv("RALPH_LOOP_SESSION", "ours")
	if name, session, _ := hosts.InShell(); name != "opencode" || session != "ours" {
		t.Errorf("with our plugin's variables, got %s and %q", name, session)
	}
}

// newMachine is a user's terminal, with an empty home and an empty project.
func newMachine(t *testing.T) (project string) {
	home, project := t.TempDir(), t.TempDir()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.Contains([]string{"", "PATH", "TMPDIR", "TMP", "TEMP", "SYSTEMROOT"}, strings.ToUpper(name)) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PATH", hosttest.StandIns(t, hosts.Names()...)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return project
}

// enterShell sets what the host sets in its agent's shell. The list is kept apart from the row, so that
// a name which is missing or wrong there fails a test.
func enterShell(t *testing.T, spec host.Spec) string {
	list, err := os.ReadFile(filepath.Join("..", "host", spec.Traits().Name, "testdata", "shell.env"))
	must(t, err)
	for entry := range strings.FieldsSeq(string(list)) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return string(list)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
