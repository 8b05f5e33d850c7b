package engine

import (
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Pick returns the caller with their commands bound to one loop. With an id, that is any of the user's. Without,
// it is one of this project's: the one that is running, even in one of its folders, or else the latest.
func (c Caller) Pick(id string) (Caller, error) {
	own := c.Store()
	c.picked = own
	worktree.FollowMove(own)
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
	var latest loop.State
	search := func(stores []*state.Store, onlyRunning bool) bool {
		for _, store := range stores {
			s, _ := store.Read()
			named := s.ID == id || s.Terms.Branch == id || len(id) >= shortest && strings.HasSuffix(s.ID, id)
			if named && (s.Status.Active() || !onlyRunning) && !slices.Contains(found, s.ID) && !latest.Follows(s.ID) {
				// Of the loops on one branch, the last answers for all.
				found = slices.DeleteFunc(found, s.Follows)
				found, latest, c.picked = append(found, s.ID), s, store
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
