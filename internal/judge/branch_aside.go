package judge

import (
	"slices"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// setAside moves the work on an item that is given up to a branch of its own, so that the next item neither
// starts from it nor commits it. before is the loop as the pass found it.
func (p *Pass) setAside(before loop.State, result *Result) error {
	next := &result.State
	project, err := p.project()
	if err != nil || project.Head() == "" {
		// With no commit there is nothing to go back to.
		return err
	}
	head, start := project.Head(), before.Progress.ItemStart()
	if start.Head == "" || !project.Contains(head, start.Head) || project.HasOthersCommits(start, head) {
		start.Head = head
	}
	last, _ := project.Whose(next.ID, next.Progress.Last.Name)
	first, _ := project.Whose(next.ID, start.Name)
	committed, _ := project.Committed(start.Head, head)
	agents := loop.Without(slices.Concat(last.Uncommitted(work.Agent, work.Generated), committed),
		assignment.PlanAndNotes(p.Store.Root, *next), first.UsersAmong(committed), last.UsersAmong(committed))

	name := next.Terms.Branch + "-undone/" + strings.TrimPrefix(loop.BranchNameFor(result.GivenUp), "ralph/")
	name = project.FreeBranch(name)
	aside, err := project.Commit(*next, work.Commit{
		Private: p.private(), Message: "chore: keep work that was left undone", Files: agents,
		Branch: name, Unsigned: true,
	})
	for _, name := range aside.Withheld {
		next.Credentials = next.Credentials.With(loop.Credential{Path: name})
	}
	changed, _ := project.Committed(start.Head, aside.ID)
	changed = loop.Without(changed, loop.Without(changed, agents), aside.Withheld)
	if err != nil || len(changed) == 0 {
		project.DropBranch(name, aside.ID)
		return err
	}
	restored, err := project.RevertFiles(*next, changed, start, "revert: set aside work that was left undone")
	if err != nil {
		return err
	}
	next.Progress.DropWork()
	result.Record.KeptOn, result.setAside = name, true
	result.Notify(loop.Notice{Kind: loop.SetAside, Item: result.GivenUp, Detail: name})
	if len(restored.Skipped) > 0 {
		result.Notify(loop.Notice{Kind: loop.NotRestored, Detail: restored.NotRestored()})
	}
	return nil
}
