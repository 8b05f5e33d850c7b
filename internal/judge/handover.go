package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
)

// proveHandover follows the commit of a pass that would complete the loop. The checks ran on the files, and the
// user gets the commits, so where those differ the checks run again on them.
func (p *Pass) proveHandover(ctx context.Context) error {
	if !p.began.Checks().Any() || !p.Claim().Completes {
		return nil
	}
	proof, err := p.checkCommits(ctx)
	if err != nil {
		proof.Obstacle = loop.AsReason(err)
	}
	p.Object(proof)
	return context.Cause(ctx)
}

func (p *Pass) checkCommits(ctx context.Context) (proof loop.Handover, err error) {
	s := p.began
	project, err := p.project()
	if err != nil {
		return proof, err
	}
	beside, err := project.BesideCommits(s)
	proof.Files = loop.Without(beside.Files, assignment.Files(p.Store.Root, s))
	committed, patchedErr := fork.Of(p.Store.Root).Unpatched()
	ignored, notKept := project.IgnoredAsFound(s)
	committed = withFiles(committed, ignored)
	if fork.Of(p.Store.Root) == nil {
		// The checkout's packages have no original to go back to.
		for _, name := range fork.Patched(p.Store.Root, beside.Ignored, s.Clock.Started) {
			committed[name], notKept = fork.File{}, append(notKept, name)
		}
	}
	if nested := p.nestedWork(project); len(nested) > 0 {
		return loop.Handover{Files: nested, Obstacle: "only you can commit and push in another repository"}, nil
	}
	if err = errors.Join(err, patchedErr); err != nil || len(proof.Files)+len(committed) == 0 {
		return proof, err
	}
	files, readErr := project.AsCommitted(proof.Files)
	committed = withFiles(committed, files)
	now, err := project.Whose(s.ID, p.Evidence.Checkpoint.Name)
	if err := errors.Join(readErr, err); err != nil || len(committed) == 0 {
		return proof, err
	}
	proof.Files = slices.Sorted(maps.Keys(committed))
	theirs := append(loop.Without(now.UsersAmong(proof.Files), beside.Added), p.private().Credentials(proof.Files)...)
	users := maps.Clone(committed)
	maps.DeleteFunc(users, func(name string, _ fork.File) bool { return !slices.Contains(theirs, name) })

	bearsNothing := func(c loop.Check) bool { return !s.Checks().Bears(c) }
	bearing := slices.DeleteFunc(slices.Clone(p.Evidence.Checks), bearsNothing)
	claim, err := p.checker("commits", always).inCopy(s, project, bearing)
	if err != nil {
		return proof, err
	}
	// If it holds with the agent's files back, the agent can put it right. If only with all back, the user must.
	failed, mendedBy, err := suite.FailsWith(ctx, claim, committed, users, nil)
	if failed != nil && len(beside.Folders) > 0 {
		// Half of a build's output may be worse than none, and none is what a clone has.
		maps.DeleteFunc(committed, func(name string, _ fork.File) bool { return slices.Contains(beside.Added, name) })
		for _, folder := range beside.Folders {
			committed[folder] = fork.File{}
		}
		if again, _, err := suite.FailsWith(ctx, claim, committed); again == nil && err == nil {
			return proof, nil
		}
	}
	if proof.Failed = failed; failed != nil {
		proof.Users = mendedBy > 0
		proof.Files = slices.DeleteFunc(proof.Files, func(name string) bool {
			return slices.Contains(theirs, name) != proof.Users
		})
	}
	if notKept = loop.Without(notKept, beside.Files); proof.Users && len(notKept) > 0 && err == nil {
		// It might pass with them as they were, which only the user can know.
		proof.Obstacle = "`" + failed.Command + "` fails without them, and no copy was kept of " + loop.List(notKept) +
			", which git ignores"
	}
	return proof, err
}
