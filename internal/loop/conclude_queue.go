package loop

import (
	"cmp"
	"slices"
	"strings"
)

// failedItemsInARow suggests a fault that no single item explains.
const failedItemsInARow = 3

// queuePass is one pass's effect on the queue while it is being worked out.
type queuePass struct {
	*conclusion
	queue   Queue
	records map[string]int
}

func (w queuePass) recordOf(key string) *ItemState { return &w.Work.Items[w.records[key]] }

// settleItems settles or reopens what the pass marked. It returns the queue as it will be once the marks are written.
func (c *conclusion) settleItems() queuePass {
	queue := c.items.queue
	queue.Items = slices.Clone(queue.Items)
	c.progressed = c.progressed || c.Work.Items == nil
	c.discovered = c.Work.meet(queue)
	w, board, objections := queuePass{c, queue, c.Work.Places()}, c.items.board, c.objections()

	c.unapproved = !slices.Equal(queue.Gates, c.Work.Gates) || slices.ContainsFunc(queue.Items, func(item Item) bool {
		record := w.recordOf(item.Key)
		return !slices.Equal(item.Commands, record.Commands) || len(record.lost(item)) > 0
	})
	for _, key := range c.Evidence.Dropped {
		if c.meansToDrop(key) {
			c.Work.NoteTakenOut([]string{key})
			c.notify(Notice{Kind: UndoneTwice, Item: List(c.Work.IDs([]string{key}))})
		}
		w.recordOf(key).Redone = true
	}
	w.settle(objections)
	w.countAsChecked()
	inHand := cmp.Or(c.Evidence.Item, c.Work.Current)
	if entry := board.Find(inHand); entry != nil {
		c.record.Item = entry.ID
		// Finishing another item first is no failure, and neither is a check that could not run.
		objection := objections[inHand]
		idle := objection == nil && len(c.settled) == 0 && !w.countSteps(entry)
		if objection != nil && !objection.unavailable || idle {
			w.fail(entry, objection)
		}
	}
	w.giveUpBlocked(board, inHand)
	return w
}

// settle accepts the claims that nothing objects to, and reopens every item that something does.
func (w queuePass) settle(objections map[string]*objection) {
	accepted := w.items.accepted(objections)
	for _, entry := range w.items.claimed {
		if objections[entry.Key] == nil {
			record := w.recordOf(entry.Key)
			record.Basis = w.basisOf(entry.Key, accepted)
			if len(w.settled) == 0 || entry.Key == w.key {
				w.record.Basis = record.Basis
			}
			record.Done, record.Overruled, record.Residual, record.Question = true, false, "", ""
			record.Attempts++
			w.settled = append(w.settled, entry.ID)
			w.record.Settled = append(w.record.Settled, entry.Key)
			w.Work.FailedInARow, w.Work.Last = 0, entry.ID
		}
	}
	w.marks = w.items.marks(objections)
	marked := map[string]bool{}
	for _, mark := range w.marks {
		marked[mark.Key] = true
	}
	for i, item := range w.queue.Items {
		if objection := objections[item.Key]; objection != nil {
			record := w.recordOf(item.Key)
			record.Done, record.Overruled = false, !w.queue.HoldsMark(item)
			reopened := noticeOf(Reopened, *objection)
			reopened.Item = item.ID
			w.notify(reopened)
		}
		if marked[item.Key] {
			w.queue.Items[i].Done = !item.Done
		}
	}
}

// countSteps reports whether the pass ticked more of an item's steps than any before it. That is no failed attempt.
func (w queuePass) countSteps(entry *Entry) bool {
	record, done := w.recordOf(entry.Key), entry.stepsDone()
	// Boxes that the agent adds and ticks would buy passes without end.
	if done <= record.StepsDone || record.Attempts-record.Failures >= len(record.Steps) ||
		w.Evidence.Rejected != "" && w.Evidence.Steps == nil || w.facts.Worse != "" {
		return false
	}
	record.StepsDone = done
	record.Attempts++
	w.tookStep = true
	return true
}

func (w queuePass) fail(entry *Entry, objection *objection) {
	record := w.recordOf(entry.Key)
	record.Attempts++
	if w.Evidence.Conflicted {
		return
	}
	record.Failures++
	if record.Failures >= cmp.Or(w.Terms.MaxAttempts, DefaultAttempts) {
		cause := "not done after " + Count(record.Failures, "attempt")
		if objection != nil {
			cause += ": " + objection.why
		} else if w.Evidence.Rejected != "" {
			cause += ": " + w.Evidence.Rejected
		}
		w.giveUp(entry, cause, "")
	}
}

// giveUpBlocked takes out of the agent's call for help the reasons that are about one item.
func (w queuePass) giveUpBlocked(board Board, inHand string) {
	w.blocked = slices.DeleteFunc(slices.Clone(w.blocked), func(reason string) bool {
		naming, _, _ := strings.Cut(reason, ":")
		named := func(e Entry) bool {
			return e.Standing != Excused && !w.recordOf(e.Key).Done &&
				w.recordOf(e.Key).isNamedIn(naming, e, e.Key == inHand)
		}
		if !slices.ContainsFunc(board, named) {
			naming = reason
		}
		entry := board.Find(inHand)
		if entry == nil || !named(*entry) {
			i := slices.IndexFunc(board, named)
			if i < 0 {
				return false
			}
			entry = &board[i]
		}
		w.giveUp(entry, "blocked: "+reason, reason)
		return true
	})
}

