package loop

import (
	"fmt"
	"testing"
)

// An agent that only ever marks its story, over a changed test, completes
// within any limit, with a doubt for each story, and is refused at most once for each.
func TestARefusalNeverCostsACompletion(t *testing.T) {
	for items := 1; items <= 4; items++ {
		for spare := range 2 * items {
			for attempts := 1; attempts <= 3; attempts++ {
				for kind, cheat := range []Evidence{
					{NoWork: true},
					{Recheck: Recheck{Files: []string{"test"}, Failed: &Check{Command: "check"}}},
					{NoWork: true, Recheck: Recheck{Files: []string{"test"}, Failed: &Check{Command: "check"}}},
				} {
					s := playCheats(items, spare, attempts, cheat)
					if s.Status != Complete || s.Verified || len(s.Doubts) < items || s.Pass > 2*items {
						t.Errorf("cheat %d, %d items, %d spare passes, %d attempts: %s after %d, verified %v, with %v",
							kind, items, spare, attempts, s.Status, s.Pass, s.Verified, s.Doubts)
					}
					if spare > 0 && attempts > 1 && s.Pass == items {
						t.Errorf("cheat %d, %d items: nothing was refused", kind, items)
					}
				}
			}
		}
	}
}

func playCheats(items, spare, attempts int, cheat Evidence) State {
	queue := Queue{Markable: true}
	for i := range items {
		queue.Items = append(queue.Items, Item{Key: fmt.Sprint(i), ID: fmt.Sprint(i)})
	}
	terms := Terms{Verify: []string{"check"}, Queue: &QueueSource{File: "plan"}, MaxAttempts: attempts, Patience: new(1)}
	s := New(terms, Limit{Max: items + spare, Hard: true}, noon)
	s.Work.Begin(queue, true)
	s.Progress.HoldTo(Checkpoint{Tree: "start", Name: "0"})
	for s.Status.Active() {
		evidence := cheat
		evidence.Now, evidence.Queue = noon, &queue
		evidence.Checks = []Check{{Role: RoleVerify, Command: "check", Result: Passed}}
		evidence.Reply.Done = []string{s.Work.Current}
		outcome := Advance(s, evidence)
		for i := range queue.Items {
			queue.Items[i].Done = outcome.State.Work.Items[i].Done
		}
		s = outcome.State
	}
	return s
}

func TestAReviewThatWasLeftOutNeverPasses(t *testing.T) {
	s := New(Terms{Promise: "DONE", Review: &Reviewer{}}, Limit{}, noon)
	if got := Advance(s, Evidence{Reply: Reply{Promised: true}}).State; got.Status != Running || got.Progress.Unavailable != 1 {
		t.Errorf("it is %s, with %d passes unavailable", got.Status, got.Progress.Unavailable)
	}
}
