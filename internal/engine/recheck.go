package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"ralph-loop/internal/aside"
	"ralph-loop/internal/check"
	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
	"ralph-loop/state"
)

// holdToStart notes what the checks are made of, so that claims can be held to that.
func holdToStart(store *state.Store, s *loop.State) {
	s.Progress.HoldTo(s.Progress.Good)
	if s.Progress.Good.Name == "" && s.HoldsToOriginal() {
		s.Progress.OwnFiles = suite.Pin(store.Root, s.Commands(), s.Terms.MayEdit)
	}
}

// recheck runs the checks that accepted a claim again, aside, with their own files as they were.
func recheck(ctx context.Context, store *state.Store, s loop.State, evidence loop.Evidence) loop.Recheck {
	if s.Progress.Original.Name == "" {
		changed := loop.Paths(check.ChangedFiles(store.Root, s.Progress.OwnFiles))
		if len(changed) == 0 {
			return loop.Recheck{}
		}
		return loop.Recheck{Files: changed, Obstacle: "there is no checkpoint of them, which needs git"}
	}
	repo, err := checkpoint.Open(store.Root)
	if err != nil {
		return cannotCompare(err)
	}
	runs := 0
	run := func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
		runs++
		label := strconv.Itoa(s.Pass+1) + "-aside-" + strconv.Itoa(runs)
		c.Result = ""
		return s.Settle(checker{store: store, label: label, dir: dir, env: env}.run(ctx, s, []loop.Check{c})[0])
	}
	var found loop.Recheck
	var written []string
	for _, base := range s.Bases() {
		claim, err := claimAgainst(store, repo, s, base, evidence)
		if err != nil {
			return cannotCompare(err)
		}
		claim.Run = run
		result := suite.Recheck(ctx, claim)
		written = append(written, result.Written...)
		if result.Failed != nil || result.Obstacle != "" && found.Obstacle == "" {
			found, found.Base = result, base.Checkpoint
		}
		if found.Failed != nil {
			found.Inherited = unchanged(repo, found.Files, s.Progress.Accepted, evidence.Checkpoint)
			break
		}
	}
	found.Written = slices.Compact(slices.Sorted(slices.Values(written)))
	return found
}

func cannotCompare(err error) loop.Recheck {
	return loop.Recheck{Files: []string{"which ones is not known"}, Obstacle: loop.AsReason(err)}
}

// unchanged reports whether some files are known to be the same in two checkpoints.
func unchanged(repo *checkpoint.Repo, files []string, then, now loop.Checkpoint) bool {
	changes, err := repo.Diff(then.Tree, now.Tree)
	isOne := func(c loop.Change) bool { return slices.Contains(files, c.Path) }
	return err == nil && !slices.ContainsFunc(changes, isOne)
}

// restoredDoubts lists the doubts whose files are as they were again.
func restoredDoubts(store *state.Store, s loop.State, now loop.Checkpoint) (texts []string) {
	open := sync.OnceValues(func() (*checkpoint.Repo, error) { return checkpoint.Open(store.Root) })
	for _, doubt := range s.Doubts {
		if doubt.Base.Name == "" {
			continue
		}
		if repo, err := open(); err == nil && unchanged(repo, doubt.Files, doubt.Base, now) {
			texts = append(texts, doubt.Text)
		}
	}
	return texts
}

// changesSince lists what differs from a base, and has not been answered for.
func changesSince(repo *checkpoint.Repo, base loop.Base, now loop.Checkpoint) ([]loop.Change, error) {
	changes, err := repo.Diff(base.Tree, now.Tree)
	return slices.DeleteFunc(changes, func(c loop.Change) bool { return slices.Contains(base.Except, c.Path) }), err
}

// claimAgainst gathers the checks that a base covers, the files that they are compared with, and a folder to run in.
func claimAgainst(store *state.Store, repo *checkpoint.Repo, s loop.State, base loop.Base, evidence loop.Evidence) (
	claim suite.Claim, err error,
) {
	claim = suite.Claim{Root: store.Root, MayEdit: slices.Concat(s.Terms.MayEdit, keptFiles(s.Terms)), Holds: s.Bears}
	for _, c := range evidence.Checks {
		if c = s.Settle(c); s.Bears(c) && base.Covers(c) {
			claim.Checks = append(claim.Checks, c)
		}
	}
	if len(claim.Checks) == 0 {
		return claim, nil
	}
	if claim.Changes, err = changesSince(repo, base, evidence.Checkpoint); err != nil || len(claim.Changes) == 0 {
		return claim, err
	}
	// Most claims touch no check, so the checkpoint is opened only once a file is asked for.
	open := sync.OnceValues(func() (func(string) ([]byte, os.FileMode, error), error) {
		original, err := repo.Read(s.ID, base.Name)
		if err != nil {
			return nil, err
		}
		return repo.Reader(original)
	})
	claim.Old = func(path string) ([]byte, os.FileMode, error) {
		read, err := open()
		if err != nil {
			return nil, 0, err
		}
		return read(path)
	}
	claim.Folder, err = asideFolder(store)
	return claim, err
}

func asideFolder(store *state.Store) (string, error) {
	folder, err := store.RunnerFolder()
	return filepath.Join(folder, "aside"), err
}

// removeAside frees the room that a loop's rechecks took. What stays is used by the next loop.
func removeAside(store *state.Store) {
	if folder, err := asideFolder(store); err == nil {
		_ = aside.Remove(folder)
	}
}
