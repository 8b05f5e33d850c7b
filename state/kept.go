package state

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The folders in a RunnerFolder that hold files of the project's.
const (
	// CopyFolder has the copy for checks.
	CopyFolder = "aside"
	// WorkersFolder has the worktrees of a parallel run.
	WorkersFolder = "worktrees"
	// SparesFolder has the packages that workers keep between attempts.
	SparesFolder = "spares"
	// SetAsideFolder has work that no commit could take.
	SetAsideFolder = "kept"
	// DiscardedPrefix starts the name of a copy that is being removed.
	DiscardedPrefix = "discarded-"
)

// Runs is what is in one project's RunnerFolder.
type Runs struct {
	Store *Store
	// Copies hold nobody's work.
	Copies, Workers, SetAside []string
}

// AllRuns covers every project that has such a folder, also one that is gone.
func AllRuns() (all []Runs) {
	for _, folder := range keptForUser(runnerExtension) {
		runs := Runs{
			Store:    At(pinnedRoot(folder[:len(folder)-len(runnerExtension)] + pinExtension)),
			Workers:  foldersIn(filepath.Join(folder, WorkersFolder)),
			SetAside: foldersIn(filepath.Join(folder, SetAsideFolder)),
		}
		runs.Copies = slices.DeleteFunc(foldersIn(folder), func(path string) bool {
			name := filepath.Base(path)
			return name != CopyFolder && name != SparesFolder && !strings.HasPrefix(name, DiscardedPrefix)
		})
		all = append(all, runs)
	}
	return all
}

func foldersIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
