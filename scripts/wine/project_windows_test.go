//go:build wine

package wine

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	done     = "All done.\n<promise>DONE</promise>"
	patience = 40 * time.Second
)

// binary is built by whoever runs these tests: main_linux_test.go, or the workflow on a real Windows.
var binary = os.Getenv("TESTED_BINARY")

// project is a folder as one terminal or host sees it. A copy with another dir or path is another of those.
type project struct {
	*testing.T
	dir, home, path string
	env             []string
}

// newProject has spaces and more than ASCII in its folder and its home, and only tool and Windows on its PATH.
func newProject(t *testing.T) project {
	if binary == "" {
		t.Fatal("set TESTED_BINARY to the full path of ralph-loop.exe")
	}
	t.Parallel()
	top := t.TempDir()
	p := project{T: t, dir: filepath.Join(top, "My Projekt ü"), home: filepath.Join(top, "Ann Lee")}
	p.path = filepath.Join(p.home, "bin") + `;C:\windows\system32`
	p.must(os.Mkdir(p.dir, 0o755))
	p.must(os.MkdirAll(filepath.Join(p.home, "Temp"), 0o755))
	p.program(filepath.Join(p.home, `bin\tool.exe`))
	return p
}

// in is the same user in another folder.
func (p project) in(dir string) project {
	p.dir = dir
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// program puts this test's binary at a path. See TestMain.
func (p project) program(path string) {
	self, err := os.Executable()
	p.must(err)
	p.write(path, p.read(self))
}

func (p project) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.dir, name)
}

func (p project) write(name, content string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.abs(name)), 0o755))
	p.must(os.WriteFile(p.abs(name), []byte(content), 0o755))
}

// read returns "" for a missing file.
func (p project) read(name string) string {
	content, _ := os.ReadFile(p.abs(name))
	return string(content)
}

func (p project) command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.Dir, cmd.WaitDelay = p.dir, time.Second
	cmd.Env = slices.Concat(os.Environ(), p.env, []string{"PATH=" + p.path, "USERPROFILE=" + p.home,
		"LOCALAPPDATA=" + p.home + `\Local`, "APPDATA=" + p.home + `\Roaming`, "TMP=" + p.home + `\Temp`})
	return cmd
}

// result is how a command ended. Its output is both streams.
type result struct {
	exit   int
	output string
}

func (r result) get(path string) string { return gjson.Get(r.output, path).String() }

// launch starts a command, and returns the function that waits for it.
func (p project) launch(cmd *exec.Cmd) (wait func() result) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		return func() result { return result{-1, err.Error()} }
	}
	p.Cleanup(func() { _ = cmd.Process.Kill() })
	return func() result {
		timer := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		if !timer.Stop() {
			return result{-1, "it did not end: " + output.String()}
		}
		return result{cmd.ProcessState.ExitCode(), output.String()}
	}
}

// ralph runs the binary, which must succeed.
func (p project) ralph(arguments ...string) result {
	p.Helper()
	return p.exits(0, p.launch(p.command(binary, arguments...))())
}

func (p project) exits(want int, r result) result {
	p.Helper()
	if r.exit != want {
		p.Fatalf("exit status %d, want %d:\n%s", r.exit, want, r.output)
	}
	return r
}

// event makes cmd the receiver of one of Claude Code's events.
func (p project) event(cmd *exec.Cmd, fields map[string]any) *exec.Cmd {
	fields["session_id"], fields["prompt_id"], fields["cwd"] = "s1", "t1", p.dir
	payload, _ := json.Marshal(fields)
	cmd.Stdin = bytes.NewReader(append(payload, "\r\n"...))
	return cmd
}

// typeLoop is the user typing /ralph-loop and its arguments.
func (p project) typeLoop(arguments string) result {
	p.Helper()
	fields := map[string]any{"hook_event_name": "UserPromptExpansion", "command_name": "ralph-loop", "command_args": arguments}
	return p.exits(0, p.launch(p.event(p.command(binary, "hook"), fields))())
}

func (p project) stop(message string) *exec.Cmd {
	return p.event(p.command(binary, "hook"), map[string]any{"hook_event_name": "Stop", "last_assistant_message": message})
}

// reply is the agent stopping, with its last message.
func (p project) reply(message string) result {
	p.Helper()
	return p.exits(0, p.launch(p.stop(message))())
}

// continues requires an answer to send the agent back with all the texts.
func (p project) continues(answer result, texts ...string) {
	p.Helper()
	if answer.get("decision") != "block" {
		p.Fatalf("the agent was released: %s", answer.output)
	}
	p.has(answer.get("reason"), texts...)
}

func (p project) has(got string, texts ...string) {
	p.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			p.Fatalf("no %q in:\n%s", text, got)
		}
	}
}

// status checks conditions such as iteration=2 against `status --json`.
func (p project) status(conditions ...string) {
	p.Helper()
	status := p.ralph("status", "--json")
	for _, condition := range conditions {
		if path, want, _ := strings.Cut(condition, "="); status.get(path) != want {
			p.Fatalf("want %s in:\n%s", condition, status.output)
		}
	}
}

func (p project) await(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("it never came true that " + what)
		}
	}
}

// pinFile is the path of the only project's pins.
func (p project) pinFile() string {
	p.Helper()
	paths, _ := filepath.Glob(p.home + `\Local\ralph-loop\*.jsonl`)
	if len(paths) != 1 {
		p.Fatalf("want one pin file, got %q", paths)
	}
	return paths[0]
}
