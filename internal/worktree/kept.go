package worktree

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// keptFor is how long a copy of a project, or a worktree's logs, stay unused.
const keptFor = 30 * 24 * time.Hour

// Kept is a folder of ours, under the user's home, with files of a project's.
type Kept struct {
	// What says what it is, and Remove is the command that removes it.
	What, Remove string
}

// ListKept lists them all, but for those that a running loop uses.
func ListKept() (all []Kept) {
	for _, store := range state.AllWorktrees() {
		w := store.Worktree()
		if s, _ := store.Peek(); !disk.Exists(w.Project) {
			all = append(all, Kept{"The loop on " + w.Branch + " of " + w.Project + ", which is gone", removal(w.Home)})
		} else if disk.Exists(w.Top()) && !s.Status.Active() {
			all = append(all, Kept{"The worktree on " + w.Branch + " of " + w.Project, removalIn(w.Project, w.Top())})
		}
	}
	for _, runs := range state.AllRuns() {
		project := ProjectOf(runs.Store)
		for _, folder := range runs.SetAside {
			all = append(all, Kept{"Files that no commit has, of " + project, removal(folder)})
		}
		if s, _ := runs.Store.Peek(); runs.Store.Root != "" && s.Status.Active() {
			continue
		}
		for _, folder := range runs.Workers {
			all = append(all, Kept{"A worker's worktree, of " + project, removalIn(project, folder)})
		}
		for _, folder := range runs.Copies {
			all = append(all, Kept{"A copy of " + project, removal(folder)})
		}
	}
	return all
}

// ProjectOf is a store's folder in the user's checkout.
func ProjectOf(store *state.Store) string {
	if w := store.Worktree(); w != nil {
		return w.Project
	}
	return store.Root
}

func removal(folder string) string {
	if runtime.GOOS == "windows" {
		return `rmdir /s /q "` + folder + `"`
	}
	return "rm -rf " + text.ShellWord(folder)
}

func removalIn(project, worktree string) string {
	if !disk.Exists(project) {
		return removal(worktree)
	}
	return "git -C " + text.ShellWord(project) + " worktree remove --force " + text.ShellWord(worktree)
}

// Tidy comes before a new run. It removes what has lain unused for too long in any project, and what would be in the
// run's way in this one. It returns what the user should know.
func Tidy(project *state.Store) (notes []string) {
	FollowMove(project)
	checkout, noRepo := work.Open(project.Root)
	for _, store := range project.Worktrees() {
		if w := store.Worktree(); store.NeverStarted() {
			Discard(w)
		} else if !disk.Exists(w.Top()) && disk.Exists(store.Path()) && noRepo == nil && checkout.HasWorktree(w.Top()) {
			// Git still holds the branch of a worktree whose folder was deleted.
			dropWorktree(w)
		}
	}
	for _, runs := range state.AllRuns() {
		for _, folder := range runs.Copies {
			if isOld(folder) {
				_ = fork.RemoveCopy(folder)
			}
		}
	}
	for _, store := range state.AllWorktrees() {
		s, err := store.Peek()
		if err != nil || s.Status == loop.None || s.Status.Active() || !isOld(store.Path()) {
			continue
		}
		store.RemoveLogs()
		if w := store.Worktree(); disk.Exists(w.Project) && disk.Exists(w.Root) {
			said, removed := removeWorktree(store, s)
			if removed {
				notes = append(notes, slices.Concat([]string{"The worktree on " + w.Branch + " of " + w.Project +
					" is removed, after 30 days unused; a resume makes it again."}, said)...)
			}
		}
	}
	return notes
}

func isOld(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > keptFor
}

// FollowMove gives a project the worktrees that it had before it was moved or renamed. Its repository still has them.
func FollowMove(project *state.Store) {
	for _, store := range state.AllWorktrees() {
		w := store.Worktree()
		if disk.Exists(w.Project) {
			continue
		}
		repo, err := work.Open(project.Root)
		if err == nil && repo.HasWorktree(w.Top()) && repo.Relink() == nil {
			prefix, _ := disk.Below(w.Top(), w.Root)
			w.Project = filepath.Join(repo.Top(), prefix)
			// If this fails, the next command tries again.
			_ = w.Save()
		}
	}
}
