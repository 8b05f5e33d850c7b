package loop

import (
	"cmp"
	"slices"
)

const (
	// PassesPerItem gives a queue its limit when the user gives none.
	PassesPerItem = 3
	titleKept     = 60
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
	w.TakeNext(queue)
}

// TakeNext puts the queue's next item in hand.
func (w *Work) TakeNext(queue Queue) {
	w.Current = ""
	if next := w.Board(queue).Next(); next != nil {
		w.Current, w.Last = next.Key, cmp.Or(w.Last, next.ID)
	}
}

// InHand is the item that the pass under way works on, or nil.
func (w Work) InHand(queue Queue) *Item {
	board := w.Board(queue)
	if entry := board.Find(w.Current); entry != nil && entry.Standing == Pending && !entry.Vanished {
		return &entry.Item
	}
	return board.Next()
}

// Reopen gives another try to the items that the source marks as blocked or newly skipped, and
// returns the marks to write for that.
func (w *Work) Reopen(queue *Queue) []Mark {
	var marks []Mark
	records := w.index()
	for i := range queue.Items {
		item := &queue.Items[i]
		if record, known := records[item.Key]; known && item.Skipped {
			w.Items[record].Retry = true
		}
		if item.Blocked && !item.Done {
			item.Blocked, marks = false, append(marks, Mark{Key: item.Key, Unblock: true})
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
	record := ItemState{Key: item.Key, Title: clip(item.Title, titleKept)}
	if item.ID != item.Key {
		record.ID = item.ID
	}
	return record
}
