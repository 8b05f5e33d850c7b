package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/loop"
)

// commitMerge replaces the commits that carried an accepted merge with the loop's own, which the user's hooks see.
// The agent's own commits stay. If the commit is refused, the branch is as it was.
func (f *fanIn) commitMerge(ctx context.Context, m *pendingMerge, a *attempt, pass *engine.Pass) error {
	kept, err := f.agentsCommits(m, a)
	if err != nil {
		return err
	}
	m.Kept, f.workLog.Merge = kept, m
	if err := f.workLog.save(); err != nil {
		return err
	}
	if err := f.moveBranch(kept, m.After); err != nil {
		return err
	}
	f.unlocked(func() { err = pass.CommitToBranch(ctx) })
	commit := pass.Evidence.Branch.Commit
	if head, _ := f.head(); head == kept && (commit == nil || commit.Result != loop.Passed) {
		return cmp.Or(err, f.moveBranch(m.After, kept))
	}
	return err
}

// moveBranch leaves the files and the index alone. Its reflog entry is that of a merge of ours.
func (f *fanIn) moveBranch(to, from string) error {
	if to == from {
		return nil
	}
	return f.repo.Do("update-ref", "-m", "merge "+to, "HEAD", to, from)
}

// agentsCommits returns the main tree's commit with those that the agent made itself merged in.
func (f *fanIn) agentsCommits(m *pendingMerge, a *attempt) (string, error) {
	lines, err := f.repo.Lines("log", "--topo-order", "--no-merges", "--no-show-signature", "--format=%H %s",
		a.Base+".."+a.Tip, "--")
	for _, line := range lines {
		if commit, subject, _ := strings.Cut(line, " "); subject != "feat: "+a.Subject {
			if merged, err := f.repo.AsTheUser().Merge(m.Before, a.Base, commit, a.Subject); err == nil {
				return merged, nil
			}
			// It merges only together with what the agent left uncommitted.
			return m.After, nil
		}
	}
	return m.Before, err
}

// isCommitOf reports whether head is where commitMerge may have left the branch.
func (f *fanIn) isCommitOf(m *pendingMerge, head string) bool {
	if m.Kept == "" || head == m.Kept {
		return m.Kept != ""
	}
	parent, _ := f.repo.Resolve(head + "^")
	// Only ours has the merge's files, and nothing else but the plan and the notes.
	beyond, err := f.repo.Changed(m.After, head)
	return parent == m.Kept && err == nil && !slices.ContainsFunc(beyond, func(name string) bool {
		return !f.shared.has(name) && !slices.Contains(m.changed, name)
	})
}
