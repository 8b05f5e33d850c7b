package runner

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// largestKept bounds the ignored files of one attempt that are kept. More than that is a build's output.
const largestKept = 10 << 20

// keepLeftOut deals with what the agent wrote and its commit lacks. If that is all of its work, the item is not done.
func (f *fanIn) keepLeftOut(a *attempt, there *fork.Fork, secrets []string) error {
	ignoredWork, err := there.Written()
	ignoredWork = slices.DeleteFunc(ignoredWork, func(name string) bool {
		return f.shared.has(name) || slices.Contains(secrets, name)
	})
	committed, diffErr := f.repo.Changed(a.Base, a.Tip)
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
		f.note("Not merged, since git ignores it, and too large to keep: " + loop.List(ignoredWork) +
			" (" + a.Subject + ").")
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
	if stashes, _ := f.repo.Run("stash", "list", "--format=%gs"); strings.Contains(stashes, " "+a.Branch+":") {
		places = append(places, "the stash")
	}
	if worktree, err := work.Open(a.Dir); err == nil && worktree.LeftUnmerged(loop.Checkpoint{}, a.Tip) {
		places = append(places, "commits that are not on its branch")
	}
	return places
}

func (f *fanIn) keepAside(a *attempt, names []string, why string) error {
	if len(names) == 0 {
		return nil
	}
	folder, err := fork.SetAside(f.run.Store, a.Dir, names, path.Base(a.Branch))
	if err == nil {
		for i, c := range a.credentials {
			if name := f.fromTop(c.Path); slices.Contains(names, name) {
				a.credentials[i].Kept = filepath.Join(folder, name)
			}
		}
		f.note("Not committed, since " + why + ": " + loop.List(names) + " (" + a.Subject + "). Kept in " + folder)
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
