package work

import (
	"slices"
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
