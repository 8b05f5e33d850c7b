package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
)

// A loop that runs in a worktree of its own has a home beside the pins, so that its record outlives the worktree:
//
//	loop-worktrees/PROJECT/NAME/origin.json   a Worktree
//	loop-worktrees/PROJECT/NAME/.loophaus/    the record
//	loop-worktrees/PROJECT/NAME/plan/         the latest version of what is Lent
//	loop-worktrees/PROJECT/NAME/NAME/         the worktree, while it exists
const (
	worktreesFolder = "loop-worktrees"
	originName      = "origin.json"
	startingLock    = "starting.lock"
)

// Worktree says where a loop's own worktree is, and which checkout it was made from.
type Worktree struct {
	// Project is the project's root in the user's checkout, and Root the same folder in the worktree.
	Project string `json:"project"`
	Root    string `json:"root"`
	Branch  string `json:"branch"`
	// MadeAt is the commit that the branch was made at, if it was made for this loop.
	MadeAt string `json:"madeAt,omitempty"`
	// LeftAt is the commit at which a stopped loop's worktree let go of the branch.
	LeftAt string `json:"leftAt,omitempty"`
	// Lent has the plan and notes that are uncommitted in the checkout, each with the hash that it last had there.
	Lent map[string]string `json:"lent,omitempty"`
	// Home holds the record and the worktree.
	Home string `json:"-"`
}

// HasLent reports a file that is among Lent.
func (w Worktree) HasLent(name string) bool {
	_, is := w.Lent[name]
	return is
}

// Save writes a change to the fields.
func (w Worktree) Save() error {
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(w.Home, originName), data)
}

// Name is that of the worktree, in git too.
func (w Worktree) Name() string { return filepath.Base(w.Home) }

// Top is the worktree's own folder.
func (w Worktree) Top() string { return filepath.Join(w.Home, w.Name()) }

// Worktree returns the store's, or nil for a project in the user's own checkout.
func (s *Store) Worktree() *Worktree {
	const separator = string(filepath.Separator)
	before, after, found := strings.Cut(s.Root, separator+worktreesFolder+separator)
	if parts := strings.SplitN(after, separator, 3); found && len(parts) == 3 {
		w := readWorktree(filepath.Join(before, worktreesFolder, parts[0], parts[1]))
		if w != nil && disk.SameName(w.Root, s.Root) {
			return w
		}
	}
	return s.listedAs
}

// OwnTree returns the top of the worktree or copy that holds dir, or "" if we did not make it.
func OwnTree(dir string) string {
	ours, top := UserFolder(), topOf(dir)
	if ours == "" || top == "" || !disk.Within(disk.RealPath(ours), disk.RealPath(top)) {
		return ""
	}
	return top
}

func readWorktree(home string) *Worktree {
	w := Worktree{Home: home}
	if data, err := disk.Read(filepath.Join(home, originName)); err != nil || json.Unmarshal(data, &w) != nil {
		return nil
	}
	return &w
}

// NewWorktree makes the home for a loop of this project. prefix leads from the top of a work tree to the project.
func (s *Store) NewWorktree(branch, prefix string) (*Store, error) {
	if UserFolder() == "" {
		return nil, errNoHome
	}
	folder := filepath.Join(worktreesFolder, Hash([]byte(disk.Key(s.Root))))
	if err := os.MkdirAll(filepath.Join(UserFolder(), folder), 0o700); err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(filepath.Join(disk.RealPath(UserFolder()), folder), "ralph-")
	if err != nil {
		return nil, err
	}
	w := Worktree{Project: disk.RealPath(s.Root), Branch: branch, Home: home}
	w.Root = filepath.Join(w.Top(), prefix)
	store := At(w.Root)
	store.starting = flock.New(filepath.Join(home, startingLock))
	if err := store.starting.Lock(); err != nil {
		return nil, err
	}
	return store, w.Save()
}

// NeverStarted reports a worktree whose maker died before it had a loop.
func (s *Store) NeverStarted() bool {
	if s.HasPin() || disk.Exists(s.Path()) {
		return false
	}
	lock := flock.New(filepath.Join(s.Worktree().Home, startingLock))
	free, _ := lock.TryLock()
	_ = lock.Unlock()
	return free
}

// Worktrees lists the stores of the project's loops that have, or had, a worktree of their own.
func (s *Store) Worktrees() []*Store {
	return slices.DeleteFunc(AllWorktrees(), func(other *Store) bool {
		return !disk.Same(other.Worktree().Project, s.Root)
	})
}

// AllWorktrees is Worktrees for every project.
func AllWorktrees() (stores []*Store) {
	// Most users have none, and a status line is spared the search for the real path.
	if UserFolder() == "" || !disk.Exists(filepath.Join(UserFolder(), worktreesFolder)) {
		return nil
	}
	for _, project := range foldersIn(filepath.Join(disk.RealPath(UserFolder()), worktreesFolder)) {
		for _, home := range foldersIn(project) {
			if w := readWorktree(home); w != nil && disk.Within(home, w.Root) {
				stores = append(stores, &Store{Root: w.Root, listedAs: w})
			}
		}
	}
	return stores
}

// All lists the stores of every project in which this user has had a loop, and which is still there.
func All() []*Store { return pinned(func(string) bool { return true }) }

// pinned is All for the roots that are wanted.
func pinned(wanted func(root string) bool) (stores []*Store) {
	for _, path := range keptForUser(pinExtension) {
		root := pinnedRoot(path)
		if root == "" || !wanted(root) {
			continue
		}
		store, project := At(root), root
		if w := store.Worktree(); w != nil {
			project = w.Project
		}
		if store.pinFile().path() == path && disk.Exists(project) {
			stores = append(stores, store)
		}
	}
	return stores
}
