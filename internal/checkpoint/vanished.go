package checkpoint

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// Vanished compares the present checkpoint with the loop's last. displaced says how git was used to take
// away the work at hand, if it was. lost names the files that no longer have the user's changes.
func (r *Repo) Vanished(s loop.State, now loop.Checkpoint, keep []string) (displaced string, lost []string, err error) {
	last := cmp.Or(s.Progress.Last, s.Progress.Good)
	if last.Tree == "" || last.Tree == now.Tree && last.Branch == now.Branch {
		return "", nil, nil
	}
	// A loop from a hand-written file has no such checkpoint, and so no changes that are known to be the user's.
	start, _ := r.store.read(s.ID, cmp.Or(s.Progress.Start, "0"))
	if now.Branch != last.Branch && !r.grewFrom(start, last, now) {
		return "the branch was changed from " + BranchName(last.Branch) + " to " + BranchName(now.Branch), nil, nil
	}
	if start.Moment == nil || len(start.dirty) == 0 && now.Moves == last.Moves {
		return "", nil, nil
	}
	changed, err := r.changedPaths(last.Tree, now.Tree)
	kept := newPathSet(keep)
	changed = slices.DeleteFunc(changed, kept.covers)
	uncommitted := both(changed, start.dirty)
	if before, _ := r.store.read(s.ID, last.Name); now.Stashes > last.Stashes && len(both(uncommitted, before.dirty)) > 0 {
		return "your changes to " + loop.List(uncommitted) + " were stashed", nil, err
	}
	moves, movesErr := r.movesSince(last)
	reset := slices.ContainsFunc(moves, func(m move) bool { return m.action == "reset" })
	if err = errors.Join(err, movesErr); err != nil || !reset && len(uncommitted) == 0 {
		return "", nil, err
	}
	if lost, err = r.lostSince(start, now, changed); reset && len(lost) > 0 {
		return "your changes to " + loop.List(lost) + " were dropped by a git reset or stash", nil, err
	}
	return "", lost, err
}

// grewFrom reports whether the present branch was made from the work at hand, or is the loop's own again with that work.
func (r *Repo) grewFrom(start Checkpoint, last, now loop.Checkpoint) bool {
	if now.Branch == "" || now.Branch != start.Branch && slices.Contains(start.branches, now.Branch) || !r.Contains(now.Head, last.Head) {
		return false
	}
	others, err := r.othersCommits(last, now.Head)
	return err == nil && len(others) == 0
}

// lostSince picks the files in which the start had work, committed or not, that is now as if it had never been done.
func (r *Repo) lostSince(start Checkpoint, now loop.Checkpoint, changed []string) ([]string, error) {
	floor, err := r.emptyTree()
	if common, _ := r.git("merge-base", start.Head, now.Head); common != "" {
		floor, err = r.rootOf(common + "^{tree}")
	}
	if err != nil {
		return nil, err
	}
	theirs, errThen := r.changedPaths(floor, start.Tree)
	left, errNow := r.changedPaths(floor, now.Tree)
	return slices.DeleteFunc(both(changed, theirs), newPathSet(left).covers), errors.Join(errThen, errNow)
}

// Dropped returns the keys of the items whose files are all, in a tree, as they were before the item was worked on.
func (r *Repo) Dropped(items []loop.ItemWork, tree string) (keys []string) {
	var questions []string
	items = slices.DeleteFunc(slices.Clone(items), func(item loop.ItemWork) bool {
		return slices.ContainsFunc(item.Files, func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	})
	for _, item := range items {
		questions = append(questions, item.Before)
		for _, name := range item.Files {
			questions = append(questions, item.Before+":"+name, tree+":"+name)
		}
	}
	if len(questions) == 0 {
		return nil
	}
	answers, err := r.withStore().WithInput(strings.Join(questions, "\n")+"\n").Lines("cat-file", "--batch-check=%(objectname)")
	if err != nil || len(answers) != len(questions) {
		return nil
	}
	missing := func(answer string) bool { return strings.HasSuffix(answer, " missing") }
	for _, item := range items {
		asBefore := !missing(answers[0])
		answers = answers[1:]
		for range item.Files {
			asBefore = asBefore && (answers[0] == answers[1] || missing(answers[0]) && missing(answers[1]))
			answers = answers[2:]
		}
		if asBefore {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

func (r *Repo) changedPaths(from, to string) ([]string, error) {
	changes, err := r.Diff(from, to)
	return loop.Paths(changes), err
}

// both returns the names of the first list that are in the second too.
func both(first, second []string) []string {
	in := newPathSet(second)
	return slices.DeleteFunc(slices.Clone(first), func(name string) bool { return !in[name] })
}
