package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/suite"
)

// proveHandover follows the commit of a pass that would complete the loop. The checks ran on the files, and the
// user gets the commits, so where those differ the checks run again on them.
func (p *Pass) proveHandover(ctx context.Context) error {
	// A prepared worktree has the commits already.
	if !p.began.HasCheck() || p.Evidence.CheckedIn != "" || !p.Claim().Completes {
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
	store, s := p.store, p.began
	repo, err := p.project()
	if err != nil {
		return proof, err
	}
	beside, err := repo.BesideCommits(s)
	kept := keptFiles(store.Root, s)
	proof.Files = slices.DeleteFunc(beside, func(name string) bool {
		// A name may be a folder's.
		return slices.Contains(kept, name) || project.IsInstalled(name+"/") ||
			project.IsPythonEnvironment(filepath.Join(store.Root, name))
	})
	if err != nil || len(proof.Files) == 0 {
		return proof, err
	}
	committed := map[string]fork.File{}
	readErr := repo.AsCommitted(proof.Files, func(name, content string, mode fs.FileMode) {
		committed[name] = fork.File{Content: content, Mode: mode}
	})
	now, whoseErr := repo.Read(s.ID, p.Evidence.Checkpoint.Name)
	folder, folderErr := asideFolder(store)
	if err := errors.Join(readErr, whoseErr, folderErr); err != nil || len(committed) == 0 {
		return proof, err
	}
	proof.Files = slices.Sorted(maps.Keys(committed))
	theirs := slices.Concat(now.UsersAmong(proof.Files), p.private().Credentials(proof.Files))
	users := maps.Clone(committed)
	maps.DeleteFunc(users, func(name string, _ fork.File) bool { return !slices.Contains(theirs, name) })

	claim := suite.Claim{Root: store.Root, Folder: folder, Holds: s.Bears}
	claim.Checks = slices.DeleteFunc(slices.Clone(p.Evidence.Checks), func(c loop.Check) bool { return !s.Bears(c) })
	runs := 0
	claim.Run = func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
		runs++
		label := strconv.Itoa(s.Pass+1) + "-commits-" + strconv.Itoa(runs)
		there := checker{store: store, label: label, dir: dir, env: env, retry: func(loop.Check) bool { return true }}
		return s.Settle(there.run(ctx, s, []loop.Check{c})[0])
	}
	// If it holds with the agent's files back, the agent can put it right. If only with all back, the user must.
	var mendedBy int
	if proof.Failed, mendedBy, err = suite.FailsWith(ctx, claim, committed, users, nil); proof.Failed != nil {
		proof.Users = mendedBy > 0
		proof.Files = slices.DeleteFunc(proof.Files, func(name string) bool {
			_, theirs := users[name]
			return theirs != proof.Users
		})
	}
	return proof, err
}
