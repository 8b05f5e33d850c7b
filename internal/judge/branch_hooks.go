package judge

import (
	"context"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
)

// checkCommit follows a commit that was made. The checks ran before the hooks did, so if a hook has changed the
// work they run again. It returns the first that then fails, and takes the commit back, as if the hook had refused.
func (p *Pass) checkCommit(ctx context.Context, project *work.Repo, parent string) loop.Check {
	e, checked := &p.Evidence, p.afterChecks(project)
	p.markHooks(project, checked)
	if len(e.Checks) > 0 && project.HasCommitHook() {
		changes, _ := project.Diff(checked.Tree, e.Checkpoint.Tree)
		committed, _ := project.Committed(parent, e.Checkpoint.Head)
		own := assignment.PlanAndNotes(p.Store.Root, p.began)
		e.Branch.Rewritten = loop.Without(timeline.ChangedAmong(changes, committed), own)
	}
	result := p.checkRewritten(ctx)
	if result.Result == loop.Passed {
		return result
	}
	if err := project.Uncommit(parent); err != nil {
		return cannotCommit(err)
	}
	p.markHooks(project, checked)
	return result
}

// checkRewritten returns the first check that no longer passes, if a hook has changed the work, or else the commit's
// own success.
func (p *Pass) checkRewritten(ctx context.Context) loop.Check {
	var again []loop.Check
	for _, check := range p.Evidence.Checks {
		// A score that a failing command gave would not pass again.
		if check.Result == loop.Passed && check.Exit == 0 && len(p.Evidence.Branch.Rewritten) > 0 {
			check.Result = ""
			again = append(again, check)
		}
	}
	for _, check := range p.checker("committed", always).Run(ctx, p.began, again) {
		if check.Result != loop.Passed && ctx.Err() == nil {
			// Even a check that the change keeps from running is the agent's to put right.
			check.Result = loop.Failed
			return check
		}
	}
	return loop.Check{Role: loop.RoleCommit, Command: loop.CommitCommand, Result: loop.Passed}
}

// afterChecks is the pass's last checkpoint before its commit.
func (p *Pass) afterChecks(project *work.Repo) (checked work.Checkpoint) {
	if len(p.Evidence.Checks) > 0 {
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
