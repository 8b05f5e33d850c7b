package engine

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/history"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/state"
)

// Allow shows what waits for approval to confirm, and approves exactly that if it returns nil. It
// returns what was approved, which is nothing if nothing waited.
func Allow(c Caller, confirm func(waiting []string) error) ([]string, error) {
	if err := c.UserOnly("allow"); err != nil {
		return nil, err
	}
	store := c.Store()
	s, err := store.Read()
	if err != nil || s.Status == loop.None || s.Status == loop.Complete {
		return nil, err
	}
	_, shown, err := approve(store, s)
	if err != nil || len(shown) == 0 {
		return nil, err
	}
	if err := confirm(history.WithDoubtedChanges(store, s, shown)); err != nil {
		return nil, err
	}
	s, err = store.Update(func(change *state.Change) error {
		next, waiting, err := approve(store, store.Vet(change.State, time.Time{}))
		if err == nil && !slices.Equal(waiting, shown) {
			err = text.Error("what waits for approval changed while you were reading, so nothing is approved",
				"Run `ralph-loop allow` again")
		}
		next.Adopt(time.Now())
		change.State = next
		return err
	})
	if err == nil && s.Status == loop.Complete {
		runEndActions(store, s)
	}
	return shown, err
}

func approve(store *state.Store, s loop.State) (next loop.State, waiting []string, err error) {
	if s.Held != nil && timeline.ChangedSinceLastPass(store, s) {
		return s, nil, text.Error("the files have changed since the checks ran, so the loop cannot be completed",
			"Carry on with "+hosts.ResumeCommand(s)+", which checks them again")
	}
	terms := s.ProposedTerms()
	if !reflect.DeepEqual(terms.Queue, s.Terms.Queue) {
		s.Work = loop.Work{}
	}
	// The commands of a queue that cannot be read wait until it can.
	queue, _ := assignment.Queue(store, loop.State{Terms: terms, Work: s.Work, Clock: s.Clock})
	s.Providers = review.Providers(store.Root, terms)
	next, waiting = s.Approve(queue, timeline.ProtectedNow(store, s))
	if !slices.Equal(terms.Protect, s.Terms.Protect) {
		next.Protected, err = check.PinFiles(store.Root, terms.Protect)
	}
	if !slices.Equal(next.Checks().Commands(), s.Checks().Commands()) || len(s.Allowed) == 0 {
		err = cmp.Or(err, refuseHiddenFailures(next))
	}
	return next, waiting, err
}
