package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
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
	// A failure here is what the work is measured by, so it must not be chance.
	c := judge.Checker{Store: b.store, Label: b.name, Retry: func(failed loop.Check) bool { return !failed.PerItem }}
	due := b.Checks().Due(loop.Evidence{Queue: queue, PerItem: judge.PerItemCommands(b.store.Root, *b.State)})
	results := c.Run(ctx, *b.State, due)
	if ctx.Err() != nil {
		return nil, text.Error("interrupted while the checks ran for the baseline", "Nothing has changed; try again")
	}
	return b.TakeBaseline(results), nil
}

// tryOwnChecks notes which of the items' own checks fail. Many items may have the same one.
func (b baseline) tryOwnChecks(ctx context.Context) {
	failed := map[string]bool{}
	for i, own := range b.Checks().OwnAtStart() {
		if _, ran := failed[own.Command]; !ran || strings.Contains(own.Command, loop.ItemVariable) {
			c := judge.Checker{Store: b.store, Label: b.name + "-item-" + strconv.Itoa(i+1)}
			failed[own.Command] = c.Run(ctx, *b.State, []loop.Check{own})[0].Result != loop.Passed
		}
		if failed[own.Command] {
			b.Progress.NoteFailed(own)
		}
	}
}

// saveTree checkpoints the project, in which only we have been at work since another checkpoint.
// The Repo is nil if there is no checkpoint to compare with.
func (b baseline) saveTree(since string) (repo *work.Repo, notices loop.Notices, err error) {
	b.Progress.Start = b.name
	repo, err = work.Open(b.store.Root)
	distrusted := work.Distrusted(err)
	tree, err := timeline.MarkOurs(b.store, repo, *b.State, b.name, since, work.Setup)
	err = cmp.Or(distrusted, err)
	switch {
	case repo == nil && distrusted == nil && b.Terms.Rollback:
		return nil, nil, text.Error("--rollback needs git and a repository",
			"Run `git init` here, or leave the flag out")
	case err != nil && (b.Terms.Rollback || b.Terms.Branch != ""):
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
	// doubted has the keys of the items to do again.
	doubted []string
	// pins has the new hashes of the protected files that the user or a pull changed.
	pins map[string]string
}

// measureAfterPause takes a new baseline for a resume. Otherwise the next pass would answer for what the user did
// meanwhile, and a rollback would undo it. next is the loop as it will run.
func measureAfterPause(ctx context.Context, store *state.Store, before, next loop.State) (*afterPause, error) {
	b := baseline{new(before), store, fmt.Sprintf("resume-%d-%d", before.Pass, before.Resumes+1)}
	var found loop.Evidence
	var pins map[string]string
	betweenItems := false
	if repo, err := work.Open(store.Root); err == nil {
		found = readPause(store, repo, before, "before-"+b.name)
		pins = timeline.OthersProtected(store.Root, repo, before, found.Checkpoint)
		if accepted := next.Progress.Accepted; next.Terms.Queue != nil && accepted.Name != "" {
			_, changes, err := timeline.AgentsChanges(repo, before, accepted, found.Checkpoint)
			betweenItems = err == nil && !assignment.ChangesWork(store.Root, before, changes)
		}
	}
	// What an interrupted pass did is still that pass's work, and must not become the standard that it is held to.
	unjudged := found.Displaced == "" && assignment.ChangesWork(store.Root, before, found.Changes)
	if b.Terms.Rollback && !unjudged || betweenItems {
		if _, err := b.runChecks(ctx, nil); err != nil {
			return nil, err
		}
	}
	if !betweenItems {
		// The work in hand began before the pause.
		b.Progress.Before = nil
	}
	_, notices, err := b.saveTree(found.Checkpoint.Name)
	if err != nil {
		return nil, err
	}
	found.Notices = found.Notices.With(notices...)
	if !b.Terms.Rollback && found.Displaced == "" || unjudged {
		b.Progress.Tree = cmp.Or(found.TreeBefore, before.Progress.Tree)
	}
	if b.Terms.Rollback && unjudged {
		b.Progress.Good, b.Progress.SinceGood = before.Progress.Good, before.Progress.SinceGood
	}
	return &afterPause{Evidence: found, progress: b.Progress, doubted: before.DoubtedStories(), pins: pins}, nil
}

// readPause marks the timeline of a stopped loop, and says whose the changes since its last pass are.
func readPause(store *state.Store, repo *work.Repo, s loop.State, name string) (found loop.Evidence) {
	latest, holder := repo.Latest(s)
	now, err := repo.Mark(s, name, latest, holder)
	if err != nil {
		return found
	}
	found.Checkpoint = now.Checkpoint
	// An earlier tree that is gone leaves nothing to compare.
	_ = judge.CompareTrees(store, repo, s, &found)
	tell := func(kind loop.Kind, files []string) {
		if len(files) > 0 && found.Displaced == "" {
			found.Notify(loop.Notice{Kind: kind, Files: files})
		}
	}
	tell(loop.Unjudged, loop.Paths(found.Changes))
	if holder == work.User {
		edits, _ := repo.Diff(latest.Tree, now.Tree)
		kept := assignment.Files(store.Root, s)
		tell(loop.Mixed, loop.Without(timeline.ChangedAmong(edits, now.Uncommitted(work.Both)), kept))
		tell(loop.UsersChecks, loop.Without(usersChecks(store.Root, repo, s, edits, now.Checkpoint), kept))
	}
	return found
}

// usersChecks picks the edits that later claims are held to. They are named, since an agent in a conversation
// can go on editing after its loop has ended.
func usersChecks(root string, repo *work.Repo, s loop.State, edits []loop.Change, now loop.Checkpoint) []string {
	if len(edits) == 0 || !s.Checks().HeldToOriginal() {
		return timeline.ChangedAmong(edits, slices.Sorted(maps.Keys(s.Protected)))
	}
	_, agents, _ := timeline.AgentsChanges(repo, s, s.Progress.Original, now)
	own, answerable := suite.Pin(root, s.Commands(), s.Terms.MayEdit), timeline.ChangedAmong(agents, loop.Paths(edits))
	return slices.DeleteFunc(loop.Paths(edits), func(file string) bool {
		return own[file]+s.Protected[file] == "" && !project.LooksLikeTest(file) || slices.Contains(answerable, file)
	})
}

// acceptFiles has a loop go on from the files as they are now, and returns what the user should know of that.
func acceptFiles(store *state.Store, s *loop.State, pause afterPause) ([]string, error) {
	notes := s.Words().ForUser(pause.Notices...)
	s.Progress.Rebase(pause.progress)
	s.Protected = timeline.Repinned(s.Protected, pause.pins)
	if s.Owner.Parallel {
		// A check may fail here for want of what --setup has installed in the forks.
		s.Progress.Green = pause.progress.Green
	}
	for _, notice := range pause.Notices {
		s.Notify(notice)
	}
	if pause.Displaced != "" {
		notes = append(notes, pause.Displaced+", and the loop goes on from the files as they are now")
		s.Notify(loop.Notice{Kind: loop.ResumedWithout, Detail: pause.Displaced})
		if s.Progress.Original.Name != "" {
			s.Progress.HoldTo(s.Progress.Good)
		}
	}
	loaded, _ := assignment.Queue(store, *s)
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
	return notes, assignment.Mark(store, *s, marks)
}
