package history

import (
	"cmp"
	"slices"

	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// KeptLoop is one of a project's loops, present or archived.
type KeptLoop struct {
	loop.State
	Store *state.Store
}

// LoopsOf lists the loops of a store's project, in its checkout and in worktrees, oldest first. The error is for a
// state file that cannot be read.
func LoopsOf(store *state.Store) (loops []KeptLoop, err error) {
	if w := store.Worktree(); w != nil {
		store = state.At(w.Project)
	}
	for _, store := range append([]*state.Store{store}, store.Worktrees()...) {
		current, readErr := store.Read()
		for _, id := range store.Archived() {
			if s, err := store.Earlier(id); err == nil && id != current.ID {
				loops = append(loops, KeptLoop{s, store})
			}
		}
		if err = cmp.Or(err, readErr); readErr == nil && current.Status != loop.None {
			loops = append(loops, KeptLoop{current, store})
		}
	}
	slices.SortStableFunc(loops, func(a, b KeptLoop) int { return a.Clock.Started.Compare(b.Clock.Started) })
	return loops, err
}

// loopNamed returns the store and the id of the project's loop that an id, or "previous", means.
func loopNamed(store *state.Store, name string) (*state.Store, string) {
	loops, _ := LoopsOf(store)
	place := func(id string) int {
		return slices.IndexFunc(loops, func(kept KeptLoop) bool { return kept.ID == id })
	}
	at := place(name)
	if name == "previous" {
		current, _ := store.Read()
		if at = place(current.ID); at < 0 {
			at = len(loops)
		}
		at--
	}
	if at < 0 {
		return store, name
	}
	return loops[at].Store, loops[at].ID
}
