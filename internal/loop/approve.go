package loop

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Commands lists every command that the terms and the pinned queue would have us run.
func (s State) Commands() []string {
	commands := s.Checks().Commands()
	if s.Terms.Review != nil {
		commands = append(commands, s.Terms.Review.Command)
		commands = append(commands, slices.Sorted(maps.Values(s.Providers))...)
	}
	if s.Terms.Branch != "" {
		commands = append(commands, CommitCommand)
	}
	seen := map[string]bool{"": true}
	commands = append(commands, s.Terms.OnPass, s.Terms.OnPause, s.Terms.OnEnd)
	return slices.DeleteFunc(commands, func(command string) bool {
		repeated := seen[command]
		seen[command] = true
		return repeated
	})
}

// Approve returns the loop as it would be if the user approved all that waits, and one line for each
// thing that waits. queue is nil if there is none to read, and protected holds the present hashes of
// the protected files, or is nil to leave them out.
func (s State) Approve(queue *Queue, protected map[string]string) (State, []string) {
	var waiting []string
	next := s
	if edited := s.Found.Edited; edited != nil {
		waiting = termChanges(s.Terms, *edited)
		next.Terms, next.Found.Edited = *edited, nil
	}
	if queue != nil {
		waiting = append(waiting, next.Work.approve(*queue)...)
	}
	if protected != nil {
		for _, path := range slices.Sorted(maps.Keys(s.Protected)) {
			if protected[path] != s.Protected[path] {
				waiting = append(waiting, "accept the change to the protected file "+path)
				next.Protected, next.Progress.Tampered = protected, 0
			}
		}
	}
	allowed := setOf(s.Allowed)
	next.Allowed = next.Commands()
	for _, command := range next.Allowed {
		if !allowed[command] {
			waiting = append(waiting, "run: "+command)
		}
	}
	if !s.Status.Active() {
		waiting = append(waiting, next.acceptDoubts()...)
	}
	if s.Held != nil {
		waiting = append(waiting, next.completeOnApproval()...)
	}
	return next, waiting
}

// approve takes the source's commands as they are now, and lets go of the items that it dropped.
func (w *Work) approve(queue Queue) (waiting []string) {
	if w.Items == nil {
		w.Begin(queue, true)
		return nil
	}
	noteDropped := func(owner string, before, after []string) {
		for _, command := range before {
			if !slices.Contains(after, command) {
				waiting = append(waiting, "drop from "+owner+" the check: "+command)
			}
		}
	}
	board, before := w.Board(queue), *w
	records := before.Places()
	noteDropped("the queue", w.Gates, queue.Gates)
	for _, criterion := range lostCriteria(w.Criteria, queue.Criteria) {
		waiting = append(waiting, "drop from the plan the criterion: "+criterion)
	}
	w.Items, w.Gates, w.Criteria = make([]ItemState, 0, len(board)), queue.Gates, queue.Criteria
	for _, entry := range board {
		i, known := records[entry.Key]
		record := newRecord(entry.Item)
		if known {
			record = before.Items[i]
		}
		switch {
		case entry.Vanished && entry.IsOpen():
			waiting = append(waiting, "drop the item "+entry.named()+", which is gone from the queue")
			continue
		case !known && len(entry.Commands) == 0:
			// The next pass finds it, and raises the limit for it.
			continue
		case !entry.Vanished:
			noteDropped(entry.ID, record.Commands, entry.Commands)
			record.Commands = entry.Commands
			for _, criterion := range record.lost(entry.Item) {
				waiting = append(waiting, "drop from "+entry.ID+" the acceptance criterion: "+criterion)
				record.Acceptance, record.Steps = entry.Acceptance, Without(record.Steps, []string{criterion})
			}
		}
		w.Items = append(w.Items, record)
	}
	w.TakeNext(queue)
	return waiting
}

// termChanges describes each term that differs. It goes by the fields of Terms, so that a new term
// cannot be approved unseen.
func termChanges(before, after Terms) []string {
	var changes []string
	old, changed := reflect.ValueOf(before), reflect.ValueOf(after)
	for i := range old.NumField() {
		if from, to := describeValue(old.Field(i)), describeValue(changed.Field(i)); from != to {
			changes = append(changes, "change "+fieldName(old.Type().Field(i))+" from "+from+" to "+to)
		}
	}
	return changes
}

// SameAs reports whether two sets of terms ask for the same.
func (t Terms) SameAs(other Terms) bool { return len(termChanges(t, other)) == 0 }

func fieldName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func describeValue(value reflect.Value) string {
	var parts []string
	switch kind := value.Kind(); {
	case value.IsZero(), kind == reflect.Slice && value.Len() == 0:
		return "none"
	case kind == reflect.Pointer && value.Elem().CanInt():
		// A 0 that was given is not "none".
		return strconv.FormatInt(value.Elem().Int(), 10)
	case kind == reflect.Pointer:
		return describeValue(value.Elem())
	case kind == reflect.String:
		return strconv.Quote(value.String())
	case kind == reflect.Bool, value.CanFloat(), value.CanInt():
		return fmt.Sprint(value.Interface())
	case kind == reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, describeValue(value.Index(i)))
		}
	default:
		for i := range value.NumField() {
			if !value.Field(i).IsZero() {
				parts = append(parts, fieldName(value.Type().Field(i))+" "+describeValue(value.Field(i)))
			}
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
