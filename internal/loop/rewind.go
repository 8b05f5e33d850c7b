package loop

import (
	"slices"
	"strings"
)

// Marks and verdicts are about files, so when the files go back, they do too.

// Moment is what the loop knew of a tree. It is kept with that tree's checkpoint.
type Moment struct {
	Pass int `json:"pass"`
	// Items counts the queue's, and is 0 if it had not been read. Done holds the keys of the done ones,
	// and Ticked of those that were marked in the source and not judged yet.
	Items  int      `json:"items,omitempty"`
	Done   []string `json:"done,omitempty"`
	Ticked []string `json:"ticked,omitempty"`

	Checks   []Check          `json:"checks,omitempty"`
	Criteria []CriterionState `json:"criteria,omitempty"`
	Score    string           `json:"score,omitempty"`
	// Completion is the reason of a loop that was complete.
	Completion string `json:"completion,omitempty"`
	Verified   bool   `json:"verified,omitempty"`
}

// Moment is what the loop knows now.
func (s State) Moment() Moment {
	m := Moment{
		Pass: s.Pass, Items: len(s.Work.Items), Done: s.Work.doneKeys(),
		Checks: s.Progress.Checks, Criteria: s.Progress.Criteria, Score: s.Progress.Scores.Current,
	}
	if s.Status == Complete {
		m.Completion, m.Verified = s.Reason, s.Verified
	}
	return m
}

// After adds the judgement of a pass to the moment at which its checkpoint was taken.
func (m Moment) After(record Record) Moment {
	var results Progress
	results.keep(record.Checks)
	m.Pass, m.Checks, m.Criteria, m.Score = record.Pass, results.Checks, record.Criteria, record.Score
	m.Done = append(without(m.Done, slices.Concat(record.Settled, record.Reopened)), record.Settled...)
	if record.Decision == Complete {
		m.Completion, m.Verified = record.Reason, record.Verified
	}
	return m
}

// DoneBy works out from the journal which items were done after a pass, for a checkpoint that does not say.
func (s State) DoneBy(pass int, journal []Record) []string {
	done := s.Work.doneKeys()
	for _, record := range journal {
		if done = without(done, record.Settled); record.Pass <= pass {
			done = append(done, record.Settled...)
		}
	}
	return done
}