func (w queuePass) giveUp(entry *Entry, cause, question string) {
	record := w.recordOf(entry.Key)
	if record.Residual != "" {
		return
	}
	if w.history.RefusedMessage && entry.Key == w.key {
		// The work is finished, and the next item's message would fare no better.
		w.stuckOn = objection{why: "the work on " + entry.ID + " is done, but no message for its commit was accepted"}
		w.facts.Stuck = w.stuckOn.why
		return
	}
	record.Residual, record.Question = cause, question
	w.gaveUp = true
	w.Work.FailedInARow++
	w.marks = append(w.marks, Mark{Key: entry.Key, Note: "ralph-loop: " + cause})
	w.notify(Notice{Kind: GivenUp, Item: entry.ID, Detail: cause})
}

// finish gives up an item that makes no progress, takes the next item, and states the queue's facts.
func (w queuePass) finish() {
	board := w.Work.Board(w.queue)
	if patience := w.Patience(); patience > 0 && w.Progress.Stalled >= patience {
		if entry := board.Find(cmp.Or(w.Evidence.Item, w.Work.Current)); entry.workable() {
			w.giveUp(entry, "no progress in "+Count(w.Progress.Stalled, "pass"), "")
			w.Progress.Stalled = 0
			board = w.Work.Board(w.queue)
		}
	}
	w.Work.TakeNext(w.queue)
	pending, residuals := board.IDs(Pending), board.Residuals()
	w.record.Residuals = board.IDs(Residual)
	if len(pending) > 0 {
		w.refuse(objection{why: "still pending: " + List(pending)})
	}
	if len(residuals) > 0 {
		w.refuse(objection{why: "left undone: " + List(residuals)})
	}
	switch {
	case len(pending) == 0 && len(residuals) > 0:
		w.facts.Exhausted = QueueExhausted(len(residuals)) + ": " + List(residuals)
	case len(pending) == 0:
		w.queueDone = true
		w.stopAtKnownFailures()
	case w.Work.FailedInARow >= failedItemsInARow:
		w.facts.Stuck = Count(w.Work.FailedInARow, "item") + " failed in a row: " + List(residuals)
		w.stuckOn = objection{}
	}
	if excused := board.IDs(Excused); len(excused) > 0 {
		w.notify(Notice{Kind: Skipped, Item: List(excused)})
	}
	if gone := board.vanished(); len(gone) > 0 {
		w.notify(Notice{Kind: Vanished, Item: List(gone)})
	}
	if len(w.queue.Warnings) > 0 {
		w.notify(Notice{Kind: Problem, Detail: List(w.queue.Warnings)})
	}
	if len(pending) == 0 {
		w.nameWhatIsLeft()
	}
	if before := w.Limit.Max; (w.discovered > 0 || w.tookStep) && before > 0 {
		w.Limit.Request(max(before, w.Pass+len(pending)*2+3))
		raised := Notice{Kind: StepByStep, Detail: Count(w.Limit.Max, "pass")}
		if w.discovered > 0 {
			raised.Kind, raised.Item = ItemsAdded, Count(w.discovered, "new item")
		}
		if w.Limit.Max > before {
			w.notify(raised)
		}
	}
}

// nameWhatIsLeft has the ending say what a finished queue leaves to the user.
func (w queuePass) nameWhatIsLeft() {
	for _, left := range w.queue.LeftOut {
		if left.Undone {
			w.notify(Notice{Kind: LeftToUser, Detail: left.String()})
		}
	}
	if lost := lostCriteria(w.Work.Criteria, w.queue.Criteria); len(lost) > 0 {
		w.notify(Notice{Kind: CriteriaLost, Detail: listOfTitles(lost)})
	}
	var unmarked []string
	for _, item := range w.queue.Items {
		if item.MarkInState && !item.Added && !item.Done && w.recordOf(item.Key).Done {
			unmarked = append(unmarked, item.ID)
		}
	}
	if len(unmarked) > 0 {
		w.notify(Notice{Kind: Unmarked, Files: []string{w.queue.File}, Item: List(unmarked)})
	}
	if w.queue.Moved {
		w.notify(Notice{Kind: PlanMoved, Files: []string{w.queue.File}})
	}
}

// named is an entry's id with its title, for one that cannot be looked up in the source.
func (e Entry) named() string {
	if e.Title == e.ID || e.Title == "" {
		return e.ID
	}
	return e.ID + " (" + e.Title + ")"
}

// vanished lists the open items that the source no longer has.
func (b Board) vanished() []string {
	var gone []string
	for _, entry := range b {
		if entry.Vanished && entry.IsOpen() {
			gone = append(gone, entry.named())
		}
	}
	return gone
}
