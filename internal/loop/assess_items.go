package loop

import (
	"cmp"
	"slices"
	"strings"
)

// itemClaims is what a pass says of the items in its queue. It is empty without one.
type itemClaims struct {
	// queue and board are as the pass left them.
	queue   Queue
	board   Board
	claimed []*Entry
	// records has the place of each item's record, by key, and stories the objections to how one was marked.
	records map[string]int
	stories map[string]*objection
	// unchecked lists the items whose own commands never ran, for want of approval.
	unchecked []string
}

// meet gives each of a queue's items a record, and returns the number of those that are new to a loop under way.
func (w *Work) meet(queue Queue) (discovered int) {
	if w.Items == nil {
		w.Begin(queue, false)
		w.Current = ""
	}
	records := w.Places()
	w.Items = slices.Clone(w.Items)
	for _, item := range queue.Items {
		if i, known := records[item.Key]; !known {
			w.Items = append(w.Items, newRecord(item))
			discovered++
		} else if queue.HoldsMark(item) && !item.Done {
			w.Items[i].Done = false
		}
	}
	return discovered
}

func (j *Judgement) assessItems() {
	if j.Evidence.Queue == nil {
		return
	}
	items, work := &j.items, &j.state.Work
	items.queue = *j.Evidence.Queue
	items.queue.Items = slices.Clone(items.queue.Items)
	for i, item := range items.queue.Items {
		if item.Key == j.Evidence.Item && j.Evidence.Steps != nil {
			items.queue.Items[i].Steps = j.Evidence.Steps
		}
	}
	if work.Items == nil {
		work.meet(items.queue)
	}
	// The agent names the items as it was shown them, so its claims are read before new ones get a record.
	items.board = work.Board(items.queue)
	items.claimed = work.claims(items.board, j.Evidence.Reply, j.key)
	work.meet(items.queue)
	items.records, items.stories = work.Places(), map[string]*objection{}
	for _, item := range items.queue.Items {
		if record := j.recordBefore(item.Key); len(item.Commands) > 0 && len(record.Commands) == 0 && !record.Excused {
			items.unchecked = append(items.unchecked, item.ID)
		}
	}
	if j.objectionToAll() == nil || j.Evidence.Merged {
		for _, entry := range items.claimed {
			items.stories[entry.Key] = j.assessStory(entry)
		}
	}
}

// recordBefore is an item's record as the pass found it.
func (j *Judgement) recordBefore(key string) ItemState {
	return j.state.Work.Items[j.items.records[key]]
}

// objectionToAll is why the pass can finish no item, or nil.
func (j *Judgement) objectionToAll() *objection {
	switch broken := j.regression(); {
	case len(j.Evidence.Tampered) > 0:
		return &objection{why: "protected files were changed"}
	case broken != nil:
		return &objection{why: broken.Problem() + ", and it passed before", check: broken.Command}
	case j.addedFailure() != nil:
		return j.addedFailure()
	case j.Evidence.Rejected != "":
		return new(j.Evidence.rejection())
	case j.worse != "":
		return &objection{why: j.worse}
	}
	return nil
}

// objections says, by key, why a mark cannot stand.
func (j *Judgement) objections() map[string]*objection {
	if j.Evidence.Queue == nil {
		return nil
	}
	objections, keyOf, toAll := map[string]*objection{}, map[string]string{}, j.objectionToAll()
	for _, entry := range j.items.board {
		if entry.Standing == Done && j.recordBefore(entry.Key).Attempts > 0 {
			keyOf[entry.ID] = entry.Key
		}
	}
	for _, entry := range j.items.claimed {
		keyOf[entry.ID] = entry.Key
		own := cmp.Or(j.items.stories[entry.Key], j.objection)
		if objections[entry.Key] = cmp.Or(toAll, own); j.Evidence.Merged {
			// A merge that is rejected for an item's own objection still counts as refused for that.
			objections[entry.Key] = cmp.Or(own, toAll)
		}
	}
	for _, key := range j.Evidence.Dropped {
		if !j.meansToDrop(key) {
			const why = "its work is gone from the files. Do it again or, if that was meant, mark it again"
			objections[key] = &objection{why: why}
		}
	}
	if j.worse != "" && j.Evidence.Rejected == "" {
		for _, key := range j.state.Progress.SinceGood {
			const why = "the rollback takes its work too, since no pass after it had every check's result"
			objections[key] = &objection{why: why}
		}
	}
	for _, check := range j.Evidence.Checks {
		key := check.Name
		if check.Role != RoleItem {
			key = keyOf[check.Item]
		}
		if check.PerItem && key != "" && check.Result != Passed {
			objections[key] = new(failureOf(check))
		}
	}
	return objections
}

