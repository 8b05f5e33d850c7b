package engine

import (
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Pick returns the caller with their commands bound to one loop. With an id, that is any of the user's. Without,
// it is one of this project's: the one that is running, or else the latest.
func (c Caller) Pick(id string) (Caller, error) {
	own := c.Store()
	stores := append([]*state.Store{own}, own.Worktrees()...)
	if id != "" {
		return c.pickByID(id, slices.Concat(stores, state.All()))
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

// pickByID takes a whole id, the end of one, or a loop's branch.
func (c Caller) pickByID(id string, stores []*state.Store) (Caller, error) {
	const shortest = 4
	var found []string
	for _, store := range stores {
		s, _ := store.Read()
		named := s.ID == id || s.Terms.Branch == id || len(id) >= shortest && strings.HasSuffix(s.ID, id)
		if named && !slices.Contains(found, s.ID) {
			found, c.picked = append(found, s.ID), store
		}
	}
	switch {
	case len(found) == 0:
		return c, text.Error("there is no loop "+strconv.Quote(id), "`ralph-loop list` shows your loops")
	case len(found) > 1:
		return c, text.Error(strconv.Quote(id)+" names several loops: "+loop.List(found), "Give one's whole id")
	}
	return c, nil
}
