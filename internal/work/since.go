package work

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Since is the files as they are, beside a commit. It needs no checkpoint, and writes nothing.
type Since struct {
	// Base is the revision that was compared with, and Commit its merge base with HEAD.
	Base, Commit string
	// Changes have paths from the project's root.
	Changes []loop.Change

	repo      *Repo
	untracked []string
}

// CompareWith compares the files with their merge base with a revision or, if that is empty, with the default branch.
func (r *Repo) CompareWith(base string) (s Since, err error) {
	if base == "" {
		base = r.defaultBranch()
	}
	s = Since{Base: base, repo: r}
	if _, err := r.user.Resolve(base + "^{commit}"); err != nil || strings.HasPrefix(base, "-") {
		return s, text.Error("there is no "+cmp.Or(base, "default branch")+" to compare with",
			"Name a branch or a commit with --base. In CI, fetch the whole history")
	}
	if s.Commit, err = r.user.Run("merge-base", base, "HEAD"); err != nil {
		return s, text.Error("HEAD and "+base+" have no commit in common here",
			"In a shallow clone, run `git fetch --unshallow`")
	}
	kinds := map[string]string{}
	listed, err := r.user.List("diff", "-z", "--name-status", "--no-renames", "--no-relative", s.Commit, "--")
	for pair := range slices.Chunk(listed, 2) {
		kinds[pair[1]] = cmp.Or(map[string]string{"A": "added", "D": "deleted"}[pair[0]], "modified")
	}
	untracked, listErr := r.user.List("ls-files", "-z", "--others", "--exclude-standard")
	for _, name := range untracked {
		if kinds[name] == "deleted" {
			kinds[name] = "modified"
		} else if !inStateFolder(name) && !strings.HasSuffix(name, "/") {
			kinds[name], s.untracked = "added", append(s.untracked, name)
		}
	}
	for name, kind := range kinds {
		s.Changes = append(s.Changes, loop.Change{Path: r.FromTop(name)[0], Kind: kind})
	}
	slices.SortFunc(s.Changes, func(a, b loop.Change) int { return strings.Compare(a.Path, b.Path) })
	return s, cmp.Or(err, listErr)
}

// defaultBranch is the one that the remote calls so, or else one with a usual name.
func (r *Repo) defaultBranch() string {
	if named, err := r.user.Run("symbolic-ref", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return named
	}
	configured, _ := r.user.Run("config", "init.defaultBranch")
	for _, name := range []string{"origin/main", "origin/master", cmp.Or(configured, "main"), "main", "master"} {
		if _, err := r.user.Resolve(name); err == nil {
			return name
		}
	}
	return ""
}

// Old returns a file as the commit has it.
func (s Since) Old(name string) ([]byte, fs.FileMode, error) {
	return s.repo.readAround(ofCommit(s.Commit), name)
}

// Messages are those of the commits since, oldest first.
func (s Since) Messages() (string, error) {
	return s.repo.user.Run("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%B",
		s.Commit+"..HEAD", "--")
}

// Patch is the changes as a unified diff, without the untracked files that private picks.
func (s Since) Patch(private func(name string) bool) (string, error) {
	plain := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"}
	patch, err := s.repo.user.Run(append(plain, s.Commit, "--")...)
	for _, name := range slices.DeleteFunc(slices.Clone(s.untracked), private) {
		// It exits with 1 for a difference.
		added, _ := s.repo.user.Run(append(plain, "--no-index", "--", os.DevNull, name)...)
		patch += "\n" + added
	}
	return strings.TrimSpace(patch), err
}
