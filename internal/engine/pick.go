package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Pick returns the caller with their commands bound to one loop. With an id, that is any of the user's. Without,
// it is one of this project's: the one that is running, even in one of its folders, or else the latest.
func (c Caller) Pick(id string) (Caller, error) {
	own := c.Store()
	followMove(own)
	stores := append([]*state.Store{own}, own.Worktrees()...)
	if id != "" {
		return c.pickByID(id, stores)
	}
	if s, err := own.Peek(); err == nil && !s.Status.Active() && !c.Agent {
		for _, below := range own.Below() {
			if s, _ := below.Peek(); s.Status.Active() {
				stores = append(stores, below)
			}
		}
	}
	if len(stores) == 1 || c.Agent {
		return c, nil
	}
	var running []string
	var best loop.State
	for _, store := range stores {
		s, err := store.Read()
		if err != nil && store == own {
			return c, nil
		}
		if s.Status.Active() {
			running = append(running, strings.TrimSpace(s.ID+" "+s.Terms.Branch))
		}
		if s.Status.Active() || !best.Status.Active() && s.Clock.Updated.After(best.Clock.Updated) {
			best, c.picked = s, store
		}
	}
	if len(running) > 1 {
		return c, text.Error("this project has several loops running: "+loop.List(running),
			"Choose one with --loop ID; `ralph-loop list` shows them")
	}
	return c, nil
}

// pickByID takes a whole id, the end of one, or a loop's branch. Loops can share a branch's name, so the project's
// running one comes first, then its others, and then those of other projects.
func (c Caller) pickByID(id string, inProject []*state.Store) (Caller, error) {
	const shortest = 4
	var found []string
	search := func(stores []*state.Store, onlyRunning bool) bool {
		for _, store := range stores {
			s, _ := store.Read()
			named := s.ID == id || s.Terms.Branch == id || len(id) >= shortest && strings.HasSuffix(s.ID, id)
			if named && (s.Status.Active() || !onlyRunning) && !slices.Contains(found, s.ID) {
				found, c.picked = append(found, s.ID), store
			}
		}
		return len(found) > 0
	}
	switch {
	case !search(inProject, true) && !search(inProject, false) && !search(state.All(), false):
		return c, text.Error("there is no loop "+strconv.Quote(id), "`ralph-loop list` shows your loops")
	case len(found) > 1:
		return c, text.Error(strconv.Quote(id)+" names several loops: "+loop.List(found), "Give one's whole id")
	}
	return c, nil
}

// KeptLoop is one of a project's loops, present or archived.
type KeptLoop struct {
	loop.State
	store *state.Store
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
	return loops[at].store, loops[at].ID
}
