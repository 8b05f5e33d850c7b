package loop

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// PassesPerItem gives a queue its limit when the user gives none.
	PassesPerItem = 3
	// An item that is known by its wording keeps more of its title, to be recognised by.
	titleKept, wordingKept = 120, 400
)

// Begin takes a queue as it stands before the first pass. With shown, its commands become checks.
func (w *Work) Begin(queue Queue, shown bool) {
	w.Items = make([]ItemState, 0, len(queue.Items))
	for _, item := range queue.Items {
		record := newRecord(item)
		record.Done, record.Excused = item.Done, item.Skipped && !item.Done
		if shown {
			record.Commands = item.Commands
		}
		w.Items = append(w.Items, record)
	}
	if shown {
		w.Gates = queue.Gates
	}
	w.Criteria = queue.Criteria
	w.TakeNext(queue)
}

// TakeNext puts the queue's next item in hand. One that is claimed stays there until it has been judged, or the
// next one's work would count for both.
func (w *Work) TakeNext(queue Queue) {
	w.rename(queue)
	board := w.Board(queue)
	if entry := board.Find(w.Current); entry != nil && entry.Claimed {
		return
	}
	w.Current = ""
	if next := board.Next(); next != nil {
		w.Current, w.Last = next.Key, cmp.Or(w.Last, next.ID)
	}
}

// InHand is the item that the pass under way works on, or nil.
func (w Work) InHand(queue Queue) *Item { return w.InHandOn(w.Board(queue)) }

// InHandOn is InHand for a board that is worked out already.
func (w Work) InHandOn(board Board) *Item {
	if entry := board.Find(w.Current); entry.workable() || entry != nil && entry.Claimed {
		return &entry.Item
	}
	return board.Next()
}

// WithCriteria returns an item with the acceptance criteria that its source has lost put back.
func (w Work) WithCriteria(item *Item) *Item {
	if item == nil {
		return nil
	}
	whole := *item
	if i := slices.IndexFunc(w.Items, func(record ItemState) bool { return record.Key == item.Key }); i >= 0 {
		whole.Acceptance = slices.Concat(item.Acceptance, w.Items[i].lost(*item))
	}
	return &whole
}

// PlanCriteria are the whole plan's, with those that its source has lost put back.
func (w Work) PlanCriteria(queue Queue) []string {
	return slices.Concat(queue.Criteria, lostCriteria(w.Criteria, queue.Criteria))
}

// AsOneItem joins the items with some keys, each with its pinned criteria, for a reviewer to judge together.
func (w Work) AsOneItem(queue Queue, keys []string) *Item {
	var all *Item
	for _, entry := range w.Board(queue) {
		if !slices.Contains(keys, entry.Key) {
			continue
		}
		item := w.WithCriteria(&entry.Item)
		if all == nil {
			all = item
			continue
		}
		all.ID, all.Title = all.ID+", "+item.ID, all.Title+"; "+item.Title
		all.Description = strings.TrimSpace(all.Description + "\n\n" + item.Description)
		all.Acceptance = slices.Concat(all.Acceptance, item.Acceptance)
	}
	return all
}

// Reopen gives another try to the items that the source marks as blocked or newly skipped, and
// returns the marks to write for that.
func (w *Work) Reopen(queue *Queue) []Mark {
	var marks []Mark
	records := w.Places()
	for i := range queue.Items {
		item := &queue.Items[i]
		if record, known := records[item.Key]; known && item.Skipped {
			w.Items[record].Retry = true
		}
		if item.Blocked && !item.Done {
			item.Blocked = false
			marks = append(marks, Mark{Key: item.Key, Unblock: true})
		}
	}
	w.TakeNext(*queue)
	return marks
}

// IDs returns what people call the items with these keys.
func (w Work) IDs(keys []string) (ids []string) {
	for _, item := range w.Items {
		if slices.Contains(keys, item.Key) {
			ids = append(ids, cmp.Or(item.ID, item.Key))
		}
	}
	return ids
}

func newRecord(item Item) ItemState {
	record := ItemState{Key: item.Key, Alias: item.Alias, Title: Clip(item.Title, titleKept)}
	if item.ByWording {
		record.Title = Clip(item.Title, wordingKept)
	}
	if !item.Done {
		record.Acceptance, record.Steps = item.Acceptance, item.openSteps()
		record.StepsDone = item.stepsDone()
	}
	if item.ID != item.Key {
		record.ID = item.ID
	}
	return record
}

func (w Work) doneKeys() (keys []string) {
	for _, item := range w.Items {
		if item.Done {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

// Ticked lists the items that are marked in the source, and that no pass has judged yet.
func (w Work) Ticked(queue Queue) (keys []string) {
	for _, entry := range w.claims(w.Board(queue), Reply{}, "") {
		keys = append(keys, entry.Key)
	}
	return keys
}

// setDone makes exactly these items the done ones. It returns the marks to write, which include those of ticked.
func (w *Work) setDone(done, ticked []string, queue *Queue) (marks []Mark) {
	isDone, isTicked := setOf(done), setOf(ticked)
	w.Items = slices.Clone(w.Items)
	for i := range w.Items {
		record := &w.Items[i]
		record.Overruled = !isDone[record.Key] && (record.Overruled || record.Done)
		record.Done = isDone[record.Key]
	}
	if queue == nil || w.Items == nil {
		return nil
	}
	marked := *queue
	marked.Items = slices.Clone(queue.Items)
	for i, item := range marked.Items {
		if wanted := isDone[item.Key] || isTicked[item.Key]; queue.HoldsMark(item) && wanted != item.Done {
			marked.Items[i].Done = wanted
			marks = append(marks, Mark{Key: item.Key, Done: &wanted})
		}
	}
	w.TakeNext(marked)
	return marks
}

// Undo opens again some items whose work is gone, and returns the marks to write.
func (w *Work) Undo(keys []string, queue Queue) []Mark {
	unticked := map[string]bool{}
	for _, item := range queue.Items {
		unticked[item.Key] = queue.HoldsMark(item) && !item.Done
	}
	done := slices.DeleteFunc(Without(w.doneKeys(), keys), func(key string) bool { return unticked[key] })
	return w.setDone(done, w.Ticked(queue), &queue)
}

// NoteTakenOut is for items that stay done although their work is gone, since that was meant. Nothing shows them now.
func (w *Work) NoteTakenOut(keys []string) {
	w.Items = slices.Clone(w.Items)
	for i, record := range w.Items {
		if slices.Contains(keys, record.Key) {
			w.Items[i].Basis = NothingShown("its work was taken out again")
		}
	}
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
		if len(settling.Settled) == 0 {
			continue
		}
		work := ItemWork{After: settling.TreeAfter}
		for i, record := range slices.Backward(journal[:last+1]) {
			if i < last && (record.Item != settling.Item || len(record.Settled) > 0) {
				break
			}
			if !record.RolledBack && !record.Rejected {
				work.Before = record.TreeBefore
				work.Files = append(work.Files, Without(Paths(record.Files), kept)...)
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
		if item.Done && item.Attempts > 0 && !recorded[item.Key] && len(Without(files, kept)) > 0 {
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
