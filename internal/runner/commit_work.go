package runner

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// largestKept bounds the ignored files of one attempt that are kept. More than that is a build's output.
const largestKept = 10 << 20

// commitWork commits what a worker left uncommitted, and sets the attempt's Tip and Unmergeable. It leaves out
// the shared files, what came from the checkout or is still as --setup left it, and secrets, which it sets aside.
func (f *fanIn) commitWork(a *attempt) error {
	if !disk.Exists(a.setupList()) || !disk.Exists(filepath.Join(a.Dir, ".git")) {
		// Either the agent never started, and the checkout may be incomplete, or the worktree was removed.
		project, err := work.Open(f.root)
		if err == nil {
			a.Tip = project.TipOf(a.Branch)
		}
		return err
	}
	var before work.Prepared
	// Without the list, everything counts as the agent's work, and nothing is lost.
	_ = readJSON(a.setupList(), &before)
	there := a.fork
	project, err := openIn(there)
	if err != nil {
		return err
	}
	// Workers call this too, so it has a store of its own.
	store := state.At(f.run.Store.Root)
	s, _ := store.Peek()
	commit := work.Commit{Private: timeline.Private(store, s), Message: a.message(), Branch: a.Branch, Unsigned: true}
	commit.Secrets.Dirs = slices.Insert(commit.Secrets.Dirs, 0, there.Dir)
	brought, isUsers := there.Brought(), commit.Has
	commit.Has = func(name string) bool {
		// A .envrc that --setup brought in is the user's own, unlike one that the agent wrote.
		return brought(name) || isUsers(name) || before[name] != "" && path.Base(name) == ".envrc"
	}
	isPrepared := func(name string) bool { return before.Has(there.Dir, name) }
	made, err := project.CommitAttempt(s, commit, a.Base, func(name string) bool {
		return f.shared.has(name) || name == a.movedPlan || isPrepared(name)
	})
	if err != nil {
		return err
	}
	if a.Tip = made.ID; made.LeftBehind {
		a.Unmergeable = []string{"a checkout that left its own commits behind"}
		return nil
	}
	submodules := slices.DeleteFunc(project.FromTop(there.SubmodulesWithWork(a.Base)...), isPrepared)
	a.Unmergeable, a.credentials = slices.Concat(made.Repositories, submodules), nil
	for _, name := range made.Withheld {
		if before[name] == "" {
			found := loop.Credential{Path: name, Kept: filepath.Join(there.Dir, name), Base: a.Base}
			a.credentials = append(a.credentials, found)
		}
	}
	secrets := slices.Concat(made.EnvFiles, made.Withheld)
	return f.keepLeftOut(a, project, slices.Compact(slices.Sorted(slices.Values(secrets))))
}

// openIn opens the project in a fork, whose commit may lack its folder.
func openIn(there *fork.Fork) (*work.Repo, error) {
	if err := os.MkdirAll(there.Dir, 0o755); err != nil {
		return nil, err
	}
	return work.Open(there.Dir)
}

// message is that of our commit of an attempt's work.
func (a *attempt) message() string {
	return loop.Item{ID: a.ID, Title: strings.TrimPrefix(a.Subject, a.ID+" - ")}.CommitMessage("")
}

// keepLeftOut deals with what the agent wrote and its commit lacks. If that is all of its work, the item is not done.
func (f *fanIn) keepLeftOut(a *attempt, project *work.Repo, secrets []string) error {
	ignoredWork, err := a.fork.Written()
	secrets, shared := project.ToTop(secrets...), project.ToTop(f.shared.paths()...)
	ignoredWork = slices.DeleteFunc(ignoredWork, func(name string) bool {
		return slices.Contains(shared, name) || slices.Contains(secrets, name)
	})
	committed, diffErr := project.Committed(a.Base, a.Tip)
	if err := errors.Join(err, diffErr); err != nil {
		return err
	}
	if len(committed) == 0 && len(a.Unmergeable) == 0 {
		for _, name := range ignoredWork {
			a.Unmergeable = append(a.Unmergeable, name+" (which git ignores)")
		}
		for _, name := range secrets {
			a.Unmergeable = append(a.Unmergeable, name+" (which may hold secrets)")
		}
		a.Unmergeable = append(a.Unmergeable, project.WorkBeside(a.Branch, a.Tip)...)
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
	folder, err := f.keepAside(a, secrets, "it may hold secrets")
	for i, c := range a.credentials {
		if err == nil {
			a.credentials[i].Kept = filepath.Join(folder, project.Prefix(), c.Path)
		}
	}
	_, ignoredErr := f.keepAside(a, ignoredWork, "git ignores it")
	return errors.Join(err, ignoredErr)
}

func (f *fanIn) keepAside(a *attempt, paths []string, why string) (folder string, err error) {
	if len(paths) == 0 {
		return "", nil
	}
	if folder, err = fork.SetAside(f.run.Store, a.Dir, paths, path.Base(a.Branch)); err == nil {
		f.note("Not committed, since " + why + ": " + loop.List(paths) + " (" + a.Subject + "). Kept in " + folder)
	}
	return folder, err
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
