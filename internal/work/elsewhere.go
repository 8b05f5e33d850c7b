package work

import (
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// OtherWorktree returns the top of the work tree that a folder is in, if that is another of this repository's.
func (r *Repo) OtherWorktree(dir string) string {
	if dir == "" || disk.Same(dir, r.onDisk("")) {
		return ""
	}
	other, err := git.Open(dir)
	if err != nil || !disk.Same(other.CommonDir, r.commonDir) || disk.Same(other.Dir, r.top) {
		return ""
	}
	return other.Dir
}

// WorktreeWithWork returns a work tree inside this one, where hosts put theirs, whose branch was made since the
// loop's start or resume, and that has work which head lacks.
func (r *Repo) WorktreeWithWork(s loop.State, head string) string {
	start, err := r.store.read(s.ID, s.Progress.Start)
	if err != nil {
		return ""
	}
	const format = "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)"
	lines, _ := r.user.Lines("for-each-ref", format, "refs/heads")
	for _, line := range lines {
		branch, rest, _ := strings.Cut(line, " ")
		tip, dir, _ := strings.Cut(rest, " ")
		if name, inside := disk.Below(r.top, dir); !inside || name == "." || slices.Contains(start.branches, branch) {
			continue
		}
		if status, _ := git.In(dir).Status(); len(status.Files) > 0 || !r.Contains(head, tip) {
			return dir
		}
	}
	return ""
}

// WorkedElsewhere reports whether a branch that was made during the loop has gained, since a checkpoint,
// a commit that HEAD lacks. Work in another work tree leaves no other trace here.
func (r *Repo) WorkedElsewhere(loopID string, then loop.Checkpoint) bool {
	start, errStart := r.store.read(loopID, "0")
	before, errBefore := r.store.read(loopID, then.Name)
	const format = "--format=%(committerdate:unix) %(refname:lstrip=2)"
	lines, _ := r.user.Lines("for-each-ref", "--no-merged=HEAD", format, "refs/heads")
	return errStart == nil && errBefore == nil && slices.ContainsFunc(lines, func(line string) bool {
		date, branch, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(date, 10, 64)
		return seconds >= before.saved.Unix() && !slices.Contains(start.branches, branch)
	})
}
