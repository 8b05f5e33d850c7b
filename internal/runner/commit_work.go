package runner

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// prepared has a fingerprint of each file and repository that was uncommitted in a worktree before its agent began.
type prepared map[string]string

func notePrepared(top string) (prepared, error) {
	kinds, err := git.In(top).Uncommitted("--ignored=matching")
	found := prepared{}
	for name, kind := range kinds {
		if name = strings.TrimSuffix(name, "/"); kind != git.Ignored || secret.HoldsVariables(name) {
			found[name] = fingerprint(top, name)
		}
	}
	return found, err
}

func (p prepared) isUnchanged(top, name string) bool {
	then, known := p[name]
	return known && then == fingerprint(top, name)
}

func fingerprint(top, name string) string {
	info, err := os.Lstat(filepath.Join(top, name))
	if err != nil {
		return ""
	}
	return info.Mode().String() + check.HashFile(top, name) + work.FingerprintNested(top, []string{name})[name]
}

// commitWork commits what a worker left uncommitted, and sets the attempt's Tip and Unmergeable. It leaves out
// the shared files, what came from the checkout or is still as --setup left it, and secrets, which it sets aside.
func (f *fanIn) commitWork(a *attempt) error {
	if !disk.Exists(a.setupList()) || !disk.Exists(filepath.Join(a.Dir, ".git")) {
		// Either the agent never started, and the checkout may be incomplete, or the worktree was removed.
		a.Tip, _ = f.repo.Resolve(a.ref())
		return nil
	}
	var before prepared
	// Without the list, everything counts as the agent's work, and nothing is lost.
	_ = readJSON(a.setupList(), &before)
	there, err := f.forkAt(a.Dir)
	if err == nil {
		err = os.MkdirAll(there.Dir, 0o755)
	}
	if err != nil {
		return err
	}
	project, err := work.Open(there.Dir)
	if err != nil {
		return err
	}
	if left, _ := f.repo.Run("rev-list", "-1", a.ref(), "^"+project.Head(), "^"+a.Base); left != "" {
		a.Tip, a.Unmergeable = left, []string{"a checkout that left its own commits behind"}
		return nil
	}
	// Workers call this too, so it has a store of its own.
	store := state.At(f.run.Store.Root)
	s, _ := store.Peek()
	commit := work.Commit{Private: engine.Private(store, s), Message: a.message(), Branch: a.Branch}
	commit.Secrets.Dirs, commit.Unsigned = slices.Insert(commit.Secrets.Dirs, 0, there.Dir), true
	brought := there.Brought()
	commit.Has = func(name string) bool {
		// A .envrc that --setup brought in is the user's own, unlike one that the agent wrote.
		_, bySetup := before[f.fromTop(name)]
		return brought(name) || bySetup && path.Base(name) == ".envrc"
	}
	secrets, err := f.chooseFiles(a, project, &commit, before)
	if err != nil {
		return err
	}
	made, err := project.Commit(s, commit)
	if err != nil {
		return err
	}
	a.Tip, a.credentials = made.ID, nil
	for _, name := range made.Withheld {
		secrets = append(secrets, f.fromTop(name))
		if _, bySetup := before[f.fromTop(name)]; !bySetup {
			found := loop.Credential{Path: name, Kept: filepath.Join(there.Dir, name), Base: a.Base}
			a.credentials = append(a.credentials, found)
		}
	}
	for _, name := range there.SubmodulesWithWork(a.Base) {
		if !before.isUnchanged(a.Dir, name) {
			a.Unmergeable = append(a.Unmergeable, name)
		}
	}
	return f.keepLeftOut(a, there, slices.Compact(slices.Sorted(slices.Values(secrets))))
}

// message is that of our commit of an attempt's work.
func (a *attempt) message() string {
	return loop.Item{ID: a.ID, Title: strings.TrimPrefix(a.Subject, a.ID+" - ")}.CommitMessage("")
}

// chooseFiles gives a commit the agent's work. It returns the env files that the agent wrote and no commit may have.
func (f *fanIn) chooseFiles(a *attempt, project *work.Repo, commit *work.Commit, before prepared) (
	envFiles []string, err error,
) {
	isNoWork := func(name string) bool {
		return f.shared.has(name) || name == a.movedPlan || before.isUnchanged(a.Dir, name)
	}
	worktree := git.In(a.Dir)
	committed, err := worktree.List("log", "-z", "--format=", "--name-only", "--no-renames", a.Base+"..HEAD", "--")
	if err != nil {
		return nil, err
	}
	names := f.inProject(committed...)
	if slices.ContainsFunc(names, commit.Has) || len(commit.Credentials(names)) > 0 {
		// The agent's commits are given up, since to remove such a file would leave it in the history.
		if err := errors.Join(worktree.Do("update-ref", a.ref(), a.Base),
			worktree.Do("symbolic-ref", "HEAD", a.ref())); err != nil {
			return nil, err
		}
	}
	undone, err := f.repo.Changed(a.Base, project.Head())
	undone = f.inProject(slices.DeleteFunc(undone, func(name string) bool { return !isNoWork(name) })...)
	kinds, statusErr := worktree.Uncommitted("--ignored=matching")
	commit.Files, a.Unmergeable = undone, nil
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		_, bySetup := before[name]
		switch folder, isFolder := strings.CutSuffix(name, "/"); {
		case isNoWork(folder):
		case kinds[name] == git.Ignored && secret.HoldsVariables(name), bySetup && path.Base(name) == ".envrc":
			envFiles = append(envFiles, name)
		case kinds[name] == git.Untracked && isFolder:
			a.Unmergeable = append(a.Unmergeable, folder)
		case kinds[name] != git.Ignored:
			commit.Files = append(commit.Files, f.inProject(name)...)
		}
	}
	return envFiles, errors.Join(err, statusErr, project.Discard(undone, "HEAD", a.Base))
}

// inProject names some files from the project's root, even those outside it.
func (f *fanIn) inProject(fromTop ...string) (names []string) {
	for _, name := range fromTop {
		name, _ = filepath.Rel(path.Clean(f.repo.Prefix), name)
		names = append(names, filepath.ToSlash(name))
	}
	return names
}
