package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Secrets returns the filter for all that a loop publishes. What the agent commits is not public for that.
func Secrets(store *state.Store, s loop.State) *secret.Filter {
	filter := &secret.Filter{
		Dirs: []string{store.Root}, Commands: s.Commands(), Public: s.Branch.Base, Remembered: s.Secrets, Salt: s.ID,
	}
	if w := store.Worktree(); w != nil && disk.Exists(w.Root) {
		filter.Dirs = append(filter.Dirs, w.Project)
	} else if w != nil {
		filter.Dirs = []string{w.Project}
	}
	filter.Public = cmp.Or(filter.Public, s.Progress.First.Head, s.Progress.Original.Head)
	return filter
}

// CredentialsAmong picks the files that must stay out of a commit. They are named from the filter's first folder.
func CredentialsAmong(filter *secret.Filter, s loop.State, names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return s.Credentials.Allows(name) || !filter.IsCredential(name)
	})
}

// keepSecretsOut takes the secrets out of a commit's subject and the credentials out of its files. An earlier
// credential joins it if it is allowed by now, or has lost its secret.
func keepSecretsOut(store *state.Store, project *work.Repo, s loop.State, commit *loop.Commit) {
	filter := Secrets(store, s)
	commit.Subject = filter.Hide(commit.Subject)
	commit.Files = slices.Concat(commit.Files, s.Credentials.InFiles())
	// No checkpoint has an env file, so only its time says that the agent wrote it.
	unsaved, _ := project.Dirty()
	unsaved = slices.DeleteFunc(unsaved, func(name string) bool {
		info, err := os.Lstat(filepath.Join(store.Root, name))
		return err != nil || !secret.IsEnvFile(name) || info.ModTime().Before(s.Clock.Started)
	})
	commit.Withheld = CredentialsAmong(filter, s, slices.Concat(commit.Files, planAndNotes(store.Root, s), unsaved))
}

// AllowCredentials asks about those that wait, or only about some of them. A running loop commits them with its next
// pass; for any other that is done here. Those of workers wait for the run's end, since it alone writes to the project.
func AllowCredentials(caller Caller, only []string, confirm func(waiting []string) error) (shown []string, err error) {
	if err := caller.userOnly("allow"); err != nil {
		return nil, err
	}
	store := caller.Store()
	s, err := store.Read()
	if err != nil || s.OnlyInFile() {
		return nil, err
	}
	var allowed loop.Credentials
	filter := Secrets(store, s)
	for _, c := range s.Credentials.Waiting() {
		waits := c.Kept == "" && filter.IsCredential(c.Path) || disk.Exists(c.Kept) && !s.Status.Active()
		if waits && (len(only) == 0 || slices.Contains(only, c.Path)) {
			shown, allowed = append(shown, "commit "+c.Path+", which holds a secret"), append(allowed, c)
		}
	}
	if len(shown) < len(only) {
		return nil, text.Error("not all of these wait for approval: "+loop.List(only),
			"Name them as `ralph-loop status` does. A worker's waits until the run has stopped")
	}
	if len(shown) == 0 {
		return nil, nil
	}
	if err := confirm(shown); err != nil {
		return nil, err
	}
	if !s.Status.Active() {
		if err := commitCredentials(store, s, allowed); err != nil {
			return nil, err
		}
	}
	_, err = store.Update(func(change *state.Change) error {
		if change.ID != s.ID {
			return ErrOvertaken
		}
		for _, c := range allowed {
			change.Credentials = change.Credentials.With(loop.Credential{Path: c.Path, Allowed: true})
		}
		return nil
	})
	return shown, err
}

func commitCredentials(store *state.Store, s loop.State, allowed loop.Credentials) error {
	if _, err := RestoreWorktree(store); err != nil {
		return err
	}
	repo := git.In(store.Root)
	if branch := cmp.Or(s.Terms.Branch, s.Progress.Last.Branch); branch != repo.Branch() {
		return text.Error("the loop's work is on "+work.BranchName(branch)+", and this is "+
			work.BranchName(repo.Branch()), "Switch to that branch first")
	}
	commit := loop.Commit{Withheld: planAndNotes(store.Root, s)}
	for _, c := range allowed {
		if err := bringBack(store.Root, c); err != nil {
			return err
		}
		commit.Files = append(commit.Files, c.Path)
		commit.Withheld = slices.DeleteFunc(commit.Withheld, func(name string) bool { return name == c.Path })
	}
	commit.Subject = text.OneLine("chore: add "+loop.List(commit.Files), 72)
	commit.Parent, _ = repo.Resolve("HEAD")
	s.Allowed = []string{loop.CommitCommand}
	if result := makeCommit(context.Background(), store, s, commit); result.Result != loop.Passed {
		return text.Error("nothing is approved, since git could not commit: "+
			text.OneLine(cmp.Or(result.Cause, result.Output), 400), "Put that right, and try again")
	}
	return nil
}

// bringBack copies a worker's credential into the project, but never over anything that the worker had not seen.
func bringBack(root string, c loop.Credential) error {
	if c.Kept == "" {
		return nil
	}
	path := filepath.Join(root, c.Path)
	content, err := os.ReadFile(c.Kept)
	present, _ := os.ReadFile(path)
	repo, spec := git.In(root), ":(literal)"+c.Path
	changed, statusErr := repo.Uncommitted("--ignored", "--", spec)
	unchanged := len(changed) == 0 && repo.Do("diff", "--quiet", c.Base, "HEAD", "--", spec) == nil
	if err = errors.Join(err, statusErr); err == nil && !unchanged && string(present) != string(content) {
		err = text.Error(c.Path+" has changed since the agent's version was made, which is kept as "+c.Kept,
			"Merge the two, and commit that yourself")
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
