package engine

import (
	"cmp"
	"os"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
)

// RunVariable is set, to the project's root, for the agents that `ralph-loop run` starts.
const RunVariable = host.RunVariable

// RunRoot is the value of RunVariable, under whichever name a host let it through.
func RunRoot() (root string) {
	for _, name := range hosts.RunVariables() {
		root = cmp.Or(root, os.Getenv(name))
	}
	return root
}

// FromShell is the caller of a shell command in dir.
func FromShell(dir string) Caller {
	if root := RunRoot(); root != "" {
		return Caller{Dir: dir, Project: root, Agent: true}
	}
	caller := Caller{Dir: dir, Project: hosts.Project()}
	caller.Owner.Host, caller.Owner.Session, caller.Agent = hosts.InShell()
	if !caller.Agent {
		caller.path = os.Getenv("PATH")
	}
	if named, ok := hosts.Named(caller.Owner.Host); ok {
		traits := named.Traits()
		caller.Traits = &traits
	}
	caller.from, caller.Owner.Engaged = caller.Owner.Session, caller.Owner.Session != ""
	return caller
}

// followMovedShell lets the user's resume replace an sh that is gone with the one on their PATH.
func followMovedShell(s *loop.State) {
	if proc.ShellIsGone(s.Shell) && proc.PickShell() != proc.Cmd {
		s.Shell = proc.PickShell()
	}
}
