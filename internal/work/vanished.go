package work

import (
	"errors"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// Vanished compares the present checkpoint with the loop's last. displaced says how git was used to take
// away the work at hand, if it was. lost names the files that no longer have the user's changes.
func (r *Repo) Vanished(s loop.State, now loop.Checkpoint, keep []string) (displaced string, lost []string, err error) {
	last := s.Progress.Last
	if last.Tree == "" || last.Tree == now.Tree && last.Branch == now.Branch {
		return "", nil, nil
	}
	// A loop from a hand-written file has no such checkpoint, and so no changes that are known to be the user's.
	start, _ := r.store.read(s.ID, s.Progress.Start)
	nothingAtRisk := start.Tree == "" || len(start.dirty) == 0 && now.Moves == last.Moves
	if nothingAtRisk && now.Branch == last.Branch {
		return "", nil, nil
	}
	changed, err := r.changedPaths(last.Tree, now.Tree)
	changed = slices.DeleteFunc(changed, newPathSet(keep).covers)
	// A squash merge brings the work back to the loop's own branch, without its commits.
	backWithWork := now.Branch == start.Branch && len(changed) == 0 && err == nil
	if now.Branch != last.Branch && !backWithWork && !r.grewFrom(start, last, now) {
		return "the branch was changed from " + BranchName(last.Branch) + " to " + BranchName(now.Branch), nil, nil
	}
	if nothingAtRisk {
		return "", nil, nil
	}
	uncommitted := intersect(changed, start.dirty)
	if now.Stashes > last.Stashes && r.wentToStash(s.ID, last, now, uncommitted) {
		return "your changes to " + loop.List(uncommitted) + " were stashed", nil, err
	}
	moved := r.MovedSince(last)
	if err != nil || !moved && len(uncommitted) == 0 {
		return "", nil, err
	}
	// A file that git has begun to ignore is still there.
	present, _ := r.store.read(s.ID, now.Name)
	lost, err = r.lostSince(start, now, slices.DeleteFunc(changed, newPathSet(present.excluded).covers))
	if moved && len(lost) > 0 {
		const how = " went in a pass that used git reset, stash, checkout or rebase"
		return "your changes to " + loop.List(lost) + how, nil, err
	}
	return "", lost, err
}

// wentToStash reports whether what was uncommitted in some files before a pass is no longer in them.
func (r *Repo) wentToStash(loopID string, last, now loop.Checkpoint, names []string) bool {
	before, _ := r.store.read(loopID, last.Name)
	committed, err := r.rootOf(last.Head)
	work := loop.ItemWork{Before: committed, After: last.Tree, Files: intersect(names, before.dirty)}
	return err == nil && len(work.Files) > 0 && !r.survives(work, now.Tree)
}

// grewFrom reports whether the present branch was made from the work at hand, or is the loop's own with that work.
func (r *Repo) grewFrom(start Checkpoint, last, now loop.Checkpoint) bool {
	existed := now.Branch != start.Branch && slices.Contains(start.branches, now.Branch)
	if now.Branch == "" || existed || !r.Contains(now.Head, last.Head) {
		return false
	}
	others, err := r.othersCommits(last, now.Head)
	return err == nil && len(others) == 0
}

// lostSince picks the files in which the start had work, committed or not, that is now as if it had never been done.
func (r *Repo) lostSince(start Checkpoint, now loop.Checkpoint, changed []string) ([]string, error) {
	common, _ := r.user.Run("merge-base", start.Head, now.Head)
	floor, err := r.rootOf(common)
	if err != nil {
		return nil, err
	}
	theirs, errThen := r.changedPaths(floor, start.Tree)
	left, errNow := r.changedPaths(floor, now.Tree)
	return slices.DeleteFunc(intersect(changed, theirs), newPathSet(left).covers), errors.Join(errThen, errNow)
}

// Dropped returns the keys of the items, which come newest first, whose work was in one tree and is not in the next.
// An edit may honestly rewrite all of an item's lines, so that counts only with gitMoved, or for several items at once.
func (r *Repo) Dropped(items []loop.ItemWork, before, now string, gitMoved bool) []string {
	gone := slices.DeleteFunc(slices.Clone(items), func(item loop.ItemWork) bool {
		changed, err := r.changedPaths(item.Before, now)
		return err != nil || len(intersect(changed, item.Files)) > 0 || r.survives(item, now)
	})
	if len(items) == 1 && !gitMoved {
		return loop.KeysOf(gone)
	}
	// Going back to an older version of a file takes the newest work first.
	var rewritten []loop.ItemWork
	for _, item := range items {
		if r.survives(item, now) || !r.survives(item, before) {
			break
		}
		rewritten = append(rewritten, item)
	}
	if gitMoved || len(rewritten) > 1 {
		gone = append(gone, rewritten...)
	}
	return sortedSet(loop.KeysOf(gone))
}

// survives reports whether a tree has any of some work, in whichever file. If that cannot be told, it does.
func (r *Repo) survives(work loop.ItemWork, tree string) bool {
	done, errDone := r.edits(work.Before, work.After, work.Files)
	present, errPresent := r.edits(work.Before, tree, nil)
	return errDone != nil || errPresent != nil || len(done) == 0 || len(intersect(done, present)) > 0
}

// edits lists the lines that were added and removed between two trees, and each changed file's pair of ids.
func (r *Repo) edits(from, to string, files []string) (edits []string, err error) {
	// A shorter line, such as a closing brace, could be anyone's.
	const shortest = len("+a=1")
	args := []string{"diff-tree", "-r", "-U0", "--full-index", "--no-renames", "--end-of-options", from, to, "--"}
	lines, err := r.withStore().Lines(append(args, prefixed(":(literal)", files)...)...)
	for _, line := range lines {
		words := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "index "):
			edits = append(edits, words[1])
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		case strings.HasPrefix(line, "+"), strings.HasPrefix(line, "-"):
			if edit := strings.Join(words, ""); len(edit) >= shortest {
				edits = append(edits, edit)
			}
		}
	}
	return edits, err
}
