package loop

import (
	"strings"
	"testing"
)

func TestCommitMessage(t *testing.T) {
	long := strings.Repeat("word ", 30)
	for _, c := range []struct{ id, title, agents, want string }{
		{"US-001", "Add a lid.", "", "feat: add a lid (US-001)"},
		{"US-001", "API keys", "", "feat: work on API keys (US-001)"},
		{"#3", "Étamer", "", "feat: étamer (item 3)"},
		{"src/A.js", "src/A.js", "", "feat: work on src/A.js"},
		{"US-1", "Lid", "fix: seal it\r\nAs US-12 has.", "fix: seal it (US-1)\n\nAs US-12 has."},
		{"US-1", "Lid", "fix: seal it\n\nFor US-1:\n  - closes #4", "fix: seal it\n\nFor US-1:\n  - closes issue #4"},
		{"US-1", "Lid", "fix: " + long[:94], "fix: " + long[:94] + "\n\nFor US-1."},
		{"A", "Lid", "fix: A\n\n" + long, "fix: A\n\n" + long[:69] + "\n" + long[:69] + "\nword word"},
	} {
		if got := (Item{ID: c.id, Title: c.title}).CommitMessage(c.agents); got != c.want {
			t.Errorf("%s %q %q: got %q, want %q", c.id, c.title, c.agents, got, c.want)
		}
	}
}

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
