package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/history"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// branchFor returns the name of the branch that some terms ask for.
func branchFor(root string, terms loop.Terms) (string, error) {
	repo, err := work.Open(root)
	if err != nil {
		return "", cmp.Or(work.Distrusted(err),
			text.Error("a branch needs git and a repository", "Run `git init` here, or give --branch \"\""))
	}
	name, plan := terms.Branch, assignment.Plan(root, terms)
	if name == loop.AutoBranch {
		name = plan.BranchName
	}
	if name == "" {
		task, _ := assignment.Task(root, terms)
		title := history.TitleOf(state.At(root), loop.State{Terms: terms}, assignment.Goal(terms, task, plan))
		// The same task goes on with its branch only for someone who is on it.
		name = repo.FreeBranch(loop.BranchNameFor(title))
	}
	if !repo.CanNameBranch(name) {
		return "", text.Error(strconv.Quote(name)+" cannot name a branch", "Give --branch a name such as ralph/lid")
	}
	return name, nil
}

// enterBranch puts the project on a new loop's branch, if it has one. leave takes that back, for a start that fails.
func (d *draft) enterBranch() (leave func(), err error) {
	s, root := &d.loop, d.store.Root
	if s.Terms.Branch == "" {
		return func() {}, nil
	}
	name, err := branchFor(root, s.Terms)
	if err != nil {
		return nil, err
	}
	repo, err := work.Open(root)
	if err != nil {
		return nil, err
	}
	from, users := repo.Branch(), assignment.Plan(d.SettingsRoot(), s.Terms)
	if err := worktree.HeldByLoop(root, name); err != nil && from != name {
		return nil, err
	}
	if leave, err = repo.Switch(name); err != nil {
		return nil, text.Hint(fmt.Errorf("cannot switch to the branch %s: %w", name, err),
			"Clear what is in the way, or add --worktree under `ralph-loop run`")
	}
	plan := assignment.Plan(root, s.Terms)
	task, _ := assignment.Task(root, s.Terms)
	d.lacking, s.Branch.Goal = lackedByBranch(name, users, plan), assignment.Goal(s.Terms, task, plan)
	s.Terms.Branch, s.Branch.From, s.Branch.Base = name, from, repo.Head()
	if w := d.store.Worktree(); w != nil {
		s.Branch.From, s.Branch.Worktree = work.BranchIn(w.Project), true
	}
	return leave, nil
}

// lackedByBranch names the items of the user's plan that an older branch's plan lacks, or is empty.
func lackedByBranch(branch string, users, ours loop.Queue) string {
	has := map[string]bool{}
	for _, item := range ours.Items {
		has[item.Subject()] = true
	}
	var lacking []string
	for _, item := range users.Items {
		if !item.Done && !has[item.Subject()] {
			lacking = append(lacking, item.Subject())
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return "the branch " + branch + " exists, and its own " + users.File + " lacks " + loop.List(lacking)
}

// noteBranch says what a start should of branches and of what is uncommitted. plan may be nil.
func (d *draft) noteBranch(plan *loop.Queue) {
	terms := d.loop.Terms
	if d.lacking != "" {
		d.note(d.lacking + "; to work on your plan, give --branch a new name")
	}
	if terms.Branch == "" && plan != nil && plan.BranchName != "" && work.BranchIn(d.store.Root) != plan.BranchName {
		d.note(plan.File + " names the branch " + plan.BranchName + ", which is not used; --branch auto works on it")
	}
	if terms.Branch == "" && (terms.Queue == nil || !terms.Queue.PRD) {
		return
	}
	repo, err := work.Open(d.store.Root)
	if err != nil {
		return
	}
	dirty, _ := repo.Dirty()
	others := loop.Without(dirty, assignment.PlanAndNotes(d.store.Root, d.loop))
	switch {
	case d.store.Worktree() != nil:
		// What is uncommitted there is a copy, or from --setup.
	case len(others) > 0 && terms.Branch == "":
		d.note("there are uncommitted changes (" + loop.List(others) + "); " +
			"the agent is told to commit only each story's files")
	case len(others) > 0:
		d.note("these uncommitted changes are yours, and stay out of the loop's commits: " + loop.List(others))
	}
	if terms.Branch == "" || plan == nil || !slices.Contains(dirty, plan.File) || timeline.IsLent(d.store, plan.File) {
		return
	}
	if repo.HasFile("HEAD", plan.File) {
		d.note(plan.File + " has uncommitted changes of yours, so it takes the marks and stays out of the commits")
	}
}

// returnToBranch readies a resume: it refuses another branch, and finishes a commit that a kill cut short.
func (c Caller) returnToBranch(ctx context.Context, store *state.Store, s loop.State) (loop.Branch, error) {
	if s.Terms.Branch == "" || s.Cloned() {
		return s.Branch, nil
	}
	if now := work.BranchIn(store.Root); now != s.Terms.Branch {
		return s.Branch, text.Error("the loop commits to the branch "+s.Terms.Branch+", and this is "+
			work.BranchName(now), "Run `git switch "+text.ShellWord(s.Terms.Branch)+"` first")
	}
	if s.Branch.Making != nil && !c.running(s) {
		judge.FinishCommit(ctx, store, s)
		s.Branch.Making = nil
	}
	if project, err := work.Open(store.Root); err == nil && s.Branch.Worktree && !c.running(s) {
		// After a kill. In the checkout, the commits since then may be the user's.
		timeline.Withdraw(store, project, s, timeline.Private(store, s))
	}
	return s.Branch, nil
}
