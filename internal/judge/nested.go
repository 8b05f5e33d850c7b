package judge

import (
	"maps"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// readNested adds whether the agent worked in a submodule or another repository inside the project, which no
// checkpoint shows. It looks for new ones only after a pass that seems to have done nothing.
func readNested(root string, s loop.State, evidence *loop.Evidence) {
	folders := slices.Collect(maps.Keys(s.Progress.Nested))
	if evidence.Checkpoint.Name != "" && !assignment.ChangesWork(root, s, evidence.Changes) {
		folders = work.FindNested(root)
	}
	evidence.Nested = work.FingerprintNested(root, folders)
	evidence.NestedChanged = !maps.Equal(evidence.Nested, s.Progress.Nested)
	evidence.NoWork = evidence.NoWork && !evidence.NestedChanged
}

// nestedNow takes the fingerprints again if checks have run, since they may write there too.
func nestedNow(root string, before map[string]string, checked bool) map[string]string {
	if !checked {
		return before
	}
	return work.FingerprintNested(root, slices.Collect(maps.Keys(before)))
}
