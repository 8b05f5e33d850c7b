package runner

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/checkpoint"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// largestKept bounds the ignored files of one attempt that are kept. More than that is a build's output.
const largestKept = 10 << 20

// ignoredList is the file with the names of the ignored files that --setup made.
func (a *attempt) ignoredList() string { return a.Dir + ".ignored" }

// ignoredIn lists a work tree's ignored files and folders, but for caches and .env files.
func (r *repo) ignoredIn(dir string) (names []string, err error) {
	codes, err := r.status(dir, "--ignored=matching")
	for name, code := range codes {
		isCache := slices.ContainsFunc(strings.Split(name, "/"), checkpoint.IsCache) || disk.Exists(filepath.Join(dir, name, "CACHEDIR.TAG"))
		if code == ignored && !isCache && !isEnvFile(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// keepLeftOut deals with what the agent wrote and its commit lacks. If that is all of its work, the item is not done.
func (f *fanIn) keepLeftOut(a *attempt, secrets []string) error {
	var bySetup []string
	listed, _ := os.ReadFile(a.ignoredList())
	// Without the list, everything counts as the agent's work.
	_ = json.Unmarshal(listed, &bySetup)
	ignoredWork, err := f.ignoredIn(a.Dir)
	ignoredWork = slices.DeleteFunc(ignoredWork, func(name string) bool { return slices.Contains(bySetup, name) })
	committed, diffErr := f.differs(a.Base, a.Tip)
	if err := errors.Join(err, diffErr); err != nil {
		return err
	}
	if len(committed) == 0 && len(a.Unmergeable) == 0 {
		a.Unmergeable = f.workOutsideCommit(a, ignoredWork, secrets)
	}
	if len(committed) == 0 && len(a.Unmergeable) > 0 {
		// Its worktree is kept, with all of that in it.
		return nil
	}
	if sizeOf(a.Dir, ignoredWork) > largestKept {
		f.run.Display.Note("Not merged, since git ignores it, and too large to keep: " + loop.List(ignoredWork) + " (" + a.Subject + ").")
		ignoredWork = nil
	}
	return errors.Join(f.keepAside(a, secrets, "it may hold secrets"), f.keepAside(a, ignoredWork, "git ignores it"))
}

// workOutsideCommit names the places with work, for an attempt whose commit has none.
func (f *fanIn) workOutsideCommit(a *attempt, ignoredWork, secrets []string) (places []string) {
	for _, name := range ignoredWork {
		places = append(places, name+" (which git ignores)")
	}
	for _, name := range secrets {
		places = append(places, name+" (which may hold secrets)")
	}
	if stashes, _ := f.git("stash", "list", "--format=%gs"); strings.Contains(stashes, " "+a.Branch+":") {
		places = append(places, "the stash")
	}
	if worktree, err := checkpoint.Open(a.Dir); err == nil && worktree.LeftUnmerged(loop.Checkpoint{}, a.Tip) {
		places = append(places, "commits that are not on its branch")
	}
	return places
}

func (f *fanIn) keepAside(a *attempt, names []string, why string) error {
	if len(names) == 0 {
		return nil
	}
	folder, err := f.setAside(a.Dir, names, path.Base(a.Branch))
	if err == nil {
		f.run.Display.Note("Not committed, since " + why + ": " + loop.List(names) + " (" + a.Subject + "). Kept in " + folder)
	}
	return err
}

func sizeOf(dir string, names []string) (size int64) {
	for _, name := range names {
		_ = filepath.Walk(filepath.Join(dir, name), func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				size += info.Size()
			}
			if size > largestKept {
				return fs.SkipAll
			}
			return nil
		})
	}
	return size
}
