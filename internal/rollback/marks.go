package rollback

import (
	"cmp"
	"fmt"

	"ralph-loop/internal/work"
)

// commitMarks keeps a loop's branch in step with its files. The marks that a rollback wrote join the revert
// commit that it has just made, or get one of their own. A plan with uncommitted edits stays uncommitted.
func (r *undoing) commitMarks(restored *work.Restored) error {
	if r.cleanPlan == "" || r.repo.Branch() != cmp.Or(r.before.Terms.Branch, r.before.Progress.Last.Branch) {
		return nil
	}
	joins := restored.Revert != "" && r.repo.Head() == restored.Revert
	private := work.Private{Secrets: r.store.Secrets(r.before), Allowed: r.before.Credentials}
	_, err := r.repo.Commit(r.before, work.Commit{
		Private: private, Files: []string{r.cleanPlan}, Amend: joins,
		Message: "chore: mark the plan as the files are after a rollback",
	})
	if err != nil {
		return fmt.Errorf("the marks in %s stay uncommitted: %w", r.cleanPlan, err)
	}
	if joins {
		restored.Revert = r.repo.Head()
	}
	return nil
}
