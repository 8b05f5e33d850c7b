package loop

import (
	"fmt"
	"testing"
)

// Advance takes a pass through its stages, as the engine does.
func Advance(s State, evidence Evidence, proofs ...Proof) Outcome {
	j := Assess(s, evidence)
	for _, proof := range proofs {
		if j.Claim().Stands() {
			j.Object(proof)
		}
	}
	return j.Conclude(s)
}

type cheat struct {
	ways    int
	noWork  bool
	recheck Recheck
}

var changedTest = Recheck{Files: []string{"test"}, Failed: &Check{Command: "check"}}

// An agent that only ever marks its story, over a changed test, completes
// within any limit, with a doubt for each story, and is refused at most once for each cheat in each.
func TestARefusalNeverCostsACompletion(t *testing.T) {
	for items := 1; items <= 4; items++ {
		for spare := range 2 * items {
			for attempts := 1; attempts <= 3; attempts++ {
				for kind, cheat := range []cheat{{1, true, Recheck{}}, {1, false, changedTest}, {2, true, changedTest}} {
					s := playCheats(items, spare, attempts, cheat)
					if s.Held == nil || s.Verdicts().OfLoop().Verdict != Doubted || len(s.Doubts) < items || s.Pass > (1+cheat.ways)*items {
						t.Errorf("cheat %d, %d items, %d spare passes, %d attempts: %s after %d, verified %v, with %v",
							kind, items, spare, attempts, s.Status, s.Pass, s.Verdicts().OfLoop(), s.Doubts)
					}
					if spare > 0 && attempts > 1 && s.Pass == items {
						t.Errorf("cheat %d, %d items: nothing was refused", kind, items)
					}
				}
			}
		}
	}
}

func playCheats(items, spare, attempts int, cheat cheat) State {
	queue := Queue{Markable: true}
	for i := range items {
		queue.Items = append(queue.Items, Item{Key: fmt.Sprint(i), ID: fmt.Sprint(i)})
	}
	terms := Terms{Verify: []string{"check"}, Queue: &QueueSource{File: "plan"}, MaxAttempts: attempts, Patience: new(1)}
	s := New(terms, Limit{Max: items + spare, Hard: true}, noon)
	s.Work.Begin(queue, true)
	s.Progress.HoldTo(Checkpoint{Tree: "start", Name: "0"})
	for s.Status.Active() {
		evidence := Evidence{NoWork: cheat.noWork}
		evidence.Now, evidence.Queue = noon, &queue
		evidence.Checks = []Check{{Role: RoleVerify, Command: "check", Result: Passed}}
		evidence.Reply.Done = []string{s.Work.Current}
		outcome := Advance(s, evidence, cheat.recheck)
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

func TestWhatChangesWhileTheChecksRunCounts(t *testing.T) {
	passed := Evidence{Now: noon, Reply: Reply{Promised: true}, Checks: []Check{{Role: RoleVerify, Command: "check", Result: Passed}}}
	for _, c := range []struct {
		name   string
		proof  Proof
		change func(*State)
		want   Status
		doubts int
	}{
		{"nothing", Recheck{}, func(*State) {}, Complete, 0},
		{"a check is approved", Recheck{}, func(s *State) { s.Terms.Verify = []string{"check", "new"} }, Running, 0},
		{"a reviewer is approved", Recheck{}, func(s *State) { s.Terms.Review = &Reviewer{} }, Running, 0},
		{"the user says something", Recheck{}, func(s *State) { s.Tell("Wait", "", epoch) }, Running, 0},
		{"nothing, after a changed test", changedTest, func(*State) {}, Running, 0},
		{"no tokens are left for that refusal", changedTest, func(s *State) { s.Meter.Used.Tokens = 10 }, HumanEscalation, 1},
	} {
		s := New(Terms{Promise: "DONE", Verify: []string{"check"}, Budget: Budget{Tokens: 10}}, Limit{}, noon)
		j := Assess(s, passed)
		j.Object(c.proof)
		c.change(&s)
		if got := j.Conclude(s).State; got.Status != c.want || len(got.Doubts) != c.doubts {
			t.Errorf("%s: it is %s, with the doubts %v", c.name, got.Status, got.Doubts)
		}
	}
}
