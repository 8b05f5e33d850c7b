// Package engine starts, resumes and stops a loop, for the hook and the runner alike, and says who may.
package engine

import (
	"os"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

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
	// picked is the store that Pick has chosen, or nil.
	picked *state.Store
	// Forks means that the work is done in worktrees.
	Forks bool
	// Waiting, if set, is told why a start is about to take a while.
	Waiting func(why string)
	// Narrow, if set, may refuse or change a new loop once its terms are resolved.
	Narrow func(*loop.State) error
}

// Store finds the caller's loop, as the hook would for their session. With none, it is the place for a new one.
func (c Caller) Store() *state.Store {
	if c.picked != nil {
		return c.picked
	}
	asker := loop.Asker{Session: c.Owner.Session, Command: true}
	found := Find(state.Around(c.Dir, c.Project), asker, nil)
	if found.Store == nil || found.Recorded.Forgotten() && !found.Mine() {
		return state.At(state.RootOf(c.Dir, c.Project))
	}
	return found.Store
}

// StoreToStart is where the caller's new loop belongs. A loop that once ran further up, such as in
// the home folder, does not make that the project.
func (c Caller) StoreToStart() *state.Store {
	store := c.Store()
	if c.picked != nil {
		return store
	}
	home, _ := os.UserHomeDir()
	s, err := store.Peek()
	if err == nil && !s.Status.Active() && (c.Project != "" || disk.SameName(store.Root, home)) {
		return state.At(state.RootOf(c.Dir, c.Project))
	}
	return store
}

// UserOnly refuses what would let an agent loosen its own loop.
func (c Caller) UserOnly(action string) error {
	if !c.Agent {
		return nil
	}
	return text.Error(action+" is refused in an agent's shell, so that an agent cannot loosen its own loop",
		"Ask the user to do it, in a terminal of their own")
}

// promptRoom is the size of the longest first prompt that reaches the agent, or 0 for any.
func (c Caller) promptRoom() int {
	if c.Traits == nil || c.Agent || c.Owner.Runner {
		return 0
	}
	return c.Traits.FirstRoom
}

// becomeOwner makes the caller the loop's owner. What their conversation used before now is not the loop's.
func (c Caller) becomeOwner(s *loop.State, now time.Time) {
	s.Owner, s.Meter.Cursor, s.Meter.From = c.Owner, c.Cursor, now
	s.Secrets = secret.Remember(s.ID, s.Secrets)
}

// addTerminalPath has the loop's commands find the tools that the user's terminal does, in a host too.
func (c Caller) addTerminalPath(s *loop.State) {
	if len(s.Allowed) > 0 {
		s.Path = judge.JoinPaths(c.path, s.Path)
	}
}

// running reports whether someone is driving a loop. A runner that asks has the lock, so any other is dead.
func (c Caller) running(s loop.State) bool {
	return s.Status.Active() && (!s.Owner.Runner || !c.Owner.Runner)
}
