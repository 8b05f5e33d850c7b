package criteria

import (
	"strings"
	"testing"
)

func TestReviewWithoutGh(t *testing.T) {
	t.Setenv("PATH", "")
	set, notes := load(t, files{"a.rb": ""}, "review")
	if set.List[1].Command != "" || !strings.Contains(notes, "gh is not installed") ||
		strings.Contains(notes, "Ruby") {
		t.Errorf("%v\n%s", set, notes)
	}
}
