package judge

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// inCopy readies some checks for runs in the copy of the project. Each run has a log of its own.
func (c Checker) inCopy(s loop.State, repo *work.Repo, checks []loop.Check) (suite.Claim, error) {
	runs := 0
	run := func(ctx context.Context, dir string, env []string, due loop.Check) loop.Check {
		there := c
		there.dir, there.env, due.Result = dir, env, ""
		if runs++; c.Label != "" {
			there.Label += "-" + strconv.Itoa(runs)
		}
		return s.Checks().Settle(there.Run(ctx, s, []loop.Check{due})[0])
	}
	folder, err := copyFolder(c.Store)
	return suite.Claim{
		Root: c.Store.Root, Prefix: repo.Prefix(), Folder: folder, Checks: checks, MayEdit: s.Terms.MayEdit,
		Holds: s.Checks().Bears, Run: run,
	}, err
}

// checker runs checks for this pass. purpose names their logs.
func (p *Pass) checker(purpose string, retry func(loop.Check) bool) Checker {
	return Checker{Store: p.Store, Label: strconv.Itoa(p.began.Pass+1) + "-" + purpose, Retry: retry}
}

func always(loop.Check) bool { return true }

// workSince is inCopy for the agent's changes since a checkpoint. from is that one with what others did meanwhile.
func (p *Pass) workSince(base loop.Checkpoint, purpose string) (claim suite.Claim, from loop.Checkpoint, err error) {
	s, now := p.began, p.Evidence.Checkpoint
	repo, err := p.project()
	if err != nil {
		return claim, from, err
	}
	claim, noFolder := p.checker(purpose, nil).inCopy(s, repo, nil)
	from, claim.Changes, err = timeline.AgentsChanges(repo, s, base, now)

	// Most claims touch no check, so the old files are opened only once one is asked for.
	around := sync.OnceValues(func() (work.Around, error) { return repo.Around(s.ID, base, now) })
	open := sync.OnceValues(func() (func(string) ([]byte, os.FileMode, error), error) {
		saved, err := repo.Read(s.ID, from.Name)
		if err != nil {
			return nil, err
		}
		return repo.Reader(saved)
	})
	claim.Old = func(path string) ([]byte, os.FileMode, error) {
		read, err := open()
		if err == nil && !filepath.IsLocal(path) {
			var found work.Around
			found, err = around()
			read = found.Old
		}
		if err != nil {
			return nil, 0, err
		}
		return read(path)
	}
	return claim, from, cmp.Or(err, noFolder)
}

func copyFolder(store *state.Store) (string, error) {
	folder, err := store.RunnerFolder()
	return filepath.Join(folder, state.CopyFolder), err
}

// RemoveCopy frees the room that a loop's rechecks took. What stays is used by the next loop.
func RemoveCopy(store *state.Store, s loop.State) {
	remove := fork.DiscardCopy
	if s.Owner.Runner {
		// No host waits for an answer, and a run leaves no process behind.
		remove = fork.RemoveCopy
	}
	if folder, err := copyFolder(store); err == nil {
		_ = remove(folder)
	}
}

// withFiles returns some files to lay over the copy, with more of them.
func withFiles(laid map[string]fork.File, more map[string]work.File) map[string]fork.File {
	all := map[string]fork.File{}
	maps.Copy(all, laid)
	for name, file := range more {
		all[name] = fork.File(file)
	}
	return all
}
