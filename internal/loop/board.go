package loop

import (
	"cmp"
	"slices"
)

// Work is what a loop remembers about its queue.
type Work struct {
	// Items is nil until the queue has been read once.
	Items []ItemState `json:"items,omitempty"`
	// Gates are the source's commands for all items, as they were shown or approved.
	Gates []string `json:"gates,omitempty"`
	// Criteria are the whole plan's, as they first stood.
	Criteria []string `json:"criteria,omitempty"`
	// Current is the key of the item in hand, and Last the id of the latest item that was.
	Current      string `json:"current,omitempty"`
	Last         string `json:"last,omitempty"`
	FailedInARow int    `json:"failedInARow,omitempty"`
	// TaskPasses counts those that a loop without a queue had taken, when a follow-up gave it one.
	TaskPasses int `json:"taskPasses,omitempty"`
}

// ItemState is our own record of an item, which outlives edits to the source.
type ItemState struct {
	Key string `json:"key"`
	// ID and Title name the item when it is gone from the source. ID is empty if it equals Key.
	ID    string `json:"id,omitempty"`
	Title string `json:"title,omitempty"`
	// Alias is as in Item. It and ID are the ones that the agent was last shown.
	Alias string `json:"alias,omitempty"`
	// Commands are the item's own checks, as they were shown or approved.
	Commands []string `json:"commands,omitempty"`
	Done     bool     `json:"done,omitempty"`
	// Basis is what stood behind it when it was last done.
	Basis Basis `json:"basis,omitzero"`
	// Excused means skipped before the start. Retry overrides a skip or a block that came later.
	Excused bool `json:"excused,omitempty"`
	Retry   bool `json:"retry,omitempty"`
	// Attempts counts all passes spent on the item, and Failures those that failed since the last resume.
	Attempts int `json:"attempts,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Acceptance holds the criteria as they first stood, which apply until the user lets them go.
	Acceptance []string `json:"acceptance,omitempty"`
	// Steps are those that were open when the item was first seen, and StepsDone is the most ever ticked at once.
	Steps     []string `json:"steps,omitempty"`
	StepsDone int      `json:"stepsDone,omitempty"`
	// Overruled means that the item was reopened, and its source, which we do not write, may still say "done".
	Overruled bool `json:"overruled,omitempty"`
	// Redone means that the item has been reopened once, because a later pass took its work away.
	Redone bool `json:"redone,omitempty"`
	// Residual is why the loop gave the item up, and Question the agent's own words if it was blocked.
	Residual string `json:"residual,omitempty"`
	Question string `json:"question,omitempty"`
}

// IsOpen reports whether the item is still to be done.
func (record ItemState) IsOpen() bool { return !record.Done && !record.Excused }

func (w *Work) retry() {
	w.Items, w.FailedInARow = slices.Clone(w.Items), 0
	for i := range w.Items {
		w.Items[i].retry()
	}
}

func (record *ItemState) retry() { record.Residual, record.Question, record.Failures = "", "", 0 }

// Standing is where an item stands.
type Standing string

// A residual item is left undone: it is open, but the loop will not take it. An excused one need not be done.
const (
	Pending  Standing = "pending"
	Done     Standing = "done"
	Residual Standing = "residual"
	Excused  Standing = "skipped"
)

// Entry is an item with its standing.
type Entry struct {
	Item
	Standing Standing
	// Why is the reason that an item is left undone, and Question what the agent asks about it.
	Why, Question string
	Attempts      int
	// Vanished means that the source no longer has the item.
	Vanished bool
	// Claimed means that it is marked done, and no pass has been judged for that. Nothing is scheduled for it,
	// but people see it as claimed.
	Claimed bool
	ready   bool
}

// IsOpen reports whether the item stands between the loop and its completion.
func (e *Entry) IsOpen() bool { return e.Standing == Pending || e.Standing == Residual }

// workable reports whether a pass can be spent on the item. A nil entry has no item.
func (e *Entry) workable() bool { return e != nil && e.Standing == Pending && !e.Vanished }

// Board is a queue with every item's standing worked out.
type Board []Entry

// NewBoard works out a queue that no loop has touched.
func NewBoard(queue Queue) Board { return Work{}.Board(queue) }

// Board joins a queue, as its source has it now, with what the loop remembers.
func (w Work) Board(queue Queue) Board {
	known := w.Places()
	board := make(Board, 0, len(queue.Items))
	for _, item := range queue.Items {
		var record ItemState
		if i, ok := known[item.Key]; ok {
			record = w.Items[i]
			delete(known, item.Key)
		}
		if !queue.HoldsMark(item) {
			item.Done = record.Done || item.Done && !record.Overruled
		}
		entry := newEntry(item, record)
		entry.Claimed = item.Done && !record.Done && w.Items != nil
		board = append(board, entry)
	}
	for _, record := range w.Items {
		if _, vanished := known[record.Key]; vanished {
			item := Item{Key: record.Key, ID: cmp.Or(record.ID, record.Key), Title: record.Title, Done: record.Done}
			entry := newEntry(item, record)
			entry.Vanished = true
			board = append(board, entry)
		}
	}
	board.followDependencies()
	return board
}

// Places has the index of each item's record, by its key.
func (w Work) Places() map[string]int {
	index := make(map[string]int, len(w.Items))
	for i, record := range w.Items {
		index[record.Key] = i
	}
	return index
}

func newEntry(item Item, record ItemState) Entry {
	entry := Entry{Item: item, Standing: Residual, Attempts: record.Attempts}
	withCause := func(mark string) string {
		if item.Cause == "" {
			return mark
		}
		return mark + ": " + item.Cause
	}
	switch {
	case item.Done:
		entry.Standing = Done
	case record.Excused:
		entry.Standing, entry.Why = Excused, withCause("skipped before the start")
	case record.Residual != "":
		entry.Why, entry.Question = record.Residual, record.Question
	case item.Blocked && !record.Retry:
		entry.Why = withCause("marked blocked")
	case item.Skipped && !record.Retry:
		entry.Why = withCause("marked skipped")
	default:
		entry.Standing = Pending
	}
	return entry
}

// followDependencies finds the items that are ready, and makes residual those that never can be.
func (b Board) followDependencies() {
	index := make(map[string]int, len(b))
	for i := range b {
		index[b[i].Key] = i
	}
	waitsFor, dependents := make([]int, len(b)), map[int][]int{}
	var reachable []int
	for i := range b {
		if b[i].Standing != Pending {
			continue
		}
		for _, key := range b[i].DependsOn {
			if on, ok := index[key]; !ok {
				waitsFor[i]++
			} else if b[on].Standing != Done {
				waitsFor[i]++
				dependents[on] = append(dependents[on], i)
			}
		}
		if waitsFor[i] == 0 {
			b[i].ready = !b[i].Vanished
			reachable = append(reachable, i)
		}
	}
	for next := 0; next < len(reachable); next++ {
		for _, i := range dependents[reachable[next]] {
			waitsFor[i]--
			if waitsFor[i] == 0 {
				reachable = append(reachable, i)
			}
		}
	}
	for i := range b {
		if waitsFor[i] == 0 {
			continue
		}
		for _, key := range b[i].DependsOn {
			if on, ok := index[key]; !ok {
				b[i].Why = "depends on " + key + ", which is not in the queue"
			} else if waitsFor[on] > 0 || b[on].Standing == Residual || b[on].Standing == Excused {
				b[i].Why = "depends on " + b[on].ID + ", which cannot be done"
			}
		}
		b[i].Standing = Residual
	}
}

// Ready lists the items that can be worked on now, the next one first.
func (b Board) Ready() []Item {
	var ready []Item
	for i := range b {
		if b[i].ready {
			ready = append(ready, b[i].Item)
		}
	}
	slices.SortStableFunc(ready, func(x, y Item) int { return cmp.Compare(x.Priority, y.Priority) })
	return ready
}

// Next is the item to work on, or nil.
func (b Board) Next() *Item {
	var next *Item
	for i := range b {
		if b[i].ready && (next == nil || b[i].Priority < next.Priority) {
			next = &b[i].Item
		}
	}
	return next
}

// Find returns the entry with a key, or nil.
func (b Board) Find(key string) *Entry {
	for i := range b {
		if b[i].Key == key {
			return &b[i]
		}
	}
	return nil
}

// IDs lists the items that have a standing.
func (b Board) IDs(standing Standing) []string {
	ids := []string{}
	for i := range b {
		if b[i].Standing == standing {
			ids = append(ids, b[i].ID)
		}
	}
	return ids
}

// Residuals lists the residual items with their causes.
func (b Board) Residuals() []string {
	var residuals []string
	for i := range b {
		if b[i].Question != "" {
			residuals = append(residuals, b[i].ID+" (has a question)")
		} else if b[i].Standing == Residual {
			residuals = append(residuals, b[i].ID+" ("+b[i].Why+")")
		}
	}
	return residuals
}

// BoardOr is Board or, for a queue that is not at hand, the items as the loop remembers them.
func (w Work) BoardOr(queue *Queue) Board {
	if queue != nil {
		return w.Board(*queue)
	}
	board := w.Board(Queue{})
	for i := range board {
		board[i].Vanished = false
	}
	return board
}
