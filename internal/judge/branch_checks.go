package judge

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/work"
)

// markChecks ends the checks' turn on the timeline, and returns the files of the work that they wrote. In the
// user's checkout a file may have been edited meanwhile, so the checks must write it in a copy too. If they do
// not, the turn was the user's.
func (p *Pass) markChecks(ctx context.Context, project *work.Repo) (generated []string, by work.Hand, err error) {
	s, name := p.began, p.Evidence.Checkpoint.Name
	checked, err := project.Read(s.ID, name)
	if err != nil || len(p.Evidence.Checks) == 0 {
		return nil, work.Checks, err
	}
	if _, err := project.Mark(s, work.Tip, checked, work.Checks); err != nil {
		return nil, work.Checks, err
	}
	now, _ := project.Whose(s.ID, work.Tip)
	if then, _ := project.Whose(s.ID, name); then.Tree == now.Tree {
		return nil, work.Checks, nil
	}
	before, err := project.EditedSince(s, name, now.Uncommitted(work.Agent, work.Generated))
	generated = slices.Sorted(maps.Keys(before))
	if err != nil || len(before) == 0 || s.Branch.Worktree {
		return generated, work.Checks, err
	}

	users := slices.Clone(generated)
	claim, err := p.checker("writes", always).inCopy(s, project, p.Evidence.Checks)
	if err != nil {
		return generated, work.Checks, nil
	}
	run := claim.Run
	claim.Holds = always
	claim.Run = func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
		if len(users) > 0 {
			// The files that were put back look newer than their sources.
			c = run(ctx, dir, append(env, "MAKEFLAGS=B"), c)
		}
		users = slices.DeleteFunc(users, func(name string) bool {
			content, _ := disk.Read(filepath.Join(dir, name))
			return string(content) != before[name].Content
		})
		return c
	}
	if _, _, err := suite.FailsWith(ctx, claim, withFiles(nil, before)); err != nil || len(users) == 0 {
		// Without a copy, the likelier writer is the checks.
		return generated, work.Checks, nil
	}
	_, err = project.Mark(s, work.Tip, checked, work.User)
	return loop.Without(generated, users), work.User, err
}
