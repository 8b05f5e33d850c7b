package git

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
)

// CommitProcess commits the index as the user would: with their identity, signing and hooks.
func (c Command) CommitProcess(message string) *exec.Cmd {
	// What git would leave running in the background is ended with it.
	cmd := exec.Command("git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty",
		"--cleanup=whitespace", "-m", message)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), redirectsGit), c.WithIdentity().Env,
		[]string{"GIT_INDEX_FILE=" + c.Index})
	return cmd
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
