// Package control starts, resumes and stops loops on someone's word, and holds the rules about whose
// word is enough.
package control

import (
	"cmp"
	"errors"
	"os"

	"ralph-loop/hook/host"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// RunVariable is set, to the project's root, for the agents that `ralph-loop run` starts.
const RunVariable = "RALPH_LOOP_RUN"

// RunRoot is the value of RunVariable. In CI, Gemini CLI gives its hooks only the variables with its own prefix.
func RunRoot() string { return cmp.Or(os.Getenv(RunVariable), os.Getenv("GEMINI_CLI_"+RunVariable)) }

// Caller is who asks.
type Caller struct {
	// Dir is where they are, and Project the folder that their host was started in, if it says.
	Dir, Project string
	// Owner is who the loop would belong to. With Owner.Runner set, the caller holds the runner's lock.
	Owner loop.Owner
	// Traits are those of the host that would run the loop, if it is known.
	Traits *host.Traits
	// Cursor is the host's mark of the usage that came before.
	Cursor string
	// Agent means that the call comes from a host's shell, so the agent may be the one who asks.
	Agent bool
	// path is the PATH of the user's terminal, if the call comes from one.
	path string
	// from is the session whose shell that is, whichever owner it asks for.
	from string
	// Narrow, if set, may refuse or change a new loop once its terms are resolved.
	Narrow func(*loop.State) error
}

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

// Store finds the caller's loop: the one that their session owns, or else the nearest. With none, it
// is the place for a new one.
func (c Caller) Store() *state.Store {
	var nearest *state.Store
	for _, store := range state.Around(c.Dir, c.Project) {
		s, err := store.Peek()
		if err == nil && c.Owner.Session != "" && s.Owner.Session == c.Owner.Session {
			return store
		}
		if err != nil || s.Status != loop.None && (!s.Found.Deleted || s.Found.Unrecorded) {
			nearest = cmp.Or(nearest, store)
		}
	}
	return cmp.Or(nearest, state.At(state.RootOf(c.Dir, c.Project)))
}

// StoreToStart is where the caller's new loop belongs. A loop that once ran further up, such as in
// the home folder, does not make that the project.
func (c Caller) StoreToStart() *state.Store {
	store := c.Store()
	home, _ := os.UserHomeDir()
	if s, err := store.Peek(); err == nil && !s.Status.Active() && (c.Project != "" || store.Root == home) {
		return state.At(state.RootOf(c.Dir, c.Project))
	}
	return store
}

// userOnly refuses what would let an agent loosen its own loop.
func (c Caller) userOnly(action string) error {
	if !c.Agent {
		return nil
	}
	return errors.New(action + " is refused in an agent's shell, so that an agent cannot loosen its own loop\n" +
		"Ask the user to do it, in a terminal of their own")
}

func (c Caller) room() int {
	if c.Traits == nil || c.Agent || c.Owner.Runner {
		return 0
	}
	return c.Traits.FirstRoom
}

// Measurable refuses a cap that a host could not enforce.
func Measurable(budget loop.Budget, traits *host.Traits) error {
	var flag, what string
	switch {
	case traits == nil:
		return nil
	case budget.Tokens > 0 && !traits.Tokens:
		flag, what = "--max-tokens", "tokens"
	case budget.Cost > 0 && !traits.Cost:
		flag, what = "--max-cost", "cost"
	case budget.ToolCalls > 0 && !traits.ToolCalls:
		flag, what = "--max-tool-calls", "tool calls"
	default:
		return nil
	}
	instead := "--max-time"
	if traits.Tokens {
		instead = "--max-tokens or --max-time"
	}
	return errors.New(flag + " cannot be enforced: " + traits.Title + " does not report " + what + " in time\nUse " + instead + " instead")
}
