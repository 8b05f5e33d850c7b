//go:build realhost

package realhost

import (
	"bytes"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. Only a failing test uses it up, so it is sized for a loaded machine.
const patience = 2 * time.Minute

// rig is one test's world: a scratch HOME with every host pointed at a scripted model of its own, and
// an empty git repository to work in. Nothing is installed until the test calls install.
type rig struct {
	t             *testing.T
	home, project string
	env           []string
	model         *model
	terminals     int
	// host is the one that inHost installed.
	host string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	return newRigIn(t, "")
}

func newRigIn(t *testing.T, folder string) *rig {
	t.Helper()
	// A short path, because tmux and the hosts put sockets under it.
	root, err := os.MkdirTemp(folder, "rig")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, home: filepath.Join(root, "home"), project: filepath.Join(root, "project"), model: &model{}}
	r.model.script(step{Text: "reply {n}"})
	server := httptest.NewServer(r.model)
	r.model.url = server.URL
	t.Cleanup(func() {
		if t.Failed() {
			r.logTurns()
		}
		r.endProcesses()
		server.CloseClientConnections()
		server.Close()
		_ = os.RemoveAll(root)
	})

	temp := filepath.Join(root, "tmp")
	r.must(os.Mkdir(temp, 0o700))
	r.must(os.Mkdir(r.project, 0o700))
	r.env = offlineEnvironment(r.home, temp, server.URL)
	for name, content := range offlineSettings(r.project, server.URL) {
		r.write(filepath.Join(r.home, name), content)
	}
	r.run("git", "init", "-q")
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// install sets a host up as a user would.
func (r *rig) install(host string, flags ...string) string {
	r.t.Helper()
	return r.run("ralph-loop", append([]string{"install", "--host", host}, flags...)...)
}

// path makes a name absolute, from the project.
func (r *rig) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.project, name)
}

// write makes a file and its folders. One that starts with #! is executable.
func (r *rig) write(name, content string) {
	r.t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(content), mode))
}

func (r *rig) read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.path(name))
	r.must(err)
	return string(content)
}

func (r *rig) exists(name string) bool {
	_, err := os.Lstat(r.path(name))
	return err == nil
}

// command prepares a program to run in the project, with the rig's environment and PATH.
func (r *rig) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command("env", append([]string{name}, args...)...)
	cmd.Dir, cmd.Env = r.project, slices.Clone(r.env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	return cmd
}

// run returns all that a program printed, and fails the test unless it exits 0.
func (r *rig) run(name string, args ...string) string {
	r.t.Helper()
	p := r.start(r.command(name, args...))
	if status := p.wait(); status != 0 {
		r.t.Fatalf("%s %q exited %d:\n%s", name, args, status, p.output())
	}
	return p.output()
}

// process is a program running in the background.
type process struct {
	r    *rig
	cmd  *exec.Cmd
	done chan struct{}
	mu   sync.Mutex
	out  bytes.Buffer
}

// start starts a command from r.command. Its output is kept, unless the caller has directed it.
func (r *rig) start(cmd *exec.Cmd) *process {
	r.t.Helper()
	p := &process{r: r, cmd: cmd, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = p
	}
	if cmd.Stderr == nil {
		cmd.Stderr = p
	}
	r.must(cmd.Start())
	go func() {
		_ = cmd.Wait() // wait reports the status
		close(p.done)
	}()
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.String()
}

// wait returns the exit status, or -1 after a signal.
func (p *process) wait() int {
	p.r.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.r.t.Fatalf("%q is still running after %v:\n%s", p.cmd.Args[1:], patience, p.output())
	}
	return p.cmd.ProcessState.ExitCode()
}

// processes lists what this rig started and is still running, known by its scratch HOME.
func (r *rig) processes() []int {
	var pids []int
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		environment, _ := os.ReadFile(file)
		if slices.Contains(strings.Split(string(environment), "\x00"), "HOME="+r.home) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (r *rig) endProcesses() {
	for range 50 {
		pids := r.processes()
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// eventually polls until a condition holds, and fails the test if it never does.
func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	if !within(patience, holds) {
		r.t.Fatalf("waited %v for %s", patience, what)
	}
}

// within polls a condition, and reports whether it held in time.
func within(limit time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; !holds(); pause = min(pause+10*time.Millisecond, 150*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
