package host

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// Sandbox is a host's own, as --sandbox uses it.
type Sandbox struct {
	// Trial are arguments with which the host runs the command that follows in its sandbox. Without them, the sandbox
	// is bubblewrap on Linux, with the other programs in Needs, and the system's on macOS.
	Trial, Needs string
	// Args let a start edit files and run commands within the bounds, and never without the sandbox.
	Args func(Bounds) ([]string, error)
	// Leaves names the empty files that it puts in the project, to mount something over.
	Leaves string
	// Gap is what this one lacks, if anything.
	Gap string
}

// Bounds are what a start in a sandbox may reach.
type Bounds struct {
	// Dir is where it starts, and Given are the user's arguments.
	Dir   string
	Given []string
	// Repository is the top of Dir's work tree, and Caches are the toolchains'. It may write to those.
	Repository string
	Caches     []string
	// Logs is the folder of the checks' output, which it may read.
	Logs string
}

// Each returns a flag and a value for each value.
func Each(flag string, values ...string) (args []string) {
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}

// WithoutModes returns the user's arguments, less those that choose how much the host may do.
func (h Headless) WithoutModes(given []string) (rest []string) {
	for i := 0; i < len(given); i++ {
		switch name, _, joined := strings.Cut(given[i], "="); {
		case shell.Among(name, h.Modes), joined && shell.Among(name+"=", h.Modes):
		case shell.Among(name+"=", h.Modes):
			i++
		default:
			rest = append(rest, given[i])
		}
	}
	return rest
}

// Adding returns the user's arguments with more, which have no space in them. A mode among those replaces theirs.
func (h Headless) Adding(given []string, more string) []string {
	words := strings.Fields(more)
	if has := strings.ReplaceAll(" "+strings.Join(given, " ")+" ", "=", " "); strings.Contains(has, " "+more+" ") {
		return given
	} else if len(h.WithoutModes(words)) < len(words) {
		given = h.WithoutModes(given)
	}
	return slices.Concat(given, words)
}

// Deny records a tool that the host's permissions refused. grant has the flags that allow it, if CommandArgs do not.
func (r *Report) Deny(tool, grant string) {
	if r.Denied = Including(r.Denied, text.OneLine(tool, 60)); grant != "" {
		r.Grants = Including(r.Grants, grant)
	}
}

// ShellEnded records the output of a command that ran or failed, to tell whether the host's sandbox can start at all.
func (r *Report) ShellEnded(output string) {
	for line := range strings.Lines(output) {
		if !r.shellWorks && (strings.HasPrefix(line, "bwrap: ") || strings.HasPrefix(line, "sandbox-exec: ")) {
			r.SandboxFault = text.OneLine(line, 200)
			return
		}
	}
	r.shellWorks, r.SandboxFault = true, ""
}
