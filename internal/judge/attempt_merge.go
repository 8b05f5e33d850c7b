package judge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
)

// CommitMerge writes an accepted merge's marks in fan-in's fork. In a loop with a branch it then commits them there,
// with all that HEAD lacks of the merge, and a hook may refuse that. It returns the commit for the user's branch.
func (p *Pass) CommitMerge(ctx context.Context) (string, error) {
	store, s, e, tip := p.Store, p.began, &p.Evidence, p.input.Attempt.Tip
	commit, marks := p.CommitDue()
	if err := assignment.Mark(store, s, marks); err != nil || commit == nil || s.Terms.Branch == "" {
		return tip, err
	}
	fork, err := work.Open(store.Root)
	if err != nil {
		return "", err
	}
	files, err := fork.Committed("HEAD", tip)
	if err != nil {
		return "", err
	}
	own, private := assignment.PlanAndNotes(store.Root, s), p.private()
	// The fork has a copy in place of a link.
	private.Has = func(name string) bool {
		_, err := os.Readlink(filepath.Join(store.Checkout().Root, name))
		return p.private().Has(name) || slices.Contains(own, name) && err == nil
	}
	result, made := CommitAsUser(ctx, store, fork, s, work.Commit{
		Private: private, Message: commit.Message, Fallback: commit.Fallback, Files: append(files, own...),
	})
	e.Branch.ForMessage = made.MessageRefused && result.Result == loop.Failed
	changed, err := fork.Committed(tip, "HEAD")
	if result.Result == loop.Passed {
		e.Branch.Rewritten = loop.Without(changed, own)
		result = p.checkRewritten(Metering(ctx, &e.CheckTime))
	}
	e.Branch.Commit, e.Branch.Withheld = &result, made.Withheld
	p.Object(e.Branch)
	return fork.Head(), errors.Join(err, context.Cause(ctx))
}

// LeaveFork readies an attempt's pass for Record, once fan-in has written some files of it in the checkout.
func (p *Pass) LeaveFork(written []string) {
	p.Store = p.Store.Checkout()
	s, e := p.began, &p.Evidence
	if e.Used = e.Used.Plus(p.unweighed()); e.Rejected != "" {
		e.Dropped = nil
		return
	}
	repo, err := p.project()
	if err == nil {
		e.Checkpoint, err = timeline.MarkMerge(repo, s, strconv.Itoa(s.Pass+1), written)
	}
	if err == nil {
		var from loop.Checkpoint
		from, e.Changes, err = timeline.AgentsChanges(repo, s, s.Progress.PassStart(), e.Checkpoint)
		e.TreeBefore = from.Tree
	}
	if err != nil {
		e.Notify(loop.Notice{Kind: loop.NoCheckpoint, Detail: err.Error()})
	}
}
