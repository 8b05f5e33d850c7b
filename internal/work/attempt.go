package work

import (
	"slices"
	"time"

	"ralph-loop/internal/loop"
)

// SaveAttempt is Mark for work that was done in a fork, from the commit base to tip. It branches off the timeline:
// all else in which base differs from the loop's last checkpoint is the user's.
func (r *Repo) SaveAttempt(s loop.State, name, base, tip string) (loop.Checkpoint, error) {
	last, err := r.store.read(s.ID, s.Progress.Last.Name)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	step, err := r.StepBetween(base, tip)
	if err == nil && r.prefix != "" && r.whole().store.exists() {
		_, err = r.whole().SaveAttempt(s, name, base, tip)
	}
	if err != nil {
		return loop.Checkpoint{}, err
	}
	c := Checkpoint{Checkpoint: last.Checkpoint, Loop: s.ID, Moment: s.Moment(), saved: time.Now()}
	c.Name, c.Tree, c.Head, c.excluded = name, step.To, tip, last.excluded
	c.others = withTurn(last.others, turn{Step: Step{last.Tree, step.From}})
	return c.Checkpoint, r.store.write(c)
}

// MarkMerged is Mark after a merge that wrote some files. Any other change is the user's.
func (r *Repo) MarkMerged(s loop.State, name string, since Checkpoint, files []string) (Checkpoint, error) {
	now, err := r.Mark(s, name, since, Agent)
	if err != nil {
		return now, err
	}
	changed, err := r.changedPaths(since.Tree, now.Tree)
	if err != nil || len(slices.DeleteFunc(changed, newPathSet(files).covers)) == 0 {
		return now, err
	}
	merged, err := r.WithFilesOf(s.ID, since.Checkpoint, now.Checkpoint, files)
	if err != nil {
		return now, err
	}
	since.Tree = merged.Tree
	return r.Mark(s, name, since, User)
}

// ChangedBetween is Committed.
func (r *Repo) ChangedBetween(from, to string) ([]string, error) { return r.Committed(from, to) }
