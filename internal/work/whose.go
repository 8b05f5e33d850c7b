package work

import (
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// Committed lists the files that differ between two commits. from is empty before the first.
func (r *Repo) Committed(from, to string) (names []string, err error) {
	if from == to || to == "" {
		return nil, nil
	}
	paths, err := r.user.Changed(r.orNothing(from), to)
	return r.FromTop(paths...), err
}

// NotOnBranch lists the files that a loop's last pass left uncommitted, and that its branch has not changed since.
func (r *Repo) NotOnBranch(s loop.State) []string {
	last, err := r.Whose(s.ID, s.Progress.Last.Name)
	if err != nil {
		return nil
	}
	since, _ := r.Committed(last.Head, r.TipOf(s.Terms.Branch))
	return slices.DeleteFunc(last.dirty, newPathSet(since).covers)
}

// ChangedSinceChecked lists the files that commits have changed on a loop's branch since its last pass.
func (r *Repo) ChangedSinceChecked(s loop.State) (names []string) {
	if s.Progress.Last.Head != "" {
		names, _ = r.Committed(s.Progress.Last.Head, r.TipOf(s.Terms.Branch))
	}
	return names
}

// BeyondCheckpoints lists the uncommitted work that no checkpoint sees: what is outside the project's folder, and the
// submodules that have changes, or commits since base. Paths are relative to the project.
func (r *Repo) BeyondCheckpoints(base string) (names []string, err error) {
	found, err := r.user.Status("--ignore-submodules=none")
	var paths []string
	for _, file := range found.Files {
		if !strings.HasPrefix(file.Path, r.prefix) || entry(file.OnDisk).submodule() {
			paths = append(paths, file.Path)
		}
	}
	if base != "" {
		// A worktree's submodules have their repositories in it.
		moved, _ := r.user.Changed(base, "HEAD")
		paths = append(paths, slices.DeleteFunc(moved, func(path string) bool {
			return !disk.Exists(filepath.Join(r.top, path, ".git"))
		})...)
	}
	return r.FromTop(sortedSet(paths)...), err
}

// HasOthersCommits reports whether head has gained commits since a checkpoint that were made elsewhere.
func (r *Repo) HasOthersCommits(then loop.Checkpoint, head string) bool {
	others, err := r.othersCommits(then, head)
	return err != nil || len(others) > 0
}
