package engine

import (
	"context"
	"slices"
	"strconv"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// checkCommit follows a commit that was made. The checks ran before the hooks did, so if a hook has changed the
// work they run again. It returns the first that then fails, and takes the commit back, as if the hook had refused.
func (p *Pass) checkCommit(ctx context.Context, project *work.Repo, parent string) loop.Check {
	store, s, e := p.store, p.began, &p.Evidence
	made := loop.Check{Role: loop.RoleCommit, Command: loop.CommitCommand, Result: loop.Passed}
	checked := p.afterChecks(project)
	p.markHooks(project, checked)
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
	e.Branch.Rewritten = without(changedAmong(changes, committed), planAndNotes(store.Root, s))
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
	p.markHooks(project, checked)
	// Even a check that the change keeps from running is the agent's to put right.
	again[failed].Result = loop.Failed
	return again[failed]
}

// afterChecks is the pass's last checkpoint before its commit.
func (p *Pass) afterChecks(project *work.Repo) (checked work.Checkpoint) {
	if len(p.Evidence.Checks) > 0 && !p.Evidence.Merged {
		checked, _ = project.Latest(p.began)
	} else {
		checked, _ = project.Read(p.began.ID, p.Evidence.Checkpoint.Name)
	}
	return checked
}

// markHooks makes the pass's checkpoint anew, once all that a commit ran has had its turn.
func (p *Pass) markHooks(project *work.Repo, checked work.Checkpoint) {
	if after, err := project.Mark(p.began, p.Evidence.Checkpoint.Name, checked, work.Hook); err == nil {
		p.Evidence.Checkpoint = after.Checkpoint
	}
}
