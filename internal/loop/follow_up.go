package loop

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// taskItem is the id of the item that a loop's own task becomes, once another follows it.
const taskItem = "task"

// AddedItem is one that the loop holds itself, after those of any plan.
type AddedItem struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Item is it as a queue has it.
func (added AddedItem) Item() Item {
	title, _, _ := strings.Cut(added.Text, "\n")
	item := Item{Key: added.ID, ID: added.ID, Title: Clip(title, titleKept), Added: true, MarkInState: true}
	if added.ID != taskItem {
		item.Priority = math.MaxFloat64
		item.Description = "The user asks for this now, and it overrides the earlier work: " + added.Text
	}
	return item
}

// IsFinished reports whether no work is left that the user's words could be about. A task that is in doubt is
// still judged as a whole, but a queue's items are not.
func (s State) IsFinished() bool {
	return s.Status == Complete || s.Cause == FollowedUp || s.Held != nil && s.Terms.Queue != nil
}

// FollowUp adds the user's words as an item, and returns its id. A loop that was finished is left paused.
func (s *State) FollowUp(words string, now time.Time) string {
	if s.Terms.Queue == nil {
		s.makeItemOfTask()
	}
	id := "follow-up-1"
	for number := 2; s.Work.has(id); number++ {
		id = "follow-up-" + strconv.Itoa(number)
	}
	s.addItem(AddedItem{id, words})
	s.makeRoom()
	if !s.IsFinished() {
		return id
	}
	// What was accepted is what the new work is measured from.
	if s.Progress.Original.Name != "" {
		s.Progress.HoldTo(s.Progress.Good)
	}
	s.Progress.startWorkFrom(s.Progress.Checks)
	s.Progress.NoWork, s.Basis, s.Reviewed, s.Held, s.Feedback = false, Basis{}, false, nil, nil
	s.Stop(Paused, FollowedUp, "its work was done, and then you added to it", now)
	return id
}

// makeItemOfTask keeps the verdict on a finished task beside those of the items to come.
func (s *State) makeItemOfTask() {
	record := s.addItem(AddedItem{taskItem, s.Terms.Headline()})
	record.Done, record.Attempts, record.Basis = true, s.Pass, s.Basis
	s.Work.TaskPasses, s.Doubts = s.Pass, slices.Clone(s.Doubts)
	// Only an earlier release completed a loop with a doubt.
	for i := range s.Doubts {
		s.Doubts[i].Items = []string{taskItem}
	}
}

func (s *State) addItem(added AddedItem) *ItemState {
	s.ChangeTerms(func(terms Terms) Terms {
		var source QueueSource
		if terms.Queue != nil {
			source = *terms.Queue
		}
		source.Added = append(slices.Clip(source.Added), added)
		terms.Queue = &source
		return terms
	})
	s.Work.Items = append(slices.Clip(s.Work.Items), newRecord(added.Item()))
	return &s.Work.Items[len(s.Work.Items)-1]
}

func (w Work) has(key string) bool {
	return slices.ContainsFunc(w.Items, func(record ItemState) bool { return record.Key == key })
}

// makeRoom raises a limit that the user did not give, so that each open item has its passes.
func (s *State) makeRoom() {
	if s.Limit.Max > 0 && !s.Limit.Hard {
		s.Limit.Max = max(s.Limit.Max, s.Pass+PassesPerItem*len(s.Work.BoardOr(nil).IDs(Pending)))
	}
}

// WithItem gives a pass from before the task became an item to that item.
func (w Work) WithItem(record Record) Record {
	if record.Pass <= w.TaskPasses {
		record.Item = taskItem
	}
	if record.Pass == w.TaskPasses {
		record.Settled = []string{taskItem}
	}
	return record
}

// checkedAs is the id that a plan's checks are run with, for an item. They know nothing of an added one.
func (b Board) checkedAs(id string) string {
	if !slices.ContainsFunc(b, func(e Entry) bool { return e.Added && e.ID == id }) {
		return id
	}
	for _, entry := range slices.Backward(b) {
		if !entry.Added && entry.Standing == Done {
			return entry.ID
		}
	}
	return ""
}

// withAdded returns a queue with the follow-ups that came after it was read.
func (t Terms) withAdded(read *Queue) *Queue {
	if read == nil || t.Queue == nil {
		return read
	}
	queue := *read
	for _, added := range t.Queue.Added {
		if !slices.ContainsFunc(read.Items, func(item Item) bool { return item.Key == added.ID }) {
			queue.Items = append(slices.Clip(queue.Items), added.Item())
		}
	}
	return &queue
}

// lacksAdded reports whether an item that the loop holds itself was not done at some moment.
func (t Terms) lacksAdded(then Moment) bool {
	return t.Queue != nil && slices.ContainsFunc(t.Queue.Added, func(added AddedItem) bool {
		return !slices.Contains(then.Done, added.ID)
	})
}
