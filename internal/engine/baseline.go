package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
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
func (b baseline) saveTree() (repo *work.Repo, notices loop.Notices, err error) {
	b.Progress.Start = b.name
	repo, err = work.Open(b.store.Root)
	distrusted := git.Distrusted(err)
	tree, err := saveTree(b.store, repo, *b.State, b.name)
	err = cmp.Or(distrusted, err)
	switch {
	case repo == nil && distrusted == nil && b.Terms.Rollback:
		return nil, nil, text.Error("--rollback needs git and a repository",
			"Run `git init` here, or leave the flag out")
	case err != nil && b.Terms.Rollback:
		return nil, nil, err
	case err != nil:
		repo, notices = nil, loop.Notices{{Kind: loop.NoCheckpoint, Detail: err.Error()}}
	case repo == nil && b.Terms.HasEvidence():
		notices = loop.Notices{{Kind: loop.NoRepository}}
	}
	b.Progress.StartFrom(tree)
	if repo != nil {
		b.Progress.Nested = work.FingerprintNested(b.store.Root, work.FindNested(b.store.Root))
	}
	return repo, notices, nil
}

// afterPause is what became of a loop's files while it was stopped.
type afterPause struct {
	// Evidence compares them with the loop's last checkpoint, and progress is measured from them.
	loop.Evidence
	progress loop.Progress
	branch   loop.Branch
	// usersEdits are the files that only the user has changed, and doubted the keys of the items to do again.
	usersEdits, doubted []string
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
	repo, notices, err := b.saveTree()
	if err != nil {
		return nil, err
	}
	found := loop.Evidence{Checkpoint: b.Progress.Good, Notices: notices}
	if repo != nil {
		// An earlier tree that is gone leaves nothing to compare.
		_ = compareTrees(store, repo, before, &found)
	}
	if !b.Terms.Rollback && found.Displaced == "" && !before.Progress.AtRest {
		// What an interrupted pass did is still that pass's work.
		b.Progress.Tree = before.Progress.Tree
	}
	pause := &afterPause{Evidence: found, progress: b.Progress, doubted: before.DoubtedStories()}
	if before.Terms.Branch != "" && repo != nil {
		noteEditsInPause(store, repo, &before, found)
	}
	pause.branch = before.Branch
	if before.Progress.AtRest && repo != nil {
		pause.usersEdits = untouchedByAgent(repo, before, loop.Paths(found.Changes))
	}
	return pause, nil
}

// untouchedByAgent leaves out the files that the agent has yet to answer for.
// Otherwise any touch would make its edit the user's.
func untouchedByAgent(repo *work.Repo, s loop.State, files []string) []string {
	agents := s.DoubtedFiles()
	for _, base := range s.Bases() {
		changes, err := changesSince(repo, base, loop.Checkpoint{Tree: s.Progress.Tree})
		if err != nil {
			return nil
		}
		agents = append(agents, loop.Paths(changes)...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return slices.Contains(agents, file) })
}

// takeUsersEdits holds later claims to the user's version of some files. It names those that checks are made of,
// since an agent in a conversation can go on editing after its loop has ended.
func takeUsersEdits(root string, s *loop.State, files []string) (notes []string) {
	s.Progress.TakeUserEdits(files, s.Progress.Good)
	own := suite.Pin(root, s.Commands(), s.Terms.MayEdit)
	named := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return own[file] == "" && !project.LooksLikeTest(file)
	})
	if len(named) == 0 || !s.HoldsToOriginal() {
		return nil
	}
	notice := loop.Notice{Kind: loop.UsersChecks, Files: named}
	s.Notify(notice)
	return s.ForUser(notice)
}

// acceptFiles has a loop go on from the files as they are now, and returns what the user should know of that.
func acceptFiles(store *state.Store, s *loop.State, pause afterPause) ([]string, error) {
	notes := s.ForUser(pause.Notices...)
	s.Progress.Rebase(pause.progress)
	s.Branch = pause.branch
	if len(pause.usersEdits) > 0 {
		notes = append(notes, takeUsersEdits(store.Root, s, pause.usersEdits)...)
	}
	if pause.Displaced != "" {
		notes = append(notes, pause.Displaced+", and the loop goes on from the files as they are now")
		s.Notify(loop.Notice{Kind: loop.ResumedWithout, Detail: pause.Displaced})
		if s.Progress.Original.Name != "" {
			s.Progress.HoldTo(s.Progress.Good)
		}
	}
	loaded, _ := LoadQueue(store, *s)
	if loaded == nil {
		return notes, nil
	}
	var marks []loop.Mark
	reopen := func(keys []string, why string) {
		if len(keys) > 0 {
			marks = append(marks, s.Work.Undo(keys, *loaded)...)
			notes = append(notes, "these items are open again, since "+why+": "+loop.List(s.Work.IDs(keys)))
		}
	}
	reopen(pause.Dropped, "the files no longer have their work")
	reopen(pause.doubted, "they are in doubt")
	return notes, writeMarks(store, *s, marks)
}
