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
	for _, folder := range slices.Sorted(maps.Keys(evidence.Nested)) {
		if s.Terms.Branch != "" && evidence.Nested[folder] != s.Progress.Nested[folder] {
			evidence.Notify(loop.Notice{Kind: loop.WorkInNested, Files: []string{folder}})
		}
	}
}

// nestedNow takes the fingerprints again if checks have run, since they may write there too.
func nestedNow(root string, before map[string]string, checked bool) map[string]string {
	if !checked {
		return before
	}
	return work.FingerprintNested(root, slices.Collect(maps.Keys(before)))
}

// nestedWork lists the repositories inside the project that have work of the agent's, which the branch cannot have.
func (p *Pass) nestedWork(project *work.Repo) (folders []string) {
	for _, notice := range p.began.Notices.With(p.Evidence.Notices...).Of(loop.WorkInNested) {
		folders = append(folders, notice.Files...)
	}
	if len(folders) == 0 {
		return nil
	}
	beyond, _ := project.BeyondCheckpoints(p.began.Branch.Base)
	return slices.DeleteFunc(folders, func(folder string) bool { return !slices.Contains(beyond, folder) })
}
