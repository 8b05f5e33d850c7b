package criteria

import (
	"fmt"
	"path/filepath"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// differenceFrom says how the current folder's clone differs from the commit that CI ran on, and what to do.
// It returns "" if they are the same.
func differenceFrom(tested string, merged bool) (string, error) {
	files, err := uncommittedFiles()
	if err != nil {
		return "", err
	}
	if len(files) > 0 {
		return "CI has not seen these uncommitted changes: " + loop.List(files) + ".\n" +
			"Commit and push them. If an untracked file is no part of this work, " +
			"keep it and list it in .git/info/exclude.", nil
	}
	clone := git.In(".")
	local, err := clone.Run("rev-parse", "HEAD")
	if err != nil || local == tested {
		return "", err
	}
	advice := "They have diverged. Merge the pull request's commits into this branch, and push."
	switch {
	case clone.Contains(tested, local):
		advice = "This branch is behind. Pull."
	case merged:
		advice = "The pull request is merged already, so any further work needs a new one."
	case clone.Do("cat-file", "-e", "--end-of-options", tested) != nil:
		advice = "This clone lacks that commit. Pull, then push any commits of your own."
	case clone.Contains(local, tested):
		advice = "That is an older commit. Push this branch's newer commits."
	}
	return fmt.Sprintf("This branch is at %.8s, but CI ran on %.8s. %s", local, tested, advice), nil
}

// uncommittedFiles lists the whole repository's changed and untracked files, except the loop's own.
func uncommittedFiles() ([]string, error) {
	own := []string{".loophaus", loop.ProgressFile}
	if s, err := state.At(".").Peek(); err == nil {
		own = append(own, s.Terms.TaskFile)
		if s.Terms.Queue != nil {
			own = append(own, s.Terms.Queue.File)
		}
	}
	args := []string{"--ignore-submodules=untracked", "--", ":/"}
	for _, name := range own {
		if filepath.IsLocal(name) {
			args = append(args, ":(exclude,literal)"+name)
		}
	}
	status, err := git.In(".").Status(args...)
	var files []string
	for _, file := range status.Files {
		files = append(files, file.Path)
	}
	return files, err
}
