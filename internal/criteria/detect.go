package criteria

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"

	"ralph-loop/internal/proc"
)

// detectable lists what may follow "Detect:".
const detectable = "test, build, lint, " + probeComments + ", " + probeCI + ", " + probeApproval

// detection is what was found for one kind of check.
type detection struct {
	commands    []string
	pendingExit int
	// covered are the parts of the project that the commands check.
	covered []part
	// problems say why a command that the project has is not used.
	problems []string
}

// found is a command that checks one language's code in some folders. An empty command checks nothing.
func found(command, language string, folders ...string) detection {
	if command == "" {
		return detection{}
	}
	d := detection{commands: []string{command}}
	for _, folder := range folders {
		d.covered = append(d.covered, part{folder, language})
	}
	return d
}

func (d *detection) add(more detection) {
	d.commands = append(d.commands, more.commands...)
	d.covered = append(d.covered, more.covered...)
	d.problems = append(d.problems, more.problems...)
}

func (d *detection) command() string { return strings.Join(d.commands, " && ") }

// whyNone says why there is no command.
func (d *detection) whyNone(kind string) string {
	return cmp.Or(strings.Join(d.problems, "; "), "no "+kind+" command was detected")
}

func isProbe(kind string) bool { return strings.HasPrefix(kind, "review-") }

func (p *project) detect(kind string) detection {
	if isProbe(kind) {
		return detectProbe(kind)
	}
	var all detection
	for _, detect := range []func(string) detection{p.golang, p.node, p.python, p.rust, p.jvm} {
		all.add(detect(kind))
	}
	return p.withMake(kind, all)
}

func detectProbe(kind string) detection {
	if !installed("gh") {
		return detection{problems: []string{"gh is not installed"}}
	}
	binary := `"$RALPH_LOOP_BIN"`
	if shellIsCmd() {
		binary = `"%RALPH_LOOP_BIN%"`
	}
	d := detection{commands: []string{binary + " probe " + kind}}
	if kind == probeCI {
		d.pendingExit = exitPending
	}
	return d
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// shellIsCmd reports whether commands will run in cmd.exe rather than sh.
func shellIsCmd() bool { return proc.PickShell() == proc.Cmd }

// asInCI sets the variable by which tools know that nobody is at the keyboard.
func asInCI(command string) string {
	if shellIsCmd() {
		return "set CI=true&& " + command
	}
	return "CI=true " + command
}

func commandOfKind(kind, test, build, lint string) string {
	return map[string]string{"test": test, "build": build, "lint": lint}[kind]
}

func isOneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }
