package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
)

// Draft is a commit that is being put together in an index of its own, so that the user's stays as it is.
type Draft struct {
	Repo
	private Command
	// before has all that was uncommitted or ignored when the draft was made.
	before map[string]Kind
}

// NewDraft starts from HEAD, with some files as they are on disk. It returns those that differ. Ignored files and
// repositories of their own are left out.
func (r Repo) NewDraft(paths []string) (draft Draft, files []string, err error) {
	draft = Draft{Repo: r, private: r.Command}
	draft.private.Index = filepath.Join(r.GitDir, "ralph-loop-commit.index")
	draft.Discard()
	// The copy knows which files are unchanged, so git need not read them all.
	if index, err := os.ReadFile(filepath.Join(r.GitDir, "index")); err == nil {
		_ = os.WriteFile(draft.private.Index, index, 0o600)
		if info, err := os.Stat(filepath.Join(r.GitDir, "index")); err == nil {
			_ = os.Chtimes(draft.private.Index, info.ModTime(), info.ModTime())
		}
	}
	source := []string{"--reset", "HEAD"}
	if _, err := r.Resolve("HEAD"); err != nil {
		source = []string{"--empty"}
	}
	if err := draft.private.Do(append([]string{"read-tree"}, source...)...); err != nil {
		return draft, nil, err
	}
	draft.before, err = draft.private.Uncommitted("--ignored=matching")
	files = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		kind := draft.before[name]
		return kind == 0 || kind == Ignored
	})
	if err == nil {
		err = draft.private.onPathspecs(literally(files), "add", "-A")
	}
	return draft, files, err
}

// WasUncommitted reports whether a file had changes, or was untracked, when the draft was made.
func (d Draft) WasUncommitted(name string) bool { return d.before[name] != 0 }

// Discard removes the draft's index, and the lock that a killed git left on it.
func (d Draft) Discard() {
	_, _ = os.Remove(d.private.Index), os.Remove(d.private.Index+".lock")
}

// Tree returns what the commit would hold.
func (d Draft) Tree() (string, error) { return d.private.WriteTree() }

// Process makes the commit as the user would: with their identity, signing and hooks.
func (d Draft) Process(subject string) *exec.Cmd {
	// What git would leave running in the background is ended with it.
	cmd := exec.Command("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty",
		"--cleanup=whitespace", "-m", subject)
	cmd.Dir = d.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), redirectsGit), d.WithIdentity().Env,
		[]string{"GIT_INDEX_FILE=" + d.private.Index})
	return cmd
}

// TakeOut amends the commit that was just made, so that some files are as they were in its parent.
func (d Draft) TakeOut(files []string) error {
	if len(files) == 0 {
		return nil
	}
	args := []string{"reset", "-q", "HEAD^"}
	if _, err := d.Resolve("HEAD^"); err != nil {
		args = []string{"rm", "-q", "--cached"}
	}
	if err := d.private.onPathspecs(literally(files), args...); err != nil {
		return err
	}
	return d.private.WithIdentity().Do("commit", "-q", "--amend", "--no-edit", "--allow-empty")
}

// InCommit lists the files that a commit changes.
func (c Command) InCommit(commit string) ([]string, error) {
	return c.List("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", commit)
}

// Uncommit moves the branch back to the parent of its last commit, which is empty for the first. The files stay.
func (r Repo) Uncommit(parent string) error {
	files, err := r.InCommit("HEAD")
	if err != nil {
		return err
	}
	move := []string{"update-ref", "-m", "commit: taken back", "HEAD", parent}
	if parent == "" {
		move = []string{"update-ref", "-d", "HEAD"}
		parent, _ = r.Run("mktree")
	}
	if err := r.Do(move...); err != nil {
		return err
	}
	return r.ResetPaths(parent, files)
}

// Unfinished names the merge, rebase or the like that is under way, which a commit would conclude.
func (c Command) Unfinished() string {
	heads, _ := c.WithInput("MERGE_HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\n").Lines("cat-file", "--batch-check=found")
	if i := slices.Index(heads, "found"); i >= 0 {
		return []string{"merge", "cherry-pick", "revert"}[i]
	}
	// No ref lasts through a rebase, so git's own prompt looks for these folders too.
	folders, _ := c.Lines("rev-parse", "--git-path", "rebase-merge", "--git-path", "rebase-apply")
	if slices.ContainsFunc(folders, func(folder string) bool { return disk.Exists(disk.Resolve(c.Dir, folder)) }) {
		return "rebase"
	}
	return ""
}

// BranchBeingRebased is the branch that a rebase has detached HEAD from, or empty.
func (c Command) BranchBeingRebased() string {
	c.Env = append(slices.Clip(c.Env), "LC_ALL=C")
	lines, _ := c.Lines("branch", "--list", "--no-color", "--no-column", "--points-at=HEAD", "--format=%(refname)")
	for _, line := range lines {
		// No branch has a space in its name, as "detached HEAD 1234567" does.
		if name, ok := strings.CutPrefix(line, "(no branch, rebasing "); ok && !strings.Contains(name, " ") {
			return strings.TrimSuffix(name, ")")
		}
	}
	return ""
}

// HasBranch reports whether a branch exists.
func (c Command) HasBranch(name string) bool {
	_, err := c.Resolve("refs/heads/" + name)
	return err == nil
}

// Branch is the present one, and empty for a detached HEAD.
func (c Command) Branch() string {
	ref, _ := c.Run("symbolic-ref", "-q", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}
