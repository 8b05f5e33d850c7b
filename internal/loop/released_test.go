package loop

import "testing"

func TestReleasedBaselineAndRewind(t *testing.T) {
	s := State{Pass: 2, Work: Work{Items: []ItemState{{Key: "a", Done: true}, {Key: "b", Done: true}}}}
	s.Baseline([]Check{{Role: RoleScore, Result: Passed, Number: "1"}}, Checkpoint{Tree: "start"})
	if s.Progress.Good.Tree != "start" || s.Progress.Scores.Baseline != "1" {
		t.Fatalf("after Baseline: %+v", s.Progress)
	}
	journal := []Record{{Pass: 1, Settled: []string{"a"}, Score: "2"}, {Pass: 2, Settled: []string{"b"}, Score: "3"}}
	marks := s.Rewind("1", Checkpoint{Tree: "first"}, journal)
	if len(marks) != 1 || marks[0].Key != "b" || *marks[0].Done || s.Progress.Scores.Current != "2" || s.Progress.Tree != "first" {
		t.Errorf("after Rewind: %+v, %+v", marks, s.Progress)
	}
}
