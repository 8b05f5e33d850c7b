package engine

import (
	"context"
	"fmt"
	"slices"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// baseline is a loop being measured before its first pass, or at a resume.
type baseline struct {
	*loop.State
	store *state.Store
	// name is that of its checkpoint and its logs.
	name string
}

// runChecks records how the checks stand, and returns their results. queue is the loop's, or nil.
func (b baseline) runChecks(ctx context.Context, queue *loop.Queue) ([]loop.Check, error) {
	results := checker{store: b.store, label: b.name}.run(ctx, *b.State, b.ChecksDue(loop.Evidence{Queue: queue}))
	if ctx.Err() != nil {
		return nil, text.Error("interrupted while the checks ran for the baseline", "Nothing has changed; try again")
	}
	return b.TakeBaseline(results), nil
}

// saveTree checkpoints the project. The Repo is nil if there is no checkpoint to compare with.
func (b baseline) saveTree() (repo *checkpoint.Repo, warnings []string, err error) {
	b.Progress.Start = b.name
	repo, _ = checkpoint.Open(b.store.Root)
	tree, err := saveTree(b.store, repo, *b.State, b.name)
	switch {
	case repo == nil && b.Terms.Rollback:
		return nil, nil, text.Error("--rollback needs git and a repository",
			"Run `git init` here, or leave the flag out")
	case err != nil && b.Terms.Rollback:
		return nil, nil, err
	case err != nil:
		repo, warnings = nil, []string{"the tree could not be checkpointed: " + err.Error()}
	case repo == nil && b.Terms.HasEvidence():
		warnings = []string{"this is no git repository, so there are no checkpoints to roll back to"}
	}
	b.Progress.StartFrom(tree)
	return repo, warnings, nil
}

// afterPause is what became of a loop's files while it was stopped.
type afterPause struct {
	// Evidence compares them with the loop's last checkpoint, and progress is measured from them.
	loop.Evidence
	progress loop.Progress
	// usersEdits are the files that changed with no pass under way.
	usersEdits []string
}

// measureAfterPause takes a new baseline for a resume. Otherwise the next pass would answer for what the user did
// meanwhile, and a rollback would undo it.
func measureAfterPause(ctx context.Context, store *state.Store, before loop.State) (*afterPause, error) {
	b := baseline{new(before), store, fmt.Sprintf("resume-%d-%d", before.Pass, before.Resumes+1)}
	if b.Terms.Rollback {
		if _, err := b.runChecks(ctx, nil); err != nil {
			return nil, err
		}
	}
	repo, warnings, err := b.saveTree()
	if err != nil {
		return nil, err
	}
	found := loop.Evidence{Checkpoint: b.Progress.Good, Warnings: warnings}
	if repo != nil {
		// An earlier tree that is gone leaves nothing to compare.
		_ = compareTrees(store, repo, before, &found)
	}
	if !b.Terms.Rollback && found.Displaced == "" && !before.Progress.AtRest {
		// What an interrupted pass did is still that pass's work.
		b.Progress.Tree = before.Progress.Tree
	}
	pause := &afterPause{Evidence: found, progress: b.Progress}
	if before.Progress.AtRest {
		pause.usersEdits = loop.Paths(found.Changes)
	}
	return pause, nil
}

// acceptFiles has a loop go on from the files as they are now, and returns what the user should know of that.
func acceptFiles(store *state.Store, s *loop.State, pause afterPause) ([]string, error) {
	notes := slices.Clip(pause.Warnings)
	s.Progress.Rebase(pause.progress)
	if len(pause.usersEdits) > 0 {
		s.Progress.TakeUserEdits(pause.usersEdits, s.Progress.Good)
	}
	if pause.Displaced != "" {
		notes = append(notes, pause.Displaced+", and the loop goes on from the files as they are now")
		s.Warn(pause.Displaced + ", and you resumed the loop after that")
		if s.Progress.Original.Name != "" {
			s.Progress.HoldTo(s.Progress.Good)
		}
	}
	loaded, _ := LoadQueue(store, *s)
	if loaded == nil || len(pause.Dropped) == 0 {
		return notes, nil
	}
	marks := s.Work.Undo(pause.Dropped, *loaded)
	items := loop.List(s.Work.IDs(pause.Dropped))
	notes = append(notes, "these items are open again, since the files no longer have their work: "+items)
	return notes, writeMarks(store, *s, marks)
}
