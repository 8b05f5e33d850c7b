package work

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// Head is the present commit, and empty before the first.
func (r *Repo) Head() string {
	head, _ := r.user.Resolve("HEAD")
	return head
}

// Branch is the name of the present branch, and empty for a detached HEAD.
func (r *Repo) Branch() string {
	if branch := r.user.Branch(); branch != "" {
		return branch
	}
	return r.user.BranchBeingRebased()
}

// Position is Head and Branch at once.
func (r *Repo) Position() (head, branch string) {
	both, _ := r.user.Run("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if head, branch, isOnBranch := strings.Cut(both, "\nrefs/heads/"); isOnBranch {
		return head, branch
	}
	return r.Head(), r.Branch()
}

// orNothing stands the empty tree, which git knows without storing it, in for a commit that there is none of.
func (r *Repo) orNothing(commit string) string {
	if commit == "" {
		commit, _ = r.user.Run("hash-object", "-t", "tree", "--stdin")
	}
	return commit
}

// CanNameBranch reports whether git takes a name for one.
func (r *Repo) CanNameBranch(name string) bool {
	return !strings.HasPrefix(name, "-") && name != "HEAD" &&
		r.user.Do("check-ref-format", "refs/heads/"+name) == nil
}

// TipOf is a branch's commit, and empty if there is no such branch.
func (r *Repo) TipOf(branch string) string {
	tip, _ := r.user.Resolve("refs/heads/" + branch)
	return tip
}

// SetBranch makes or moves one. Given no commit, it deletes it.
func (r *Repo) SetBranch(name, commit string) error {
	if commit == "" {
		return r.user.Do("update-ref", "-d", "refs/heads/"+name)
	}
	return r.user.Do("update-ref", "refs/heads/"+name, commit)
}

// HasBranch reports whether one of that name exists.
func (r *Repo) HasBranch(name string) bool { return r.user.HasBranch(name) }

// FreeBranch numbers a name until no branch has it, but perhaps the present one.
func (r *Repo) FreeBranch(name string) string {
	for base, n := name, 2; r.user.HasBranch(name) && r.Branch() != name; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	return name
}

// Switch goes to a branch, which it makes if need be. back undoes that.
func (r *Repo) Switch(name string) (back func(), err error) {
	from, head, existed := r.user.Branch(), r.Head(), r.user.HasBranch(name)
	switch {
	case from == name:
		return func() {}, nil
	case existed:
		err = r.user.Do("switch", "-q", "--no-guess", "--no-overwrite-ignore", name)
	default:
		err = r.user.Do("switch", "-q", "-c", name)
	}
	return func() {
		switch {
		case head == "":
			_ = r.user.Do("symbolic-ref", "HEAD", "refs/heads/"+from)
		case from == "":
			_ = r.user.Do("switch", "-q", "--detach", head)
		default:
			_ = r.user.Do("switch", "-q", from)
		}
		if !existed {
			r.DropBranch(name, head)
		}
	}, err
}

// Log lists the commits that lead from one, or from none, to another, oldest first, as "ID SUBJECT\nBODY".
func (r *Repo) Log(from, to string) []string {
	commits, _ := r.user.List("log", "-z", "--reverse", "--topo-order", "--no-merges", "--no-show-signature",
		"--format=%h %s%n%b", "--end-of-options", strings.TrimPrefix(from+".."+to, ".."), "--")
	return commits
}

// BranchSize counts a branch's commits since base, and gives the size of their diff in git's words.
func (r *Repo) BranchSize(base, branch string) (commits int, size string) {
	ref := "refs/heads/" + branch
	counted, _ := r.user.Run("rev-list", "--count", strings.TrimPrefix(base+".."+ref, ".."), "--")
	commits, _ = strconv.Atoi(counted)
	size, _ = r.user.Run("diff", "--shortstat", "--no-ext-diff", r.orNothing(base), ref, "--")
	return commits, cmp.Or(strings.TrimSpace(size), "no file changed")
}

// Remote is the one that a branch would be pushed to.
func (r *Repo) Remote() string {
	if remotes, _ := r.user.Lines("remote"); len(remotes) > 0 && !slices.Contains(remotes, "origin") {
		return remotes[0]
	}
	return "origin"
}

// Modified lists the project's files that HEAD has otherwise.
func (r *Repo) Modified() []string {
	names, _ := r.inRoot().List("diff", "-z", "--name-only", "--relative", "--diff-filter=M", "HEAD", "--")
	return names
}

// IsAsIn reports whether a file is as a commit has it, or lacks it, both in HEAD and on disk.
func (r *Repo) IsAsIn(commit, name string) bool {
	changed, err := r.IsUncommitted(name)
	return err == nil && !changed && r.inRoot().Do("diff", "--quiet", commit, "HEAD", "--", ":(literal)"+name) == nil
}

// Discard gives some files, which are as in the commit work, their content in an earlier one.
func (r *Repo) Discard(names []string, work, earlier string) error {
	paths := r.ToTop(names...)
	// With the work in the index, the restore also removes the files that it added.
	return cmp.Or(r.user.ResetPaths(work, paths), r.user.RestorePaths(earlier, paths))
}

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

// MakeBranch makes a branch at a commit.
func (r *Repo) MakeBranch(name, commit string) error {
	return r.user.Do("branch", "--no-track", name, commit)
}

// DropBranch deletes one that was made in vain. One that has moved from that commit is the user's, and stays.
func (r *Repo) DropBranch(name, commit string) {
	if commit != "" && r.user.Branch() != name {
		_ = r.user.Do("update-ref", "-d", "refs/heads/"+name, commit)
	}
}

// ForkPoint is the latest commit that a branch has in common with another commit.
func (r *Repo) ForkPoint(branch, commit string) (string, error) {
	return r.user.Run("merge-base", "--end-of-options", "refs/heads/"+branch, commit)
}

// BranchIn is Branch for the project in a folder, and empty without git.
func BranchIn(root string) string { return git.In(root).Branch() }
