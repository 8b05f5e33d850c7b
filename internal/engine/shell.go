package engine

import (
	"cmp"
	"os"

	"ralph-loop/hook/host"
)

// RunVariable is set, to the project's root, for the agents that `ralph-loop run` starts.
const RunVariable = "RALPH_LOOP_RUN"

// RunRoot is the value of RunVariable. In CI, Gemini CLI gives its hooks only the variables with its own prefix.
func RunRoot() string { return cmp.Or(os.Getenv(RunVariable), os.Getenv("GEMINI_CLI_"+RunVariable)) }

// FromShell is the caller of a shell command in dir.
func FromShell(dir string) Caller {
	caller := Caller{Dir: dir, Project: os.Getenv("CLAUDE_PROJECT_DIR"), Agent: true}
	switch owner := &caller.Owner; {
	case RunRoot() != "":
		caller.Project = RunRoot()
	case os.Getenv("RALPH_LOOP_SESSION") != "":
		owner.Session, owner.Host = os.Getenv("RALPH_LOOP_SESSION"), os.Getenv("RALPH_LOOP_HOST")
	case os.Getenv("CLAUDE_CODE_SESSION_ID") != "":
		owner.Session, owner.Host = os.Getenv("CLAUDE_CODE_SESSION_ID"), "claude"
	case os.Getenv("CODEX_THREAD_ID") != "":
		owner.Session, owner.Host = os.Getenv("CODEX_THREAD_ID"), "codex"
	case os.Getenv("GEMINI_CLI") != "":
		owner.Session, owner.Host = os.Getenv("GEMINI_SESSION_ID"), "gemini"
	case os.Getenv("OPENCODE") != "":
		owner.Host = "opencode"
	default:
		caller.Agent, caller.path = false, os.Getenv("PATH")
	}
	if named, ok := host.Named(caller.Owner.Host); ok {
		traits := named.Traits()
		caller.Traits = &traits
	}
	caller.from, caller.Owner.Engaged = caller.Owner.Session, caller.Owner.Session != ""
	return caller
}
