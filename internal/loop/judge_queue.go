package loop

import (
	"cmp"
	"slices"
)

// failedItemsInARow suggests a fault that no single item explains.
const failedItemsInARow = 3

// queuePass is one pass's effect on the queue while it is being worked out.
type queuePass struct {
	*judgement
	queue   Queue
	records map[string]int
}

func (w queuePass) recordOf(key string) *ItemState { return &w.Work.Items[w.records[key]] }

// judgeClaims settles or reopens what the pass marked. It returns the queue as it will be once the marks are written.
func (j *judgement) judgeClaims() queuePass {
	queue := *j.evidence.Queue
	queue.Items = slices.Clone(queue.Items)
	if j.Work.Items == nil {
		j.Work.Begin(queue, false)
		j.Work.Current = ""
		j.progressed = true
	}
	for i, item := range queue.Items {
		if item.Key == j.evidence.Item && j.evidence.Steps != nil {
			queue.Items[i].Steps = j.evidence.Steps
		}
	}
	board := j.Work.Board(queue)
	claimed := j.Work.claims(board, j.evidence.Reply, j.key)
	j.Work.Items = slices.Clone(j.Work.Items)
	w := queuePass{j, queue, j.Work.index()}
	for _, item := range queue.Items {
		if _, known := w.records[item.Key]; !known {
			w.records[item.Key] = len(j.Work.Items)
			j.Work.Items = append(j.Work.Items, newRecord(item))
			j.discovered++
		} else if queue.holdsMark(item) && !item.Done {
			w.recordOf(item.Key).Done = false
		}
	}

	j.unapproved = !slices.Equal(queue.Gates, j.Work.Gates)
	for _, item := range queue.Items {
		record := w.recordOf(item.Key)
		j.unapproved = j.unapproved || !slices.Equal(item.Commands, record.Commands) ||
			len(record.lost(item)) > 0
		if len(item.Commands) > 0 && len(record.Commands) == 0 && !record.Excused {
			j.unchecked = append(j.unchecked, item.ID)
		}
	}

	objections := w.objections(board, claimed)
	w.settle(claimed, objections)
	inHand := cmp.Or(j.evidence.Item, j.Work.Current)
	if entry := board.Find(inHand); entry != nil {
		j.record.Item = entry.ID
		// Finishing another item first is no failure, and neither is a check that could not run.
		objection := objections[inHand]
		idle := objection == nil && len(j.settled) == 0 && !w.countSteps(entry)
		if objection != nil && !objection.unavailable || idle {
			w.fail(entry, objection)
		}
	}
	w.giveUpBlocked(board, inHand)
	return w
}

// settle accepts the claims that nothing objects to, and reopens every item that something does.
func (w queuePass) settle(claimed []*Entry, objections map[string]*objection) {
	for _, entry := range claimed {
		if objections[entry.Key] == nil {
			record := w.recordOf(entry.Key)
			record.Done, record.Overruled, record.Residual, record.Question = true, false, "", ""
			record.Attempts++
			w.settled = append(w.settled, entry.ID)
			w.record.Settled = append(w.record.Settled, entry.Key)
			w.Work.FailedInARow, w.Work.Last = 0, entry.ID
		}
	}
	accepted := setOf(w.record.Settled)
	for i := range w.queue.Items {
		item := &w.queue.Items[i]
		done, objection := accepted[item.Key], objections[item.Key]
		if objection != nil {
			record := w.recordOf(item.Key)
			record.Done, record.Overruled = false, !w.queue.holdsMark(*item)
			reopened := noticeOf(Reopened, *objection)
			reopened.Item = item.ID
			w.notify(reopened)
		}
		if (done || objection != nil) && w.queue.holdsMark(*item) && item.Done != done {
			item.Done = done
			w.marks = append(w.marks, Mark{Key: item.Key, Done: &done})
		}
	}
}

