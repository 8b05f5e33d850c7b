package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// CommitMerge writes an accepted merge's marks in fan-in's fork. In a loop with a branch it then commits them there,
// with all that HEAD lacks of the merge, and a hook may refuse that. It returns the commit for the user's branch.
func (p *Pass) CommitMerge(ctx context.Context) (string, error) {
	store, s, e, tip := p.store, p.began, &p.Evidence, p.input.Attempt.Tip
	commit, marks := p.CommitDue()
	if err := writeMarks(store, s, marks); err != nil || commit == nil || s.Terms.Branch == "" {
		return tip, err
	}
	fork, err := work.Open(store.Root)
	if err != nil {
		return "", err
	}
	files, err := fork.ChangedBetween("HEAD", tip)
	if err != nil {
		return "", err
	}
	own, private := planAndNotes(store.Root, s), p.private()
	// The fork has a copy in place of a link.
	private.Has = func(name string) bool {
		_, err := os.Readlink(filepath.Join(store.Checkout().Root, name))
		return p.private().Has(name) || slices.Contains(own, name) && err == nil
	}
	result, made := commitAsUser(ctx, store, fork, s, work.Commit{
		Private: private, Message: commit.Message, Fallback: commit.Fallback, Files: append(files, own...),
	})
	e.Branch.ForMessage = made.MessageRefused && result.Result == loop.Failed
	changed, err := fork.ChangedBetween(tip, "HEAD")
	if result.Result == loop.Passed {
		e.Branch.Rewritten = without(changed, own)
		result = p.checkRewritten(metering(ctx, &e.CheckTime))
	}
	e.Branch.Commit, e.Branch.Withheld = &result, made.Withheld
	p.Object(e.Branch)
	return fork.Head(), errors.Join(err, context.Cause(ctx))
}

// LeaveFork readies an attempt's pass for Record, once fan-in has written some files of it in the checkout.
func (p *Pass) LeaveFork(written []string) {
	p.store = p.store.Checkout()
	s, e := p.began, &p.Evidence
	if e.Used = e.Used.Plus(p.unweighed()); e.Rejected != "" {
		e.Dropped = nil
		return
	}
	repo, err := p.project()
	if err == nil {
		e.Checkpoint, err = markMerge(repo, s, strconv.Itoa(s.Pass+1), written)
	}
	if err == nil {
		var from loop.Checkpoint
		from, e.Changes, err = agentsChanges(repo, s, s.Progress.PassStart(), e.Checkpoint)
		e.TreeBefore = from.Tree
	}
	if err != nil {
		e.Notify(loop.Notice{Kind: loop.NoCheckpoint, Detail: err.Error()})
	}
}

func markMerge(repo *work.Repo, s loop.State, name string, written []string) (loop.Checkpoint, error) {
	latest, _ := repo.Latest(s)
	now, err := repo.MarkMerged(s, name, latest, written)
	return now.Checkpoint, err
}

// MarkUnrecordedMerge keeps a merge from counting as the user's, when a kill came before its record.
func MarkUnrecordedMerge(repo *work.Repo, s loop.State, written []string) error {
	_, err := markMerge(repo, s, work.Tip, written)
	return err
}

// Leftovers marks the timeline under a name, and lists the uncommitted files that are as a command of ours left them.
func Leftovers(repo *work.Repo, s loop.State, name string) ([]string, error) {
	if s.Progress.Last.Name == "" {
		return nil, nil
	}
	latest, holder := repo.Latest(s)
	if _, err := repo.Mark(s, name, latest, holder); err != nil {
		return nil, err
	}
	now, err := repo.Whose(s.ID, name)
	return now.Uncommitted(work.Setup, work.Checks, work.Generated), err
}

// filesNow stands for the files as they are, so that a change can be noticed.
func filesNow(store *state.Store, repo *work.Repo, s loop.State) (string, error) {
	if _, inFork := store.Worker(); inFork {
		found, err := git.Open(store.Root)
		if err != nil {
			return "", err
		}
		return work.FingerprintRepository(found.Dir)
	}
	now, err := saveTree(store, repo, s, "review")
	return now.Tree, err
}