// meansToDrop reports whether a done item is to stay without its work: the user's follow-up overrides it, or it has
// been redone once, and two items that undo each other by design would never end.
func (j *Judgement) meansToDrop(key string) bool {
	inHand := j.items.board.Find(j.key)
	return j.recordBefore(key).Redone || inHand != nil && inHand.Added
}

// accepted returns the keys of the claimed items that nothing objects to.
func (items itemClaims) accepted(objections map[string]*objection) (keys []string) {
	for _, entry := range items.claimed {
		if objections[entry.Key] == nil {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// allDone reports whether no item would be left open.
func (j *Judgement) allDone(accepted []string, objections map[string]*objection) bool {
	isAccepted := setOf(accepted)
	return !slices.ContainsFunc(j.items.board, func(entry Entry) bool {
		if objections[entry.Key] != nil && !entry.Vanished {
			return !j.recordBefore(entry.Key).Excused
		}
		return entry.IsOpen() && !isAccepted[entry.Key]
	})
}

// marks tick in the queue's source the items that are accepted, and untick those that something objects to.
func (items itemClaims) marks(objections map[string]*objection) (marks []Mark) {
	isAccepted := setOf(items.accepted(objections))
	for _, item := range items.queue.Items {
		done := isAccepted[item.Key]
		if (done || objections[item.Key] != nil) && items.queue.HoldsMark(item) && item.Done != done {
			marks = append(marks, Mark{Key: item.Key, Done: &done})
		}
	}
	return marks
}

// assessStory refuses, once, a story that is marked with no work behind it, or with a criterion taken out of it.
// It returns the objection, or nil.
func (j *Judgement) assessStory(entry *Entry) *objection {
	record, s := j.recordBefore(entry.Key), j.state
	checked := j.items.queue.Markable && s.Progress.Original.Tree != "" && (s.Checks().Any() || s.Terms.Review != nil)
	// In any loop, deleting a box is not doing it.
	lost := record.lostSteps(entry.Item)
	if checked {
		lost = record.lost(entry.Item)
	}
	var fault, advice string
	doubt := Notice{Kind: IdleItem, Item: entry.ID}
	// A reviewer is shown the criteria as they were pinned.
	if len(lost) > 0 && s.Terms.Review == nil {
		fault = "with acceptance criteria removed or reworded (" + List(lost) + ")"
		advice = "They still apply: put them back and meet them"
		doubt.Kind, doubt.Detail = CriteriaDropped, List(lost)
	} else if checked && j.isIdle() && !j.moved(entry) {
		fault = "with no change outside the plan"
		advice = "Do the work or, if none is needed, say why and mark it again"
	}
	switch excuse := record.excuseIn(entry.Item); {
	case fault == "" && excuse != "":
		doubt.Kind, doubt.Detail = TickedAsUndone, Clip(excuse, 200)
		j.doubts = append(j.doubts, doubtOf(doubt, entry.Key))
	case fault == "":
	case (!j.history.RefusedAsStory || j.refusedForWork) && j.canSparePass() && !record.Redone:
		j.history.RefusedAsStory, j.refusedForWork = true, true
		return &objection{why: "it was marked " + fault + ". " + advice}
	default:
		j.doubts = append(j.doubts, doubtOf(doubt, entry.Key))
	}
	return nil
}

// moved reports whether the item was to move the plan, which is work although no other file shows it.
func (j *Judgement) moved(entry *Entry) bool {
	asked := strings.ToLower(entry.Title + entry.Description)
	return j.items.queue.Moved && (strings.Contains(asked, "move") || strings.Contains(asked, "archive"))
}
