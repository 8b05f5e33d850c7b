// Package state keeps a project's loop: .loophaus/state.json, its lock and journal, and the pinned
// record outside the work tree.
package state

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
)

const (
	folderName = ".loophaus"
	stateName  = "state.json"
	// ownFolder, inside .loophaus, has one folder for each loop.
	ownFolder = "ralph"
	// SettingsName is the name of a project's settings file, in its root.
	SettingsName = ".ralph-loop.toml"
)

// Store is one project's loop.
type Store struct {
	// Root is the project's folder, which holds .loophaus.
	Root string

	pins *pinFile
	// last is the latest read, which an update reuses if the files have not changed since.
	last *reading
	// updating means that this store holds the lock, and isRunner that it has taken the runner's.
	updating, isRunner bool
	// listedAs is what AllWorktrees found, which another process may have removed since.
	listedAs *Worktree
	// starting is held, for as long as the store lives, by the process that made its worktree.
	starting *flock.Flock
	// checkout and worker are set by InFork.
	checkout *Store
	worker   int
}

// At returns the store of a project, whether or not it has a loop.
func At(root string) *Store { return &Store{Root: root} }

// Path is the state file's.
func (s *Store) Path() string { return filepath.Join(s.folder(), stateName) }

func (s *Store) folder() string {
	if w := s.Worktree(); w != nil {
		return filepath.Join(w.Home, folderName)
	}
	return filepath.Join(s.Checkout().Root, folderName)
}

// Find returns the nearest store at or above dir that has a state file, or nil.
func Find(dir string) *Store {
	for _, store := range Around(dir, "") {
		if _, err := os.Lstat(store.Path()); !os.IsNotExist(err) {
			return store
		}
	}
	return nil
}

// Around lists the stores that have a .loophaus folder, nearest first: from dir up to its work
// tree's root, and then project's.
func Around(dir, project string) []*Store {
	var stores []*Store
	consider := func(root string) {
		listed := slices.ContainsFunc(stores, func(s *Store) bool { return disk.SameName(s.Root, root) })
		if !listed && disk.Exists(At(root).folder()) {
			stores = append(stores, At(root))
		}
	}
	walkUp(dir, consider)
	if project != "" && project != dir {
		consider(filepath.Clean(project))
	}
	return stores
}

// RootOf is where a new loop belongs: the host's project folder if dir is in it and in no work tree
// of its own, or else the root of dir's work tree, or else dir. Settings make a monorepo one project, but for
// the folders that have their own.
func RootOf(dir, project string) string {
	inProject := false
	top := walkUp(dir, func(folder string) { inProject = inProject || disk.SameName(folder, filepath.Clean(project)) })
	switch {
	case inProject && project != "" && (top == "" || !hasSettings(top) || hasSettings(project)):
		return filepath.Clean(project)
	case top != "":
		return top
	}
	return dir
}

// hasSettings also counts a file that was approved and is gone, or deleting it would be a way around it.
func hasSettings(root string) bool {
	path := filepath.Join(root, SettingsName)
	return disk.Exists(path) || ApprovalOf(path).Exists()
}

// Below lists the stores of the projects in this one's folders, within its work tree.
func (s *Store) Below() []*Store {
	below := pinned(func(root string) bool { return root != s.Root && disk.Within(s.Root, root) })
	return slices.DeleteFunc(below, func(other *Store) bool {
		top := topOf(other.Root)
		return top == "" || top != topOf(s.Root)
	})
}

// topOf returns the root of the work tree that holds dir, or "".
func topOf(dir string) string { return walkUp(dir, func(string) {}) }

// walkUp visits dir and its parents as far as a work tree's root, and returns that root or "".
func walkUp(dir string, visit func(string)) string {
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		visit(dir)
		if isTop(dir) {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

// isTop is false for an empty .git, which a host's sandbox may leave in any folder that it let the agent write to.
func isTop(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		return disk.Exists(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil && info.Size() > 0
}
