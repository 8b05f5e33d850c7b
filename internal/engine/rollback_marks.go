package engine

import (
	"cmp"
	"fmt"

	"ralph-loop/internal/git"
	"ralph-loop/internal/work"
)

// commitMarks keeps a loop's branch in step with its files. The marks that a rollback wrote join the revert
// commit that it has just made, or get one of their own. A plan with uncommitted edits stays uncommitted.
func (r *rollback) commitMarks(restored *work.Restored) error {
	if r.cleanPlan == "" {
		return nil
	}
	repo, err := git.Open(r.store.Root)
	if err != nil || repo.Branch() != r.before.Terms.Branch || repo.Unfinished() != "" {
		return err
	}
	draft, files, err := repo.NewDraft(fromTop(repo, []string{r.cleanPlan}))
	defer draft.Discard()
	if err != nil || len(files) == 0 {
		return err
	}
	head, headErr := repo.Resolve("HEAD")
	parent, message := head, "chore: mark the plan as the files are after a rollback"
	if head == restored.Revert {
		parent = head + "^"
		message, _ = repo.Run("log", "-1", "--no-show-signature", "--format=format:%B")
	}
	tree, treeErr := draft.Tree()
	commit, err := repo.AsTheUser().CommitTree(tree, message, parent)
	if err = cmp.Or(headErr, treeErr, err); err == nil {
		err = repo.Do("update-ref", "-m", "commit: marks after a rollback", "HEAD", commit, head)
	}
	if err != nil {
		return fmt.Errorf("the marks in %s stay uncommitted: %w", r.cleanPlan, err)
	}
	if head == restored.Revert {
		restored.Revert = commit
	}
	return repo.ResetPaths("HEAD", files)
}
