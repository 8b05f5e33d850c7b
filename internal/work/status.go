package work

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/secret"
)

const maxUntrackedSize = 10 << 20

// status is what `git status` says of the project. Paths are relative to the root.
type status struct {
	head, branch string
	// staged holds the differences from HEAD to the index.
	staged []difference
	// edited and removed are how the files on disk differ from the index.
	edited, removed []string
	// excluded are the files and folders that exist, but that no checkpoint holds.
	excluded []string
	// dirty are all the files with uncommitted changes, and untracked those of them that git does not know.
	dirty, untracked []string
}

// Dirty lists the files with uncommitted changes, untracked ones included.
func (r *Repo) Dirty() ([]string, error) {
	s, err := r.status()
	return s.dirty, err
}

func (r *Repo) status() (status, error) {
	args := []string{"--ignored=matching", "--ignore-submodules=dirty"}
	if r.prefix != "" {
		args = append(args, "--", ":(literal)"+r.prefix)
	}
	found, err := r.user.Status(args...)
	s := status{head: found.Head, branch: found.Branch}
	if s.branch == "" {
		s.branch = r.user.BranchBeingRebased()
	}
	for _, file := range found.Files {
		name, inRoot := strings.CutPrefix(file.Path, r.prefix)
		if !inRoot || inStateFolder(name) {
			continue
		}
		if file.Kind != git.Ignored {
			s.dirty = append(s.dirty, name)
		}
		if file.Kind == git.Untracked {
			s.untracked = append(s.untracked, name)
		}
		if file.Staged {
			s.staged = append(s.staged, difference{name, entry(file.InHead), entry(file.InIndex)})
		}
		switch {
		case file.Kind == git.Ignored, file.Kind == git.Untracked && !r.worthSaving(name):
			s.excluded = append(s.excluded, strings.TrimSuffix(name, "/"))
		case file.Edited && entry(file.OnDisk).absent():
			s.removed = append(s.removed, name)
		case file.Edited, file.Kind == git.Untracked:
			s.edited = append(s.edited, name)
		}
	}
	slices.Sort(s.dirty)
	s.dirty = slices.Compact(s.dirty)
	return s, err
}

// worthSaving turns down an untracked path that is secret, large, or a repository of its own.
func (r *Repo) worthSaving(name string) bool {
	if strings.HasSuffix(name, "/") || secret.HoldsVariables(name) || strings.Contains("/"+name, "/.env/") {
		return false
	}
	info, err := os.Lstat(r.onDisk(name))
	return err == nil && info.Size() <= maxUntrackedSize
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

// HasFile reports whether a revision, or else HEAD, has a file.
func (r *Repo) HasFile(revision, name string) bool { return r.inRoot().HasFile(revision, name) }

// Ignores reports whether git ignores a file, or would.
func (r *Repo) Ignores(name string) bool {
	return r.inRoot().Do("check-ignore", "-q", "--", name) == nil
}

// IsUncommitted reports whether a file has changes, or is untracked or ignored.
func (r *Repo) IsUncommitted(name string) (bool, error) {
	changed, err := r.inRoot().Uncommitted("--ignored", "--", ":(literal)"+name)
	return len(changed) > 0, err
}