// objections says, by key, why a mark cannot stand.
func (w queuePass) objections(board Board, claimed []*Entry) map[string]*objection {
	objections := map[string]*objection{}
	object := func(key, why string) { objections[key] = &objection{why: why} }
	general := cmp.Or(w.evidence.rejection(), objection{why: w.facts.Worse})
	if broken := w.Progress.Regression(w.evidence.Checks); broken != nil {
		general = objection{why: broken.Problem() + ", and it passed before", check: broken.Command}
	}
	if len(w.evidence.Tampered) > 0 {
		general = objection{why: "protected files were changed"}
	}
	keyOf := map[string]string{}
	for _, entry := range board {
		if entry.Standing == Done && w.recordOf(entry.Key).Attempts > 0 {
			keyOf[entry.ID] = entry.Key
		}
	}
	for _, entry := range claimed {
		keyOf[entry.ID] = entry.Key
		// A merge that is taken back for one of these objections comes here as rejected, and still counts as refused.
		if general.why == "" || w.evidence.Merged {
			if objection := cmp.Or(w.judgeStory(entry), w.objection); objection != nil {
				objections[entry.Key], w.storyObjection = objection, objection.why
			}
		}
		if general.why != "" && objections[entry.Key] == nil {
			objections[entry.Key] = &general
		}
	}
	for _, key := range w.evidence.Dropped {
		// Only once, or two items that undo each other by design would never end.
		if record := w.recordOf(key); record.Redone {
			w.notify(Notice{Kind: UndoneTwice, Item: List(w.Work.IDs([]string{key}))})
		} else {
			record.Redone = true
			object(key, "its work is gone from the files. Do it again or, if that was meant, mark it again")
		}
	}
	if w.facts.Worse != "" && w.evidence.Rejected == "" {
		for _, key := range w.Progress.SinceGood {
			object(key, "the rollback takes its work too, since no pass after it had every check's result")
		}
	}
	for _, check := range w.evidence.Checks {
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

// countSteps reports whether the pass ticked more of an item's steps than any before it. That is no failed attempt.
func (w queuePass) countSteps(entry *Entry) bool {
	record, done := w.recordOf(entry.Key), entry.stepsDone()
	// Boxes that the agent adds and ticks would buy passes without end.
	if done <= record.StepsDone || record.Attempts-record.Failures >= len(record.Steps) ||
		w.evidence.Rejected != "" && w.evidence.Steps == nil || w.facts.Worse != "" {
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
	if w.evidence.Conflicted {
		return
	}
	record.Failures++
	if record.Failures >= cmp.Or(w.Terms.MaxAttempts, DefaultAttempts) {
		cause := "not done after " + Count(record.Failures, "attempt")
		if objection != nil {
			cause += ": " + objection.why
		} else if w.evidence.Rejected != "" {
			cause += ": " + w.evidence.Rejected
		}
		w.giveUp(entry, cause, "")
	}
}

// giveUpBlocked takes out of the agent's call for help the reasons that are about one item.
func (w queuePass) giveUpBlocked(board Board, inHand string) {
	w.blocked = slices.DeleteFunc(slices.Clone(w.blocked), func(reason string) bool {
		named := func(e Entry) bool {
			return e.Standing != Excused && !w.recordOf(e.Key).Done &&
				w.recordOf(e.Key).isNamedIn(reason, e, e.Key == inHand)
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
		if entry := board.Find(cmp.Or(w.evidence.Item, w.Work.Current)); entry.workable() {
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
		if item.MarkInState && !item.Done && w.recordOf(item.Key).Done {
			unmarked = append(unmarked, item.ID)
		}
	}
	if len(unmarked) > 0 {
		w.notify(Notice{Kind: Unmarked, Files: []string{w.queue.File}, Item: List(unmarked)})
	}
	if w.queue.File != "" && w.queue.File != w.Terms.Queue.File {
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
		if entry.Vanished && entry.open() {
			gone = append(gone, entry.named())
		}
	}
	return gone
}
