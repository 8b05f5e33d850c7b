package loop

import (
	"testing"
	"time"
)

func TestOnlyWaited(t *testing.T) {
	plain := New(Terms{Promise: "DONE"}, Limit{Max: 5}, time.Time{})
	checked := plain
	checked.Terms.Verify, checked.Progress.Tree, checked.Progress.Met = []string{"make"}, "a", []string{"old"}
	same := Checkpoint{Tree: "a"}
	for name, c := range map[string]struct {
		s        State
		evidence Evidence
		want     bool
	}{
		"nothing":          {checked, Evidence{Checkpoint: same}, true},
		"notes":            {checked, Evidence{Checkpoint: Checkpoint{Tree: "b"}, Changes: []Change{{Path: ProgressFile}}}, true},
		"a change":         {checked, Evidence{Checkpoint: Checkpoint{Tree: "b"}, SaysItWaits: true}, false},
		"a nested change":  {checked, Evidence{Checkpoint: same, NestedChanged: true}, false},
		"blocked":          {checked, Evidence{Checkpoint: same, Reply: Reply{Blocked: []string{"why"}}}, false},
		"an item":          {checked, Evidence{Checkpoint: same, Reply: Reply{Done: []string{"1"}}}, false},
		"a near miss":      {checked, Evidence{Checkpoint: same, Reply: Reply{NearMiss: true}}, false},
		"a mention":        {checked, Evidence{Checkpoint: same, Reply: Reply{NearMiss: true}, SaysItWaits: true}, true},
		"an old tick":      {checked, Evidence{Checkpoint: same, Reply: Reply{Ticks: []Tick{{Criterion: "old", Met: true}}}}, true},
		"a new tick":       {checked, Evidence{Checkpoint: same, Reply: Reply{Ticks: []Tick{{Criterion: "new", Met: true}}}}, false},
		"plain, at work":   {plain, Evidence{}, false},
		"plain, no tool":   {plain, Evidence{CalledNoTool: true}, true},
		"plain, saying so": {plain, Evidence{SaysItWaits: true}, true},
	} {
		if got := c.s.OnlyWaited(c.evidence); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAPassIsNotHeldForEver(t *testing.T) {
	s := New(Terms{}, Limit{Max: 5}, time.Time{})
	if s.Progress.Waits.Holds = mostHolds; s.Allowance().HoldLimit() != 0 {
		t.Errorf("it is held again, for %v", s.Allowance().HoldLimit())
	}
	if next := Advance(s, Evidence{}).State; next.Allowance().HoldLimit() != DefaultCheckTimeout {
		t.Errorf("the next pass is held for %v", next.Allowance().HoldLimit())
	}
}
