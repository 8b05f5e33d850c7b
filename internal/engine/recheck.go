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
	claim := suite.Claim{
		Root: store.Root, MayEdit: slices.Concat(s.Terms.MayEdit, keptFiles(s.Terms)),
		Holds: s.Bears,
	}
	for _, c := range evidence.Checks {
		if c = s.Settle(c); s.Bears(c) {
			claim.Checks = append(claim.Checks, c)
		}
	}
	if err := findOriginal(store, s, evidence.Checkpoint, &claim); err != nil {
		return loop.Recheck{Files: []string{"which ones is not known"}, Obstacle: loop.AsReason(err)}
	}
	runs := 0
	claim.Run = func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
		runs++
		label := strconv.Itoa(s.Pass+1) + "-aside-" + strconv.Itoa(runs)
		c.Result = ""
		return s.Settle(checker{store: store, label: label, dir: dir, env: env}.run(ctx, s, []loop.Check{c})[0])
	}
	return suite.Recheck(ctx, claim)
}

// findOriginal gives a claim the files that it is compared with, and a folder to run in.
func findOriginal(store *state.Store, s loop.State, now loop.Checkpoint, claim *suite.Claim) error {
	repo, err := checkpoint.Open(store.Root)
	if err != nil {
		return err
	}
	if claim.Changes, err = repo.Diff(s.Progress.Original.Tree, now.Tree); err != nil || len(claim.Changes) == 0 {
		return err
	}
	// Most claims touch no check, so the checkpoint is opened only once a file is asked for.
	open := sync.OnceValues(func() (func(string) ([]byte, os.FileMode, error), error) {
		original, err := repo.Read(s.ID, s.Progress.Original.Name)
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
	return err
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
