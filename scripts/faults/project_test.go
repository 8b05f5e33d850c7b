//go:build faults && linux

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// hangGuard is far longer than anything should take, even on a busy machine.
	hangGuard = 3 * time.Minute
	owner     = "owner"
	statePath = ".loophaus/state.json"
	promise   = "<promise>DONE</promise>"
	sixFields = `{"active": true, "prompt": "Descale the kettle", "completionPromise": "DONE",
 "maxIterations": 100000, "currentIteration": 0, "sessionId": ""}`
)

// project is a scratch folder with a scratch HOME. Nothing of the environment but PATH is inherited.
type project struct {
	t               *testing.T
	dir, home, path string
	transcript      string
	user            *syscall.Credential
}

func newProject(t *testing.T) *project {
	return &project{t: t, dir: t.TempDir(), home: t.TempDir(), path: os.Getenv("PATH")}
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), hangGuard)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = p.dir, time.Second
	cmd.Env = []string{"PATH=" + p.path, "GIT_CONFIG_NOSYSTEM=1"}
	if p.home != "" {
		cmd.Env = append(cmd.Env, "HOME="+p.home)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: p.user}
	return cmd
}

// result is how a command ended. A signal gives the exit status -1.
type result struct {
	exit           int
	stdout, stderr string
}

func (r result) String() string {
	return fmt.Sprintf("exit %d, stdout %.600q, stderr %.600q", r.exit, r.stdout, r.stderr)
}

// launch starts a command, and returns the function that waits for it.
func launch(cmd *exec.Cmd) func() result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return func() result { return result{exit: 127, stderr: err.Error()} }
	}
	return func() result {
		_ = cmd.Wait()
		return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func (p *project) try(args ...string) result { return launch(p.command(binary, args...))() }

func (p *project) succeeded(r result) string {
	p.t.Helper()
	if r.exit != 0 {
		p.t.Fatalf("want success, got %v", r)
	}
	return r.stdout
}

func (p *project) run(args ...string) string {
	p.t.Helper()
	return p.succeeded(p.try(args...))
}

func (p *project) refused(r result, cause string) {
	p.t.Helper()
	if r.exit != 1 || !strings.Contains(r.stderr, cause) {
		p.t.Fatalf("want a refusal that says %q, got %v", cause, r)
	}
}

// start begins a loop for owner that no limit or plateau will end.
func (p *project) start(flags ...string) {
	p.t.Helper()
	p.run(startArgs(owner, flags...)...)
}

func startArgs(session string, flags ...string) []string {
	return append([]string{"start", "Descale the kettle", "--session", session, "--max-iterations=100000", "--max-no-improvement=0"}, flags...)
}

func (p *project) git(args ...string) string {
	p.t.Helper()
	return p.succeeded(p.tryGit(args...))
}

func (p *project) tryGit(args ...string) result {
	return launch(p.command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...))()
}

func (p *project) commit(name, text string) {
	p.t.Helper()
	if _, err := os.Stat(p.at(".git")); err != nil {
		p.git("init", "-q", "-b", "main")
	}
	p.write(name, text)
	p.git("add", "-A")
	p.git("commit", "-q", "-m", "Change "+name)
}

func (p *project) at(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.dir, name)
}

func (p *project) write(name, text string) {
	p.t.Helper()
	must(p.t, os.MkdirAll(filepath.Dir(p.at(name)), 0o755))
	must(p.t, os.WriteFile(p.at(name), []byte(text), 0o644))
}

func (p *project) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.at(name))
	must(p.t, err)
	return string(text)
}

// filesIn returns the regular files under a folder, by relative path, without git's and the loop's own.
func filesIn(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git" || name == ".loophaus":
			return fs.SkipDir
		case entry.Type().IsRegular():
			text, err := os.ReadFile(filepath.Join(root, name))
			files[name] = string(text)
			return err
		}
		return nil
	}))
	return files
}

// event is a Stop in Claude Code. An empty message leaves it to the transcript.
func (p *project) event(session, message string) string {
	fields := map[string]string{"hook_event_name": "Stop", "session_id": session, "cwd": p.dir, "transcript_path": p.transcript}
	if message != "" {
		fields["last_assistant_message"] = message
	}
	text, _ := json.Marshal(fields)
	return string(text)
}

func (p *project) hook(session, message string) *exec.Cmd {
	cmd := p.command(binary, "hook")
	cmd.Stdin = strings.NewReader(p.event(session, message))
	return cmd
}

// answer is the hook's reply to a stop.
type answer struct{ Decision, Reason, SystemMessage string }

func (a answer) continues() bool { return a.Decision == "block" }

func (p *project) answer(r result) (a answer) {
	p.t.Helper()
	if out := p.succeeded(r); out != "" {
		must(p.t, json.Unmarshal([]byte(out), &a))
	}
	if strings.Contains(a.SystemMessage, "internal error") {
		p.t.Fatal(a.SystemMessage)
	}
	return a
}

func (p *project) stop(message string) answer {
	p.t.Helper()
	return p.answer(launch(p.hook(owner, message))())
}

// continuesTo ends a pass, and wants the agent sent on to the one given.
func (p *project) continuesTo(pass int) answer {
	p.t.Helper()
	a := p.stop("Still at work.")
	if !a.continues() || !strings.Contains(a.Reason, fmt.Sprintf("Pass %d of", pass)) {
		p.t.Fatalf("want pass %d, got %+v", pass, a)
	}
	return a
}

func (p *project) released(a answer, cause string) {
	p.t.Helper()
	if a.continues() || !strings.Contains(a.SystemMessage, cause) {
		p.t.Fatalf("want a release that says %q, got %.900v", cause, fmt.Sprint(a))
	}
}

// view is part of `status --json`.
type view struct {
	ID, Status, Reason, SessionID, Verdict string
	Iteration                              int
	Used                                   struct{ Seconds, Tokens float64 }
}

func (p *project) view(r result) (v view) {
	p.t.Helper()
	must(p.t, json.Unmarshal([]byte(p.succeeded(r)), &v))
	return v
}

func (p *project) status() view {
	p.t.Helper()
	return p.view(p.try("status", "--json"))
}

// stands wants a status and a count, and a journal that agrees.
func (p *project) stands(status string, passes int) view {
	p.t.Helper()
	v := p.status()
	if v.Status != status || v.Iteration != passes {
		p.t.Fatalf("want %s after %d passes, got %+v", status, passes, v)
	}
	p.journalHas(v.ID, passes)
	return v
}

// journalHas wants exactly one record for each pass, in order.
func (p *project) journalHas(loopID string, passes int) {
	p.t.Helper()
	count := 0
	for line := range strings.Lines(p.run("log", loopID, "--json")) {
		var record struct{ Pass int }
		must(p.t, json.Unmarshal([]byte(line), &record))
		if count++; record.Pass != count {
			p.t.Fatalf("record %d of the journal is for pass %d", count, record.Pass)
		}
	}
	if count != passes {
		p.t.Fatalf("the journal has %d passes, want %d", count, passes)
	}
}

// pinPath is the project's record outside the work tree.
func (p *project) pinPath() string {
	p.t.Helper()
	pins, _ := filepath.Glob(filepath.Join(p.home, ".local/state/ralph-loop/*.jsonl"))
	if len(pins) != 1 {
		p.t.Fatalf("want one pin file, got %q", pins)
	}
	return pins[0]
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hangGuard / 6); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}
