package work

import (
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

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
