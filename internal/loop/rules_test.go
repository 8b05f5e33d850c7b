package loop

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Seeded, unless the command line says otherwise.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestLimitRequest(t *testing.T) {
	for _, row := range []struct {
		limit        Limit
		wanted, want int
	}{
		{Limit{20, 20, true}, 10, 10}, {Limit{20, 20, true}, 21, 20}, {Limit{20, 20, true}, 0, 20}, {Limit{10, 20, true}, 20, 10},
		{Limit{0, 0, true}, 5, 5}, {Limit{20, 20, false}, 40, 40}, {Limit{20, 20, false}, 500, 100}, {Limit{20, 20, false}, 0, 100},
		{Limit{80, 80, false}, 500, 160}, {Limit{160, 80, false}, 500, 160}, {Limit{5, 0, false}, 0, 0},
	} {
		got := row.limit
		if got.Request(row.wanted); got.Max != row.want {
			t.Errorf("%+v asked for %d is %d, want %d", row.limit, row.wanted, got.Max, row.want)
		}
	}
}

func TestClockCountsOnlyActiveTime(t *testing.T) {
	s := New(Terms{}, Limit{}, epoch)
	s.Stop(Paused, Requested, "", epoch.Add(time.Minute))
	s.Restart(epoch.Add(time.Hour))
	s.Tick(epoch.Add(-time.Hour))
	s.Tick(epoch.Add(-time.Hour + time.Second))
	if want := time.Minute + time.Second; s.Clock.Elapsed != want {
		t.Errorf("elapsed = %s, want %s", s.Clock.Elapsed, want)
	}
}

func TestBlockedNamesAnItem(t *testing.T) {
	for _, row := range []struct {
		text, id string
		want     bool
	}{
		{"US-1 needs a key", "US-1", true}, {"no key for US-1.", "US-1", true}, {"US-10 needs a key", "US-1", false},
		{"1.10 is stuck", "1.1", false}, {"1.1 is stuck", "1", false}, {"#2: no disk", "#2", true},
		{"2: no disk", "2", true}, {"all 2 disks are full", "2", false},
	} {
		if got := mentionsID(row.text, row.id); got != row.want {
			t.Errorf("names(%q, %q) = %v", row.text, row.id, got)
		}
	}
}

func TestBoardGivesUpWhatCanNeverStart(t *testing.T) {
	board := NewBoard(Queue{Markable: true, Items: []Item{
		{Key: "a", ID: "a", DependsOn: []string{"b"}}, {Key: "b", ID: "b", DependsOn: []string{"a"}},
		{Key: "c", ID: "c", DependsOn: []string{"nowhere"}}, {Key: "d", ID: "d", DependsOn: []string{"e"}},
		{Key: "e", ID: "e", Priority: 9},
	}})
	if got := strings.Join(board.IDs(Residual), ""); got != "abc" || board.Next().ID != "e" {
		t.Errorf("residual = %s and next = %s, want abc and e", got, board.Next().ID)
	}
}

func drawLoop(t *rapid.T) (State, *Queue) {
	terms := Terms{
		Promise: "DONE", PromiseOnly: rapid.Bool().Draw(t, "promise only"), Rollback: rapid.Bool().Draw(t, "rollback"),
		Verify: []string{"v1", "v2"}[:rapid.IntRange(0, 2).Draw(t, "verify")], Until: []string{"u"}[:rapid.IntRange(0, 1).Draw(t, "until")],
		Patience: new(rapid.IntRange(0, 4).Draw(t, "patience")), Budget: Budget{Tokens: rapid.Int64Range(0, 20).Draw(t, "tokens")},
	}
	if rapid.Bool().Draw(t, "score") {
		terms.Score = &ScoreTerms{Command: "s", Target: "2"}
	}
	if rapid.Bool().Draw(t, "criteria") {
		terms.Criteria = &Criteria{List: []Criterion{{Name: "c", Command: "c"}}}
	}
	limit := rapid.IntRange(1, 12).Draw(t, "limit")
	s := New(terms, Limit{Max: limit, First: limit, Hard: true}, epoch)
	var queue *Queue
	if rapid.Bool().Draw(t, "queue") {
		queue = &Queue{Markable: true, Items: []Item{{Key: "0", ID: "i0", Commands: []string{"own"}}}}
		s.Terms.Queue = &QueueSource{File: "q"}
		s.Work.Begin(*queue, true)
	}
	s.Allowed = s.Commands()
	return s, queue
}

