package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/work"
)

// commitMarks keeps a loop's branch in step with its files. The marks that a rollback wrote join the revert
// commit that it has just made, or get one of their own. A plan's uncommitted edits stay uncommitted.
func (r *undoing) commitMarks(marks []loop.Mark, restored *work.Restored) (err error) {
	if r.plan == "" || r.repo.Branch() != cmp.Or(r.before.Terms.Branch, r.before.Progress.Last.Branch) {
		return nil
	}
	commit := work.Commit{
		Private: work.Private{Secrets: r.store.Secrets(r.before), Allowed: r.before.Credentials},
		Message: "chore: mark the plan as the files are after a rollback",
		Amend:   restored.Revert != "" && r.repo.Head() == restored.Revert,
	}
	if r.planIsEdited {
		commit.Contents, err = r.reopenAsCommitted(marks)
	} else {
		commit.Files = []string{r.plan}
	}
	if err == nil && len(commit.Files)+len(commit.Contents) > 0 {
		_, err = r.repo.Commit(r.before, commit)
	}
	if err != nil {
		return fmt.Errorf("the marks in %s stay uncommitted: %w", r.plan, err)
	}
	if commit.Amend {
		restored.Revert = r.repo.Head()
	}
	return nil
}

// reopenAsCommitted returns the branch's version of the plan, without the marks of work that is gone, if it has any.
func (r *undoing) reopenAsCommitted(marks []loop.Mark) (map[string][]byte, error) {
	marks = slices.DeleteFunc(slices.Clone(marks), func(m loop.Mark) bool { return m.Done == nil || *m.Done })
	if len(marks) == 0 || !filepath.IsLocal(r.plan) || !r.repo.HasFile("HEAD", r.plan) {
		return nil, nil
	}
	committed, readErr := r.repo.AsCommitted([]string{r.plan})
	dir, err := os.MkdirTemp("", "ralph-loop-plan-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	source := queue.Of(dir, r.before)
	source.File = filepath.Base(r.plan)
	file := filepath.Join(dir, source.File)
	err = errors.Join(readErr, os.WriteFile(file, []byte(committed[r.plan].Content), 0o600), source.Write(marks))
	content, readErr := os.ReadFile(file)
	if err = cmp.Or(err, readErr); err != nil || string(content) == committed[r.plan].Content {
		return nil, err
	}
	return map[string][]byte{r.plan: content}, nil
}
