// Package agent runs one headless pass of a host, an ACP agent or any command, and reads what it reports.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Program names the agent: a host with its arguments, a shell command, or one that speaks the Agent Client Protocol.
type Program struct {
	Host    string   `json:"Host"`
	Args    []string `json:"Args"`
	Command string   `json:"Command"`
	ACP     string   `json:"ACP,omitempty"`
	// ACPAllow grants what that agent asks permission for.
	ACPAllow bool `json:"ACPAllow,omitempty"`
	// Sandbox lets a host edit files and run commands, in its own sandbox.
	Sandbox bool `json:"Sandbox,omitempty"`
}

// Line is the shell command that starts the program, and is empty for a host.
func (p Program) Line() string { return p.Command + p.ACP }

// Named is false while no agent has been chosen.
func (p Program) Named() bool { return p.Host+p.Line() != "" }

// Keeper names whoever holds the program's conversations. An ACP agent's outlast a change of its arguments.
func (p Program) Keeper() string {
	if p.ACP != "" {
		return "acp"
	}
	return p.Host
}

// Agent starts passes. Several may run at once.
type Agent struct {
	// Notes say what this agent cannot enforce or do, for the user to read at the start.
	Notes []string

	program Program
	// headless is nil but for a host.
	headless *host.Headless
	guard    host.Guard
}

// Find returns the first host that is on PATH.
func Find() (string, error) {
	for _, name := range hosts.Names() {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", text.Error("none of "+strings.Join(hosts.Names(), ", ")+" is on PATH",
		"Install one, or name any command with --acp or --agent-cmd")
}

// Traits are what is known about the program. A shell command reports no usage.
func (p Program) Traits() host.Traits {
	known, ok := hosts.Named(p.Host)
	switch {
	case p.ACP != "":
		return host.Traits{Title: "the ACP agent", ToolCalls: true,
			Unmetered: "each ACP agent means something else by its usage: the turn's, the last call's or the session's"}
	case !ok:
		return host.Traits{Title: "the agent command"}
	}
	traits := known.Traits()
	traits.Tokens, traits.ToolCalls, traits.Cost = true, true, known.Headless.Cost
	return traits
}

// String is the program as the user would type it.
func (p Program) String() string {
	words := []string{p.Host + p.Line()}
	if spec, _ := hosts.Named(p.Host); p.Sandbox {
		p.Args = spec.Headless.WithoutModes(p.Args)
	}
	for _, arg := range p.Args {
		words = append(words, text.ShellWord(arg))
	}
	return text.Visible(strings.Join(words, " "))
}

// Check says whether the program can be started.
func (p Program) Check() error {
	if p.Line() != "" {
		return nil
	}
	if _, err := exec.LookPath(p.Host); err != nil || !slices.Contains(hosts.Names(), p.Host) {
		return text.Error(p.Host+" is not on PATH", "Install it, or choose another with --host, --acp or --agent-cmd")
	}
	return nil
}

// Open prepares the program for the loop at root. deny holds the patterns of --deny.
// Close the agent after its last pass.
func Open(program Program, root string, deny []string) (*Agent, error) {
	if err := program.Check(); err != nil {
		return nil, err
	}
	a := &Agent{program: program}
	a.guard = host.Guard{Root: root, Given: program.Args, Deny: deny, Sandbox: program.Sandbox}
	if spec, known := hosts.Named(program.Host); known {
		self, err := os.Executable()
		a.headless, a.guard.Self = &spec.Headless, self
		if err := cmp.Or(err, a.headless.Guard(&a.guard)); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot prepare %s: %w", program.Host, err), a.Close())
		}
		a.guard.Env = append(a.guard.Env, host.SelfVariable+"="+self)
	} else if program.ACP != "" {
		a.guard.Notes = acpNotes(deny)
	} else {
		a.guard.Gap = "we cannot see the tool calls of an --agent-cmd"
	}
	if cause := a.hooksOff(root); cause != "" {
		return nil, errors.Join(Unenforced(program, cause), a.Close())
	}
	a.Notes = a.guard.Notes
	if a.guard.Gap != "" && len(deny) > 0 {
		a.Notes = append(a.Notes, "--deny is not enforced: "+a.guard.Gap+".")
	}
	if program.Sandbox && a.headless.Sandbox.Gap != "" {
		a.Notes = append(a.Notes, a.headless.Sandbox.Gap)
	}
	return a, nil
}

// Close removes the files that Open wrote.
func (a *Agent) Close() error { return os.RemoveAll(a.guard.Scratch) }

// Environment is that of a child that works in dir for the loop at root.
func Environment(root, dir, item string) []string {
	env := append(hosts.ChildEnvironment(), "PWD="+dir, loop.ItemVariable+"="+item)
	for _, name := range hosts.RunVariables() {
		env = append(env, name+"="+root)
	}
	return fork.Of(dir).Environ(env)
}
