// Package agent runs one headless pass of a host, or of any command, and reads what it reports.
package agent

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/hook/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Program names the agent: a host with its arguments, or a shell command.
type Program struct {
	Host    string   `json:"Host"`
	Args    []string `json:"Args"`
	Command string   `json:"Command"`
}

// Agent starts passes. Several may run at once.
type Agent struct {
	// Notes say what this agent cannot enforce or do, for the user to read at the start.
	Notes []string

	program Program
	dialect dialect
	root    string
	// guard is what each start is given so that denied shell calls are refused.
	guard guard
	// scratch holds the guard's files.
	scratch string
}

// dialect is how one host is started and understood.
type dialect interface {
	// guard registers our pre-tool check for this run alone. It touches no setting of the user's.
	guard(a *Agent, deny []string) (guard, error)
	// arguments puts ours and the user's together.
	arguments(pass Pass, given []string) []string
	// prompt is the pass's prompt as the host must be given it.
	prompt(pass Pass) string
	reader(*tally) reader
}

// reader follows one pass's structured output.
type reader interface {
	event(gjson.Result)
	// diagnostic gets each line of standard error.
	diagnostic(line string)
	exited(status int)
}

type guard struct {
	args, env []string
	// gap says why --deny is not enforced.
	gap string
}

func dialectOf(name string) dialect {
	switch name {
	case "claude":
		return claude{}
	case "opencode":
		return opencode{}
	case "codex":
		return codex{}
	case "gemini":
		return gemini{}
	}
	return nil
}

// Find returns the first host that is on PATH.
func Find() (string, error) {
	for _, name := range host.Names() {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("none of %s is on PATH. Install one, or name any command with --agent-cmd", strings.Join(host.Names(), ", "))
}

// Traits are what is known about the program. A shell command reports no usage.
func (p Program) Traits() host.Traits {
	known, ok := host.Named(p.Host)
	if !ok {
		return host.Traits{Title: "the agent command"}
	}
	traits := known.Traits()
	traits.Tokens, traits.ToolCalls, traits.Cost = true, true, p.Host == "claude" || p.Host == "opencode"
	return traits
}

// String is the program as the user would type it.
func (p Program) String() string {
	words := []string{p.Host + p.Command}
	for _, arg := range p.Args {
		words = append(words, text.ShellWord(arg))
	}
	return text.Visible(strings.Join(words, " "))
}

// Check says whether the program can be started.
func (p Program) Check() error {
	if p.Command != "" {
		return nil
	}
	if _, err := exec.LookPath(p.Host); err != nil || dialectOf(p.Host) == nil {
		return fmt.Errorf("%s is not on PATH. Install it, or choose another with --host or --agent-cmd", p.Host)
	}
	return nil
}

// Open prepares the program for the loop at root. deny holds the patterns of --deny.
// Close the agent after its last pass.
func Open(program Program, root string, deny []string) (*Agent, error) {
	a := &Agent{program: program, dialect: dialectOf(program.Host), root: root}
	if err := program.Check(); err != nil {
		return nil, err
	}
	if a.dialect == nil {
		a.guard.gap = "we cannot see the tool calls of an --agent-cmd"
	} else {
		var err error
		if a.guard, err = a.dialect.guard(a, deny); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot prepare %s: %w", program.Host, err), a.Close())
		}
	}
	if a.guard.gap != "" && len(deny) > 0 {
		a.Notes = append(a.Notes, "--deny is not enforced: "+a.guard.gap+".")
	}
	return a, nil
}

// Close removes the files that Open wrote.
func (a *Agent) Close() error {
	if a.scratch == "" {
		return nil
	}
	return os.RemoveAll(a.scratch)
}

// write puts a file in the scratch folder and returns its path.
func (a *Agent) write(name string, content []byte) (path string, err error) {
	if a.scratch == "" {
		if a.scratch, err = os.MkdirTemp("", "ralph-loop-run-"); err != nil {
			return "", err
		}
	}
	path = filepath.Join(a.scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

// given returns the first of these flags that the user passed to the host, or "".
func (a *Agent) given(flags ...string) string {
	for _, arg := range a.program.Args {
		if name, _, _ := strings.Cut(arg, "="); slices.Contains(flags, name) {
			return name
		}
	}
	return ""
}

// Environment is ours for a child that works in dir for the loop at root, without the variables by
// which a host that called us names its own session.
func Environment(root, dir, item string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
			"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_SSE_PORT", "AI_AGENT",
			"CODEX_THREAD_ID", "CODEX_SESSION_ID", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID",
			"GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "RALPH_LOOP_HOST", "RALPH_LOOP_SESSION":
			return true
		}
		return strings.HasPrefix(name, "CLAUDE_CODE_CHILD_") || strings.HasPrefix(name, "CLAUDE_CODE_MESSAGING_")
	})
	return append(env, "PWD="+dir, "RALPH_LOOP_RUN="+root, "GEMINI_CLI_RALPH_LOOP_RUN="+root, loop.ItemVariable+"="+item)
}

// selfVariable names our binary to the hooks that we register, which spares quoting its path.
func selfVariable() (string, error) {
	self, err := os.Executable()
	return "RALPH_LOOP_BIN=" + self, err
}
