package migrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
)

// convertItems fits a loop to its list as that is read now. The ticks in a plan say what is done under either
// reading, so the records of release 0.1.0 follow the new one. Where that would lose progress, or where release 0.2.0
// found other items, the loop gets a copy of those that it had.
func (c *conversion) convertItems() error {
	if c.Terms.Queue == nil || c.Terms.Queue.File == "" {
		return nil
	}
	whole := loop.QueueSource{File: queue.Of(c.Root, c.State).Locate()}
	content, err := disk.ReadText(disk.Resolve(c.Root, whole.File))
	if err != nil || len(c.Work.Items) == 0 {
		// If the list comes back, its items are recognised as reworded ones are.
		return nil
	}
	if c.stored.Get("terms.queue.structured").Bool() {
		return c.keepItems(content)
	}
	now, err := queue.Source{QueueSource: whole, Root: c.Root, Underway: true}.Load()
	if err != nil && !errors.Is(err, queue.ErrUnclear) && !isBoxless(whole.File, content) {
		return nil
	}
	places := placesOf(c.Work.Items, now)
	// An item that is gone from the file stays on the loop's record, as it was.
	present := slices.DeleteFunc(slices.Clone(c.Work.Items), func(record loop.ItemState) bool {
		_, placed := places[record.Key]
		return !placed && !strings.Contains(content, strings.TrimSuffix(record.Title, clipMark))
	})
	items, sameKeys := map[int]bool{}, true
	for key, p := range places {
		items[p.item], sameKeys = true, sameKeys && now.Items[p.item].Key == key
	}
	regrouped := len(items) < len(present)
	// A shard's boxes may be a part of an item whose other steps are another shard's.
	inParts := regrouped || slices.ContainsFunc(present, func(record loop.ItemState) bool {
		return len(now.Items) > 0 && len(now.Items[places[record.Key].item].Steps) > 1
	})
	tickedInFile := now.Markable && !isBoxless(whole.File, content)
	switch {
	case sameKeys && !inParts:
		return nil
	case inParts && (!tickedInFile || len(c.Terms.Queue.Share) > 0 || c.hasAttempts()):
		return c.copyItems(content)
	case regrouped:
		c.say("after an upgrade, the boxes of " + whole.File + " make " + loop.Count(len(items), "item") + ", not " +
			strconv.Itoa(len(present)) + "; their ticks still count")
	}
	c.regroup(now, places, present)
	return nil
}

// keepItems copies the items of release 0.2.0, if one that is still in the file is no longer read from it.
func (c *conversion) keepItems(content string) error {
	now, err := queue.Of(c.Root, c.State).Load()
	if c.Status == loop.Complete || err != nil && !errors.Is(err, queue.ErrUnclear) {
		return nil
	}
	inFile := wordingOf(content)
	for _, entry := range c.Work.Board(now) {
		if entry.Vanished && strings.Contains(inFile, strings.TrimSuffix(wordingOf(entry.Title), clipMark)) {
			return c.copyItems(content)
		}
	}
	return nil
}

// regroup makes a record for each of today's items from those of its boxes. present are the records to replace.
func (c *conversion) regroup(now loop.Queue, places map[string]place, present []loop.ItemState) {
	var fresh loop.Work
	fresh.Begin(now, false)
	boxes, replaced := make([][]loop.ItemState, len(now.Items)), map[string]bool{}
	c.renamed = renaming{}
	for _, old := range present {
		replaced[old.Key] = true
		if p, placed := places[old.Key]; placed {
			boxes[p.item] = append(boxes[p.item], old)
		} else {
			c.renamed.add(old, loop.ItemState{Key: old.Key, ID: old.Title})
		}
	}
	var records []loop.ItemState
	for i, record := range fresh.Items {
		if len(boxes[i]) > 0 {
			record = sumUp(record, boxes[i])
			records = append(records, record)
		}
		for _, old := range boxes[i] {
			c.renamed.add(old, record)
		}
	}
	gone := slices.DeleteFunc(c.Work.Items, func(old loop.ItemState) bool { return replaced[old.Key] })
	c.Work.Items, c.Work.Criteria = slices.Concat(records, gone), fresh.Criteria
	c.renamed.inState(&c.State)
}

// sumUp gives an item's new record the history of its boxes.
func sumUp(record loop.ItemState, boxes []loop.ItemState) loop.ItemState {
	record.Excused = !slices.ContainsFunc(boxes, func(box loop.ItemState) bool { return !box.Excused })
	record.Done = !slices.ContainsFunc(boxes, func(box loop.ItemState) bool { return !box.Done && !box.Excused }) &&
		slices.ContainsFunc(boxes, func(box loop.ItemState) bool { return box.Done })
	for _, box := range boxes {
		record.Commands = append(record.Commands, box.Commands...)
		record.Retry, record.Overruled = record.Retry || box.Retry, record.Overruled || box.Overruled
		if record.Done || !box.Done {
			// A finished box's attempts are not held against the steps that are left.
			record.Attempts += box.Attempts
			record.Failures = max(record.Failures, box.Failures)
			record.Residual = cmp.Or(record.Residual, box.Residual)
			record.Question = cmp.Or(record.Question, box.Question)
		}
	}
	return record
}

// copyItems makes the loop's records its list. content is the file's, which has their titles in full.
func (c *conversion) copyItems(content string) error {
	file := c.Terms.Queue.File
	c.say("after an upgrade, this loop has its own copy of the items of " + file +
		", and neither reads nor marks that file")
	var list []object
	c.renamed = renaming{}
	for i, old := range c.Work.Items {
		record := &c.Work.Items[i]
		if isFingerprint(old.Key) {
			record.Key = "#" + strconv.Itoa(i+1)
		}
		record.ID = ""
		c.renamed.add(old, *record)
		if start, clipped := strings.CutSuffix(old.Title, clipMark); clipped {
			_, rest, _ := strings.Cut(content, start)
			rest, _, _ = strings.Cut(rest, "\n")
			old.Title = start + rest
		}
		record.Acceptance = slices.Concat(old.Acceptance, old.Steps)
		record.Steps, record.StepsDone = nil, 0
		list = append(list, object{
			"id": record.Key, "title": old.Title, "description": "See " + file + ".",
			"acceptance": record.Acceptance,
		})
	}
	inline, err := json.Marshal(list)
	c.Terms.Queue.File, c.Terms.Queue.Inline = "", string(inline)
	c.renamed.inState(&c.State)
	return err
}
