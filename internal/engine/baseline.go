package engine

import (
	"context"
	"errors"
	"fmt"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// takeBaseline checkpoints the tree for a loop's start and, if it compares passes, runs its checks. queue is
// the loop's, or nil. It returns the results, and what the user should know.
func takeBaseline(ctx context.Context, store *state.Store, s *loop.State, queue *loop.Queue) (results []loop.Check, warnings []string, err error) {
	if !s.WatchesTree() {
		return nil, nil, nil
	}
	if s.Terms.ComparesPasses() {
		if results, err = measure(ctx, store, s, "0", queue); err != nil {
			return nil, nil, err
		}
	}
	_, warnings, err = checkpointStart(store, s, "0")
	return results, warnings, err
}

func measure(ctx context.Context, store *state.Store, s *loop.State, label string, queue *loop.Queue) ([]loop.Check, error) {
	results := runChecks(ctx, store, *s, s.ChecksDue(loop.Evidence{Queue: queue}), label, nil)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted while the checks ran for the baseline\nNothing has changed; try again")
	}
	return s.TakeBaseline(results), nil
}

func checkpointStart(store *state.Store, s *loop.State, name string) (repo *checkpoint.Repo, warnings []string, err error) {
	s.Progress.Start = name
	tree, repo, err := snapshot(store, *s, name)
	switch {
	case repo == nil && s.Terms.Rollback:
		return nil, nil, errors.New("--rollback needs git and a repository\nRun `git init` here, or leave the flag out")
	case err != nil && s.Terms.Rollback:
		return nil, nil, err
	case err != nil:
		repo, warnings = nil, []string{"the tree could not be checkpointed: " + err.Error()}
	case repo == nil && s.Terms.HasEvidence():
		warnings = []string{"this is no git repository, so there are no checkpoints to roll back to"}
	}
	s.Progress.StartFrom(tree)
	return repo, warnings, nil
}

// afterPause is what became of a loop's files while it was stopped.
type afterPause struct {
	// Baseline is the loop's progress, measured from the files as they are now.
	Baseline loop.Progress
	// Displaced and Dropped are as in loop.Evidence.
	Displaced string
	Dropped   []string
	Warnings  []string
}

// measureAfterPause takes a new baseline for a resume. Otherwise the next pass would answer for what the user did
// meanwhile, and a rollback would undo it.
func measureAfterPause(ctx context.Context, store *state.Store, before loop.State) (afterPause, error) {
	s, name := before, fmt.Sprintf("resume-%d-%d", before.Pass, before.Resumes+1)
	if s.Terms.Rollback {
		if _, err := measure(ctx, store, &s, name, nil); err != nil {
			return afterPause{}, err
		}
	}
	repo, warnings, err := checkpointStart(store, &s, name)
	if err != nil {
		return afterPause{}, err
	}
	found := loop.Evidence{Checkpoint: s.Progress.Good}
	if repo != nil {
		// An earlier tree that is gone leaves nothing to compare.
		_ = compareTrees(store, repo, before, &found)
	}
	if !s.Terms.Rollback && found.Displaced == "" {
		// What an interrupted pass did is still that pass's work.
		s.Progress.Tree = before.Progress.Tree
	}
	return afterPause{s.Progress, found.Displaced, found.Dropped, warnings}, nil
}
