package work

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"ralph-loop/internal/loop"
)

// The timeline is a chain of checkpoints, one at each change of hands. Each sums up the chain before it, so a
// question needs only the checkpoint that it is about, and going back to one takes the answers back too.

// Hand is who had the files between two checkpoints.
type Hand string

// The hands. Setup is all else that we run: --setup, the first checks, --on-pass and a rollback.
const (
	User   Hand = ""
	Agent  Hand = "agent"
	Checks Hand = "checks"
	Setup  Hand = "setup"
	Hook   Hand = "hook"
)

// Tip names the checkpoint of a change of hands that the loop's state does not record. It counts until the next
// pass or resume.
const Tip = "tip"

// timeline is what a checkpoint knows of those before it.
type timeline struct {
	// owners says whose the uncommitted files are, in a loop that commits. Any other is the user's.
	owners map[string]Hand
	// others has what the user changed and what was pulled, oldest first.
	others []turn
	// at is where the loop stood, and stopped means that the files were left to the user there.
	at      string
	stopped bool
}

// turn is a change that is not the agent's. An edit is one that the user made in the files, which no rollback undoes.
type turn struct {
	Step
	isEdit bool
}

func (t turn) edits() bool { return t.isEdit }

func positionOf(s loop.State) string { return fmt.Sprint(s.Pass, " ", s.Resumes) }

// Latest returns the timeline's last checkpoint, and who has had the files since. After a kill that is the agent,
// since nothing shows when it let go of them, unless it worked in a fork.
func (r *Repo) Latest(s loop.State) (Checkpoint, Hand) {
	latest, _ := r.store.read(s.ID, s.Progress.Last.Name)
	leftToUser := func() bool { return latest.stopped && latest.at == positionOf(s) && !s.Status.Active() }
	if tip, _ := r.store.read(s.ID, Tip); tip.at == positionOf(s) && !leftToUser() {
		latest = tip
	}
	if leftToUser() || s.Owner.Parallel {
		return latest, User
	}
	return latest, Agent
}

// Mark is Save at a change of hands: all that has changed since an earlier checkpoint was done by one hand, or pulled.
func (r *Repo) Mark(s loop.State, name string, since Checkpoint, by Hand) (Checkpoint, error) {
	now, err := r.save(s, name, func(now *snapshot) error { return r.follow(s, now, since, by) })
	if err == nil && name == "0" {
		// Without the list, a rollback only names fewer files.
		_ = r.keepIgnored(s, now)
	} else if err == nil && since.Tree != "" && s.Terms.Branch != "" {
		err = r.restampIgnored(s.ID, by == User || s.Owner.Parallel)
	}
	return now, err
}

// IsAt reports whether the files are surely still those of a checkpoint. That costs less than half of a Mark.
func (r *Repo) IsAt(loopID, name string) bool {
	then, err := r.store.read(loopID, name)
	if err != nil {
		return false
	}
	if r.prefix != "" {
		return r.whole().IsAt(loopID, name)
	}
	raw := index{file: r.store.path(rawIndex)}
	var others []string
	err = together(func() (err error) {
		others, err = raw.in(r.withStore()).List("ls-files", "-z", "--others", "--exclude-standard")
		return err
	}, func() error {
		return raw.in(r.unfiltered()).Do("diff-index", "--quiet", cmp.Or(then.bytes, then.Tree))
	})
	excluded := newPathSet(then.excluded)
	isNew := func(name string) bool { return !excluded[path.Clean(name)] && !inStateFolder(name) }
	return err == nil && !slices.ContainsFunc(others, isNew)
}

// Begin starts the timeline. What is uncommitted is the user's, but for the files that --setup changed.
func (r *Repo) Begin(s loop.State, name string, prepared []string) error {
	_, err := r.save(s, name, func(now *snapshot) error {
		now.owners = map[string]Hand{}
		for _, name := range prepared {
			now.owners[name] = Setup
		}
		return nil
	})
	return err
}

// MarkReverted is Mark after a Revert. The files that came back are whose they were in its checkpoint. To take
// steps out is the user's change, but it makes no file theirs.
func (r *Repo) MarkReverted(s loop.State, name string, since Checkpoint, span Span, done Restored) (Checkpoint, error) {
	return r.save(s, name, func(now *snapshot) error {
		err, target := r.follow(s, now, since, Setup), span.Since
		switch {
		case target.Tree == "":
			now.others = withTurn(since.others, turn{Step: Step{since.Tree, now.Tree}})
			return err
		case target.Loop != s.ID:
			target = Checkpoint{}
		case !done.Partial:
			now.others = withTurn(target.others, turn{done.theirs, true})
		}
		for _, name := range loop.Paths(done.Changes) {
			if now.own(name, target.owners[name]); slices.Contains(done.Edited, name) {
				now.own(name, target.owners[name].then(User))
			}
		}
		return err
	})
}

// follow makes a snapshot the next on the timeline.
func (r *Repo) follow(s loop.State, now *snapshot, since Checkpoint, by Hand) error {
	now.at, now.stopped, now.others = positionOf(s), !s.Status.Active(), since.others
	if err := r.markWhole(s, now.Name, since, by); err != nil || since.Tree == "" {
		return err
	}
	// In a parallel run, the agent's turn is one move of the branch: a merge of ours.
	onlyMerged := by == Agent && s.Owner.Parallel && now.Moves == since.Moves+1
	if by == User {
		now.others = withTurn(now.others, turn{Step{since.Tree, now.Tree}, true})
	} else if !onlyMerged {
		for _, step := range r.pulled(since.Checkpoint, now.Head) {
			now.others = withTurn(now.others, turn{Step: step})
		}
	}
	if s.Terms.Branch == "" && !s.Owner.Parallel {
		return nil
	}
	changes, err := r.differences(since.Tree, now.Tree)
	now.findOwners(since, changes, by)
	return err
}

func withTurn(turns []turn, t turn) []turn {
	if t.From == t.To {
		return turns
	}
	return append(slices.Clip(turns), t)
}