func (w Work) doneKeys() (keys []string) {
	for _, item := range w.Items {
		if item.Done {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

func without(keys, unwanted []string) (left []string) {
	skip := setOf(unwanted)
	for _, key := range keys {
		if !skip[key] {
			left = append(left, key)
		}
	}
	return left
}

// Ticked lists the items that are marked in the source, and that no pass has judged yet.
func (w Work) Ticked(queue Queue) (keys []string) {
	for _, entry := range w.claims(w.Board(queue), Reply{}) {
		keys = append(keys, entry.Key)
	}
	return keys
}

// ItemWork is what the passes that finished an item changed.
type ItemWork struct {
	Key string
	// Before is the tree that they began with, and After the one that they left.
	Before, After string
	Files         []string
}

// WorkOf returns the work of each of the done items that changed one of some files. kept are no item's work.
func WorkOf(done []string, journal []Record, touching, kept []string) (all []ItemWork) {
	wanted, touched := setOf(done), setOf(touching)
	for last, settling := range slices.Backward(journal) {
		work := ItemWork{After: settling.TreeAfter}
		for i, record := range slices.Backward(journal[:last+1]) {
			if len(settling.Settled) == 0 || i < last && (record.Item != settling.Item || len(record.Settled) > 0) {
				break
			}
			if !record.RolledBack && !record.Rejected {
				work.Before, work.Files = record.TreeBefore, append(work.Files, without(Paths(record.Files), kept)...)
			}
		}
		for _, work.Key = range settling.Settled {
			if wanted[work.Key] && slices.ContainsFunc(work.Files, func(name string) bool { return touched[name] }) {
				all = append(all, work)
			}
			delete(wanted, work.Key)
		}
	}
	return all
}

// Touching returns the keys of the items that this loop finished and whose work is, or may be, in one of some files.
func (w Work) Touching(journal []Record, files, kept []string) []string {
	keys, recorded := KeysOf(WorkOf(w.doneKeys(), journal, files, kept)), map[string]bool{}
	for _, record := range journal {
		for _, key := range record.Settled {
			recorded[key] = record.FileCount <= len(record.Files)
		}
	}
	for _, item := range w.Items {
		if item.Done && item.Attempts > 0 && !recorded[item.Key] && len(without(files, kept)) > 0 {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

// KeysOf returns the key of each item.
func KeysOf(all []ItemWork) (keys []string) {
	for _, work := range all {
		keys = append(keys, work.Key)
	}
	return keys
}

// Rebase takes over a new baseline, and keeps the history that came before it.
func (p *Progress) Rebase(baseline Progress) {
	p.Checks, p.Good, p.Tree, p.SinceGood = baseline.Checks, baseline.Good, baseline.Tree, nil
	p.Last, p.Start, p.BeforeItem = baseline.Last, baseline.Start, Checkpoint{}
	p.Green = slices.DeleteFunc(slices.Clone(baseline.Green), func(command string) bool {
		return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Command == command && c.Result == Failed })
	})
	p.Scores.Current = baseline.Scores.Current
}

// StartFrom makes a checkpoint the one that the next pass begins with, and that a rollback returns to.
func (p *Progress) StartFrom(c Checkpoint) {
	p.Good, p.Last, p.Tree = c, c, c.Tree
	p.SinceGood, p.BeforeItem = nil, Checkpoint{}
}

// ReturnTo records that the user restored the files of another moment. The count of passes stays. It
// returns the marks to write in queue, which is nil if there is none to read.
func (s *State) ReturnTo(then Moment, queue *Queue) []Mark {
	s.Progress.Green, s.Progress.Failures = nil, nil
	s.Progress.keep(then.Checks)
	s.Progress.Criteria, s.Progress.Scores.Current = then.Criteria, then.Score
	s.Feedback = []string{"The user restored the files to an earlier checkpoint."}
	switch {
	case then.Completion != "" && then.Pass == s.Pass && !s.Status.Active():
		s.Status, s.Reason, s.Verified = Complete, then.Completion, then.Verified
	case s.Status == Complete:
		s.Status, s.Reason, s.Verified = Paused, "it was complete, and then its files were rolled back", false
	}
	return s.Work.SetDone(then.Done, then.Ticked, queue)
}

// SetDone makes exactly these items the done ones. It returns the marks to write, which include those of ticked.
func (w *Work) SetDone(done, ticked []string, queue *Queue) (marks []Mark) {
	isDone, isTicked := setOf(done), setOf(ticked)
	w.Items = slices.Clone(w.Items)
	for i := range w.Items {
		w.Items[i].Done = isDone[w.Items[i].Key]
	}
	if queue == nil || w.Items == nil {
		return nil
	}
	marked := *queue
	marked.Items = slices.Clone(queue.Items)
	for i, item := range marked.Items {
		if wanted := isDone[item.Key] || isTicked[item.Key]; queue.Markable && wanted != item.Done {
			marked.Items[i].Done, marks = wanted, append(marks, Mark{Key: item.Key, Done: &wanted})
		}
	}
	w.TakeNext(marked)
	return marks
}

// Undo opens again some items whose work is gone, and returns the marks to write.
func (w *Work) Undo(keys []string, queue Queue) []Mark {
	unticked := map[string]bool{}
	for _, item := range queue.Items {
		unticked[item.Key] = queue.Markable && !item.Done
	}
	done := slices.DeleteFunc(without(w.doneKeys(), keys), func(key string) bool { return unticked[key] })
	return w.SetDone(done, w.Ticked(queue), &queue)
}

// Except returns the moment without some items' work, and so without its verdict.
func (m Moment) Except(keys []string) Moment {
	m.Done, m.Ticked, m.Completion, m.Verified = without(m.Done, keys), without(m.Ticked, keys), "", false
	return m
}

const rolledBackBecause = "Your last pass was rolled back, because "

// NotRolledBack corrects an outcome whose rollback could not be done, or found nothing to do.
func (o *Outcome) NotRolledBack() {
	o.Restore = false
	o.State.Feedback = slices.DeleteFunc(slices.Clone(o.State.Feedback), func(text string) bool { return strings.HasPrefix(text, rolledBackBecause) })
}

// FailsAnyway records that a check fails even on the files that it last passed on. The cause is elsewhere,
// so no further pass is undone for it until it has passed again.
func (s *State) FailsAnyway(check Check) (warning string) {
	s.Progress.Green = without(s.Progress.Green, []string{check.Command})
	text := "`" + check.Command + "` fails even on the files that it last passed on, so the cause is in something that no rollback restores"
	s.Feedback = append(slices.Clip(s.Feedback), text+", such as a tool, a service, an ignored file or a submodule.")
	s.Warn(text)
	return text
}

// NoteDeleted has the ending name the files that a rollback deleted, since one may be the user's.
func (s *State) NoteDeleted(by string, changes []Change, undo string) {
	const mostNamed, mostNotes = 100, 50
	deleted := Paths(slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Kind != "deleted" }))
	if len(deleted) == 0 {
		return
	}
	text := by + " deleted " + listOf(deleted, mostNamed) + "; " + UndoCommand(undo) + " brings that back"
	if len(s.Warnings) >= mostNotes {
		text = "later rollbacks deleted files too, which `ralph-loop log` names"
	}
	if !slices.Contains(s.Warnings, text) {
		s.Warnings = append(slices.Clip(s.Warnings), text)
	}
}

// ForgetDeleted drops that note once its undo has been used.
func (s *State) ForgetDeleted(undo string) {
	s.Warnings = slices.DeleteFunc(slices.Clone(s.Warnings), func(text string) bool { return strings.Contains(text, UndoCommand(undo)) })
}

// UndoCommand is what the user types to restore a checkpoint.
func UndoCommand(name string) string { return "`ralph-loop rollback " + name + "`" }
