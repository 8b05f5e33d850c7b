package migrate

import (
	"cmp"
	"slices"

	"ralph-loop/internal/loop"
)

// renaming has the new record of each old item, by its old key and by its old id.
type renaming map[string]loop.ItemState

func (r renaming) add(old, now loop.ItemState) { r[old.Key], r[cmp.Or(old.ID, old.Key)] = now, now }

func (r renaming) key(old string) string { return cmp.Or(r[old].Key, old) }
func (r renaming) id(old string) string  { return cmp.Or(r[old].ID, r.key(old)) }

// all renames a list, in which two old names may become one.
func all(old []string, rename func(string) string) (names []string) {
	for _, name := range old {
		names = append(names, rename(name))
	}
	return slices.Compact(names)
}

func (r renaming) inState(s *loop.State) {
	s.Terms.Queue.Share = all(s.Terms.Queue.Share, r.key)
	s.Work.Current, s.Work.Last = r.key(s.Work.Current), r.id(s.Work.Last)
	s.Progress.SinceGood = all(s.Progress.SinceGood, r.key)
	r.inChecks(s.Progress.Checks)
	r.inChecks(s.Progress.Failures)
	r.inDoubts(s.Doubts)
}

func (r renaming) inRecord(record *loop.Record) {
	// A pass that finished one box of an item that is still open has settled nothing.
	record.Settled = all(slices.DeleteFunc(record.Settled, func(key string) bool {
		now, renamed := r[key]
		return renamed && !now.Done
	}), r.key)
	record.Item, record.Reopened = r.id(record.Item), all(record.Reopened, r.key)
	record.Residuals = all(record.Residuals, r.id)
	r.inChecks(record.Checks)
	r.inDoubts(record.Doubts)
}

func (r renaming) inChecks(checks []loop.Check) {
	for i := range checks {
		checks[i].Item = r.id(checks[i].Item)
	}
}

func (r renaming) inDoubts(doubts []loop.Doubt) {
	for i := range doubts {
		doubts[i].Items = all(doubts[i].Items, r.key)
	}
}
