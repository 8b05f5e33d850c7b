package reply

import (
	"testing"

	"ralph-loop/internal/loop"
)

func TestCommitMessage(t *testing.T) {
	const promise = "<promise>DONE</promise>"
	for _, c := range []struct {
		message, commit string
		promised        bool
	}{
		{"<commit>fix: a\n\nWhy.</commit>\n" + promise, "fix: a\n\nWhy.", true},
		{promise + "\n\n<commit>\nfix: a\n\nIt is not red.\n</commit>", "fix: a\n\nIt is not red.", true},
		{"```\n<commit>fix: a</commit>\n```\n\n" + promise, "fix: a", true},
		{"<commit>one</commit> <commit>two</commit>", "two", false},
		{"Undo it with `git revert <commit>`.\n\n<commit>fix: a</commit>\n" + promise, "fix: a", true},
		{"<commit>docs: say\n\n" + promise + "</commit>", "docs: say\n\n" + promise, false},
		{"<commit>subject, blank line, body</commit>", "", false},
		{"<commit>fix: cut sh", "", false},
	} {
		if got := Read(c.message, loop.Terms{Promise: "DONE"}); got.Commit != c.commit || got.Promised != c.promised {
			t.Errorf("%q: got %q and %v", c.message, got.Commit, got.Promised)
		}
	}
}
