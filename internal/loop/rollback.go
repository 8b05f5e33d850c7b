package loop

import "slices"

// Marks and verdicts are about files, so when the files go back, they do too.

// Moment is what the loop knew of a tree. It is kept with that tree's checkpoint.
type Moment struct {
	Pass int `json:"pass"`
	// Items counts the queue's, and is 0 if it had not been read. Done holds the keys of the done ones,
	// and Ticked of those that were marked in the source and not judged yet.
	Items  int      `json:"items,omitempty"`
	Done   []string `json:"done,omitempty"`
	Ticked []string `json:"ticked,omitempty"`
	// Undone is as in Progress.
	Undone []int `json:"undone,omitempty"`

	Checks   []Check          `json:"checks,omitempty"`
	Criteria []CriterionState `json:"criteria,omitempty"`
	Score    string           `json:"score,omitempty"`
	// Completion is the reason of a loop that was complete, or that only the user could complete, as Held says.
	Held       *Completion `json:"held,omitempty"`
	Completion string      `json:"completion,omitempty"`
	Basis      Basis       `json:"basis,omitzero"`
	Reviewed   bool        `json:"reviewed,omitempty"`
	Doubts     []Doubt     `json:"doubts,omitempty"`
}

// Moment is what the loop knows now.
func (s State) Moment() Moment {
	m := Moment{
		Pass: s.Pass, Items: len(s.Work.Items), Done: s.Work.doneKeys(), Undone: s.Progress.Undone,
		Checks: s.Progress.Checks, Criteria: s.Progress.Criteria, Score: s.Progress.Scores.Current, Doubts: s.Doubts,
	}
	if s.Status == Complete || s.Held != nil {
		m.Completion, m.Held, m.Basis, m.Reviewed = s.Reason, s.Held, s.Basis, s.Reviewed
	}
	return m
}

// After adds the judgement of a pass to the moment at which its checkpoint was taken.
func (m Moment) After(record Record) Moment {
	var results Progress
	results.keepResults(record.Checks)
	m.Pass, m.Checks, m.Criteria, m.Score = record.Pass, results.Checks, record.Criteria, record.Score
	m.Done = append(Without(m.Done, slices.Concat(record.Settled, record.Reopened)), record.Settled...)
	m.Doubts = record.Doubts
	if record.Decision == Complete {
		m.Completion, m.Basis, m.Reviewed = record.Reason, record.Basis, record.Review != nil
	}
	return m
}

// DoneBy works out from the journal which items were done after a pass, for a checkpoint that does not say.
func (w Work) DoneBy(pass int, journal []Record) []string {
	done := w.doneKeys()
	for _, record := range journal {
		done = Without(done, record.Settled)
		if record.Pass <= pass {
			done = append(done, record.Settled...)
		}
	}
	return done
}

// ReturnTo records that the user restored the files of another moment. The count of passes stays. It
// returns the marks to write in queue, which is nil if there is none to read.
func (s *State) ReturnTo(then Moment, queue *Queue) []Mark {
	s.Progress.Green, s.Progress.Failures = nil, nil
	s.Progress.Undone = slices.Clone(then.Undone)
	for pass := then.Pass + 1; pass <= s.Pass; pass++ {
		s.Progress.Undone = append(s.Progress.Undone, pass)
	}
	s.Progress.keepResults(then.Checks)
	s.Progress.Before = nil
	s.Progress.Criteria, s.Progress.Scores.Current = then.Criteria, then.Score
	s.Feedback = Notices{{Kind: UserRestored}}
	wasDone := s.Status == Complete || s.Held != nil
	s.Held, s.Doubts, s.Progress.Claims = nil, doubtsOf(then.Doubts, then.Done), nil
	switch {
	case then.Completion != "" && then.Pass == s.Pass && !s.Status.Active() && !s.Terms.lacksAdded(then):
		s.Status, s.Cause, s.Reason = Complete, ClaimHolds, then.Completion
		s.Basis, s.Reviewed, s.Doubts = then.Basis, then.Reviewed, then.Doubts
		if s.Held = then.Held; s.Held != nil {
			s.Status, s.Cause = HumanEscalation, Unverified
		}
	case wasDone:
		s.Status, s.Cause, s.Reason = Paused, Undone, "it was complete, and then its files were rolled back"
		s.Basis, s.Reviewed = Basis{}, false
	}
	return s.Work.setDone(then.Done, then.Ticked, queue)
}

// Except returns the moment without some items' work, and so without its verdict.
func (m Moment) Except(keys []string) Moment {
	m.Done, m.Ticked = Without(m.Done, keys), Without(m.Ticked, keys)
	m.Completion, m.Held, m.Basis = "", nil, Basis{}
	return m
}

// WithoutItem returns the moment once an item's passes are undone. No check has seen those files.
func (m Moment) WithoutItem(key string, passes []Record) Moment {
	m = m.Except([]string{key})
	m.Checks, m.Criteria, m.Undone = nil, nil, slices.Clone(m.Undone)
	for _, record := range passes {
		m.Undone = append(m.Undone, record.Pass)
	}
	m.Doubts = slices.DeleteFunc(slices.Clone(m.Doubts), func(d Doubt) bool {
		return slices.Equal(d.Items, []string{key})
	})
	return m
}

// ItemUndone follows ReturnTo, for the rollback of a single item.
func (s *State) ItemUndone(item Item) {
	s.Feedback = Notices{{Kind: UserUndidItem, Item: item.ID}}
	if s.Cause == Undone {
		s.Reason = "it was complete, and then " + item.ID + " was rolled back"
	}
	s.makeRoom()
}

// NotRolledBack corrects an outcome whose rollback could not be done, or found nothing to do.
func (o *Outcome) NotRolledBack() {
	saysSo := func(n Notice) bool { return n.Kind == RolledBack }
	o.Restore = false
	o.State.Feedback, o.Record.Notices = o.State.Feedback.Without(saysSo), o.Record.Notices.Without(saysSo)
}

// FailsAnyway records that a check fails even on the files that it last passed on. The cause is elsewhere,
// so no further pass is undone for it until it has passed again.
func (s *State) FailsAnyway(record *Record, check Check) {
	s.Progress.Green = Without(s.Progress.Green, []string{check.Command})
	s.NotifyIn(record, Notice{Kind: FailsAnyway, Command: check.Command})
}

// DeletedBy names the files that a rollback deleted, since one may be the user's. It is empty if there are none.
func DeletedBy(rollback string, changes []Change, undo string) Notices {
	deleted := Paths(slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Kind != "deleted" }))
	if len(deleted) == 0 {
		return nil
	}
	return Notices{{Kind: Deleted, Detail: rollback, Files: deleted, Undo: undo}}
}

// NoteDeleted has the ending say so of a rollback by the user.
func (s *State) NoteDeleted(rollback string, changes []Change, undo string) {
	s.Notices = s.Notices.With(DeletedBy(rollback, changes, undo)...)
}

// ForgetUndo drops the notices that offer an undo, once it has been used.
func (s *State) ForgetUndo(undo string) {
	s.Notices = s.Notices.Without(func(n Notice) bool { return n.Undo == undo })
}
