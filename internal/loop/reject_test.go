package loop

import (
	"strings"
	"testing"
)

func TestWorkThatIsNotTaken(t *testing.T) {
	ran := func(result Result) []Check {
		return []Check{{Role: RoleVerify, Command: "test", Result: result, Exit: 1}}
	}
	plain := New(Terms{Promise: "DONE"}, Limit{}, noon)
	checked := New(Terms{Promise: "DONE", Verify: []string{"test"}}, Limit{}, noon)
	checked.Allowed = []string{"test"}
	green := checked
	green.Progress.Green = []string{"test"}
	promise := Reply{Promised: true}
	for _, c := range []struct {
		name     string
		state    State
		evidence Evidence
		want     string
	}{
		{"a promise", plain, Evidence{Reply: promise}, ""},
		{"a promise with every tool denied", plain, Evidence{Reply: promise, DeniedWithNoChanges: true}, "tools were denied"},
		{"the same, which a check confirms", checked, Evidence{Reply: promise, DeniedWithNoChanges: true, Checks: ran(Passed)}, ""},
		{"a denial with no claim", plain, Evidence{DeniedWithNoChanges: true}, ""},
		{"a merge that passes", green, Evidence{Merged: true, Checks: ran(Passed)}, ""},
		{"a merge that breaks a check", green, Evidence{Merged: true, Checks: ran(Failed)}, "once it was merged, `test` failed"},
		{"a merge under a check that never passed", checked, Evidence{Merged: true, Checks: ran(Failed)}, ""},
		{"a merge of a protected file", plain, Evidence{Merged: true, Tampered: []Change{{Path: "a"}}}, "protected file a"},
		{"a serial pass that breaks a check", green, Evidence{Checks: ran(Failed)}, ""},
	} {
		outcome := Advance(c.state, c.evidence)
		if (outcome.Rejected == "") != (c.want == "") || !strings.Contains(outcome.Rejected, c.want) {
			t.Errorf("%s: rejected for %q, want %q", c.name, outcome.Rejected, c.want)
		}
		if c.want != "" && outcome.State.Status == Complete {
			t.Errorf("%s: it completed all the same", c.name)
		}
	}
}
