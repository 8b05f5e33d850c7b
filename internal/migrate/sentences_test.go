package migrate

import (
	"encoding/json"
	"slices"
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
)

func TestStoredSentencesReadAsBeforeAndHaveTheirKinds(t *testing.T) {
	warnings := []string{
		"`make` is flaky: it failed, then passed on a retry",
		"you accepted that A was marked with no change outside the plan",
		"the rollback of pass 2 deleted a, b and 7 more; `ralph-loop rollback undo-4` brings that back",
	}
	record, _ := json.Marshal(object{
		"status": "paused", "reason": "the turn was cut short by a rate limit",
		"warnings": warnings, "feedback": []string{"Try {again}."},
		"work": object{"items": []object{{"key": "A", "residual": "blocked: A needs a key"}}},
	})
	var s loop.State
	if err := json.Unmarshal(record, &s); err != nil {
		t.Fatal(err)
	}
	Sentences(record, &s)
	view := report.ViewOf(s, "resume")
	if !slices.Equal(view.Warnings, warnings) || len(view.Accepted) != 1 || s.Feedback[0].Detail != "Try {again}." {
		t.Errorf("warnings %q, accepted %q, feedback %v", view.Warnings, view.Accepted, s.Feedback)
	}
	if s.Cause != loop.RateLimited || !slices.Equal(view.Questions, []string{"A needs a key"}) {
		t.Errorf("cause %q, questions %q", s.Cause, view.Questions)
	}
	if s.ForgetUndo("undo-4"); len(s.Notices) != 2 {
		t.Errorf("the undo is still offered: %v", s.Notices)
	}
}
