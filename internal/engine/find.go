package engine

import (
	"cmp"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// Nearest is the loop that an event or a command is about.
type Nearest struct {
	loop.Ownership
	// Store is nil if there is no loop, and Err says why its state cannot be read.
	Store *state.Store
	Err   error

	asker loop.Asker
	facts loop.Nearby
}

// Find reads the loops of some projects, nearest first, and has the rules say whose they are. began tells when
// the asker's session started. It is called only where that matters, and if it is nil no loop is vetted.
func Find(stores []*state.Store, asker loop.Asker, began func() time.Time) Nearest {
	asker.Now = time.Now()
	nearby, errs := make([]loop.Nearby, len(stores)), make([]error, len(stores))
	for i, store := range stores {
		near := &nearby[i]
		near.State, errs[i] = store.Peek()
		near.Unreadable = errs[i] != nil
		if began == nil || !near.State.NeedsVetting(asker) {
			continue
		}
		near.Told = store.Told(asker.Session)
		if near.Told {
			continue
		}
		asker.Began = began()
		if near.State.OnlyInFile() || near.State.Queued() != nil {
			near.File = store.FileFacts()
		}
	}
	found := Nearest{Ownership: loop.Whose(asker, nearby...), asker: asker}
	if i := found.Index; i >= 0 {
		found.Store, found.Err, found.facts = stores[i], errs[i], nearby[i]
	}
	return found
}

// Claim makes the asker the owner of a loop that they are the Claimant of. It reports whether they now drive it.
func (n *Nearest) Claim() (bool, error) {
	err := n.adopt(func(s *loop.State, before loop.State) {
		s.Owner.Session = n.asker.Session
		s.Oust(before)
	})
	return err == nil && n.Role == loop.Driver, err
}

// NoteFirstPass puts a loop on record before its first stop, if the rules say so. It claims nothing: a loop
// that nobody owns still goes to the first session that stops.
func (n *Nearest) NoteFirstPass(activity loop.Activity, hostName string) {
	record, atWork := n.FirstPass(activity)
	if !record {
		return
	}
	// If this fails, the first stop does the same and says what is wrong.
	_ = n.adopt(func(s *loop.State, _ loop.State) {
		if atWork {
			s.Owner.Engaged, s.Owner.Turn, s.Owner.Witness = true, n.asker.Turn, n.asker.Session
			s.Owner.Host = cmp.Or(s.Owner.Host, hostName)
		}
		if s.NeverRan() {
			if queue, _ := assignment.Queue(n.Store, *s); queue != nil {
				s.Work.Begin(*queue, false)
			}
		}
	})
}

// adopt records the loop that the asker's role is about, unless its file has been written since it was vetted.
func (n *Nearest) adopt(adjust func(s *loop.State, before loop.State)) error {
	now, err := n.Store.Update(func(change *state.Change) error {
		before := change.State
		s := n.whose(before).Loop
		if !s.SameWriting(n.Loop) || !s.Status.Active() || !s.Owner.Is(n.Loop.Owner.Session) {
			return state.Unchanged
		}
		adjust(&s, before)
		wasOnlyAFile := s.AdoptInMidPass(time.Now())
		change.State = s
		if wasOnlyAFile && s.Terms.Queue != nil {
			return assignment.CreateProgressFile(n.Store.Root)
		}
		return nil
	})
	if err == nil {
		n.Ownership = n.whose(now)
	}
	return err
}

// whose asks the rules again, about a later reading of the same loop.
func (n *Nearest) whose(s loop.State) loop.Ownership {
	facts := n.facts
	facts.State = s
	return loop.Whose(n.asker, facts)
}
