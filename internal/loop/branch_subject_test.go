package loop

import "testing"

func TestSubjectClosesNothing(t *testing.T) {
	for subject, want := range map[string]string{
		"feat: Fix #12":               "feat: Fix issue #12",
		"feat: Resolves: owner/lid#3": "feat: Resolves: issue owner/lid#3",
		"feat: Lid, closes GH-4":      "feat: Lid, closes issue GH-4",
		"feat: Lid [fixes:#9]":        "feat: Lid [fixes: issue #9]",
		"feat: Lid (@ada)":            "feat: Lid `(@ada)`",
		"feat: Fix the lid of #12":    "feat: Fix the lid of #12",
		"feat: Mail ada@example.com":  "feat: Mail ada@example.com",
	} {
		if got := closingNothing(subject); got != want {
			t.Errorf("closingNothing(%q) = %q, want %q", subject, got, want)
		}
	}
}