func drawEvidence(t *rapid.T, s State, queue *Queue) Evidence {
	rarely := func(what string) bool { return rapid.IntRange(0, 7).Draw(t, what) == 7 }
	evidence := Evidence{
		Now: epoch, Used: Usage{Tokens: rapid.Int64Range(0, 4).Draw(t, "used")},
		Reply: Reply{Promised: !rarely("no promise"), Ticks: []Tick{{Criterion: "c", Met: !rarely("unticked")}}},
	}
	if rarely("blocked") {
		evidence.Reply.Blocked = []string{rapid.SampledFrom([]string{"no key", "i0 is stuck"}).Draw(t, "reason")}
	}
	if rarely("tampered") {
		evidence.Tampered = []Change{{Path: "test"}}
	}
	if queue != nil {
		if n := len(queue.Items); rarely("discovery") {
			queue.Items = append(queue.Items, Item{Key: fmt.Sprint(n), ID: fmt.Sprint("i", n)})
		}
		for i := range queue.Items {
			queue.Items[i].Done = !rarely("unmarked")
		}
		if !rarely("unreadable") {
			evidence.Queue = queue
		}
	}
	for _, check := range s.Checks().Due(evidence) {
		if check.Result, check.Number = Passed, fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "score")); rarely("trouble") {
			check.Result = rapid.SampledFrom([]Result{Failed, Unavailable}).Draw(t, "result")
		}
		if check.Role == RoleItem || !rarely("result lost") {
			evidence.Checks = append(evidence.Checks, check)
		}
	}
	return evidence
}

func TestNoSequenceOfEventsBreaksAPromise(t *testing.T) {
	endings := map[Status]int{}
	rapid.Check(t, func(t *rapid.T) {
		s, queue := drawLoop(t)
		hardCap := s.Limit.Max
		for s.Status.Active() {
			if rapid.Bool().Draw(t, "edit the limit") {
				s.Limit.Request(rapid.SampledFrom([]int{0, 13, 1000}).Draw(t, "wanted"))
			}
			evidence := drawEvidence(t, s, queue)
			due := len(s.Checks().Due(evidence))
			judgement := Assess(s, evidence)
			claim, outcome := judgement.Claim(), judgement.Conclude(s)
			s = outcome.State
			switch tokens := s.Terms.Budget.Tokens; {
			case claim.Completes != (s.Status == Complete), !slices.Equal(claim.Items, outcome.Record.Settled):
				t.Fatalf("the proofs were asked about %+v, but it is %s and settled %v", claim, s.Status, outcome.Settled)
			case s.Pass > hardCap, s.Status.Active() && tokens > 0 && s.Meter.Used.Tokens >= tokens:
				t.Fatalf("passed a hard cap: %+v", s)
			case s.Status != Complete:
			case len(evidence.Checks) < due, slices.ContainsFunc(evidence.Checks, func(c Check) bool { return c.Result != Passed }):
				t.Fatalf("complete with the checks %+v", evidence.Checks)
			case len(evidence.Tampered) > 0, s.Terms.PromiseOnly && !evidence.Reply.Promised, s.Terms.Score != nil && s.Progress.Scores.Current == "1":
				t.Fatalf("complete with %+v", evidence)
			case queue != nil && (evidence.Queue == nil || slices.ContainsFunc(queue.Items, func(i Item) bool { return !i.Done })):
				t.Fatalf("complete with the queue %+v", evidence.Queue)
			}
			if s.Verdicts().OfLoop().Verdict == Verified && (s.Status != Complete || due == 0) {
				t.Fatalf("verified as %s, with %d checks", s.Status, due)
			}
		}
		if s.Reason == "" {
			t.Fatalf("ended as %s without a word", s.Status)
		}
		endings[s.Status]++
	})
	if len(endings) != 5 {
		t.Errorf("the sequences reached only these endings: %v", endings)
	}
}
