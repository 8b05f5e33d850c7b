package engine

import (
	"context"
	"slices"
	"strconv"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// checkCommit follows a commit that was made. The checks ran before the hooks did, so if a hook has changed the
// work they run again. It returns the first that then fails, and takes the commit back, as if the hook had refused.
func checkCommit(
	ctx context.Context, store *state.Store, project *work.Repo, s loop.State, parent string, e *loop.Evidence,
) loop.Check {
	made := loop.Check{Role: loop.RoleCommit, Command: loop.CommitCommand, Result: loop.Passed}
	before := e.Checkpoint
	checked, _ := project.Read(s.ID, before.Name)
	if len(e.Checks) > 0 && !e.Merged {
		checked, _ = project.Latest(s)
	}
	markHook := func() {
		if after, err := project.Mark(s, before.Name, checked, work.Hook); err == nil {
			e.Checkpoint = after.Checkpoint
		}
	}
	markHook()
	var again []loop.Check
	for _, check := range e.Checks {
		// A score that a failing command gave would not pass again.
		if check.Result == loop.Passed && check.Exit == 0 {
			check.Result = ""
			again = append(again, check)
		}
	}
	if len(again) == 0 || !project.HasCommitHook() {
		return made
	}
	changes, _ := project.Diff(checked.Tree, e.Checkpoint.Tree)
	committed, _ := project.Committed(parent, e.Checkpoint.Head)
	own := planAndNotes(store.Root, s)
	e.Branch.Rewritten = slices.DeleteFunc(loop.Paths(changes), func(name string) bool {
		return slices.Contains(own, name) || !slices.Contains(committed, name)
	})
	if len(e.Branch.Rewritten) == 0 {
		return made
	}
	if e.CheckedIn != "" {
		e.Notify(loop.Notice{Kind: loop.ChangedByHook, Files: e.Branch.Rewritten})
		return made
	}
	c := checker{store: store, label: strconv.Itoa(s.Pass+1) + "-committed"}
	c.retry = func(loop.Check) bool { return true }
	again = c.run(ctx, s, again)
	failed := slices.IndexFunc(again, func(check loop.Check) bool { return check.Result != loop.Passed })
	if failed < 0 || ctx.Err() != nil {
		return made
	}
	if err := project.Uncommit(parent); err != nil {
		return cannotCommit(err)
	}
	markHook()
	// Even a check that the change keeps from running is the agent's to put right.
	again[failed].Result = loop.Failed
	return again[failed]
}
