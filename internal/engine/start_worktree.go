package engine

import (
	"cmp"
	"context"
	"path/filepath"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/config"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// NewWorktree makes a worktree for the loop that a request would start, on its branch. It returns the caller
// and the request as they are in there, and a function that takes it all back if the start then fails.
func NewWorktree(
	ctx context.Context, c Caller, request config.Request, setUp worktree.SetUp,
) (Caller, config.Request, func(), error) {
	project := c.StoreToStart()
	d := draft{Caller: c, store: project}
	resolved, err := d.resolve(request)
	if err != nil {
		return c, request, nil, err
	}
	resolved.Terms.Branch = cmp.Or(resolved.Terms.Branch, loop.AutoBranch)
	branch, err := branchFor(project.Root, resolved.Terms)
	if err != nil {
		return c, request, nil, err
	}
	if err := worktree.HeldByLoop(project.Root, branch); err != nil {
		return c, request, nil, err
	}
	repo, err := work.Open(project.Root)
	if err != nil {
		return c, request, nil, err
	}
	store, err := project.NewWorktree(branch, repo.Prefix())
	if err != nil {
		return c, request, nil, err
	}
	w, isNew := store.Worktree(), !repo.HasBranch(branch)
	discard := func() { worktree.Discard(w) }
	if isNew {
		err = worktree.NewBranch(repo, w)
	}
	if err == nil {
		err = worktree.Add(w)
	}
	if err == nil {
		request.Terms.Branch = branch
		// A plan is often not committed yet. An older branch keeps its own, which has the marks.
		files := append(assignment.Sources(resolved.Terms), request.Plan, request.Criteria)
		err = worktree.CopyFiles(w.Project, w.Root, files, isNew)
	}
	if err == nil {
		err = worktree.LendPlan(w, resolved.Terms)
	}
	if err == nil {
		err = worktree.Fill(ctx, w, setUp)
	}
	if err != nil {
		discard()
		return c, request, nil, err
	}
	here, _ := filepath.Rel(project.Root, c.Dir)
	c.picked, c.Project, c.Dir = store, w.Root, w.Root
	if filepath.IsLocal(here) {
		c.Dir = filepath.Join(w.Root, here)
	}
	request.Notes = append(request.Notes, worktree.LackedChanges(w)...)
	return c, request, discard, nil
}

// AdmitToForks refuses a loop whose checks would test the user's checkout from a worktree.
func AdmitToForks(store *state.Store, s loop.State) error {
	folder, err := store.RunnerFolder()
	if err != nil {
		return err
	}
	f := fork.Of(store.Root)
	if f == nil {
		if f, err = fork.At(store.Root, filepath.Join(folder, state.WorkersFolder, s.ID)); err != nil {
			return err
		}
	}
	if err := suite.WayBack(store.Root, f, s.Checks().Commands()); err != nil {
		return text.Hint(err, "Use a relative path there, or leave out --worktree and --parallel")
	}
	return nil
}
