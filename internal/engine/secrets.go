package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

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

// Private says what a loop's commits may not have. Beside credentials, that is a plan which the user has not
// committed, with its notes. On the branch they would be in the way of `git merge` and `git switch`.
func Private(store *state.Store, s loop.State) work.Private {
	untracked := sync.OnceValue(func() []string {
		own := planAndNotes(store.Root, s)
		isTracked := func(name string) bool { return git.In(store.Root).HasFile(s.Progress.Last.Head, name) }
		plans := without(own, []string{loop.ProgressFile})
		if len(plans) == 0 || slices.ContainsFunc(plans, isTracked) {
			return nil
		}
		return slices.DeleteFunc(own, isTracked)
	})
	has := func(name string) bool { return isLent(store, name) || slices.Contains(untracked(), name) }
	return work.Private{Secrets: Secrets(store, s), Allowed: s.Credentials, Has: has}
}

// withdraw takes what is private out of the commits that the agent has made in its turn. In a run, that includes what
// the user has had uncommitted since the start. In a host, a commit of that may well be their own.
func withdraw(store *state.Store, project *work.Repo, s loop.State, private work.Private) (files []string) {
	latest, holder := project.Latest(s)
	if s.Terms.Branch == "" || holder != work.Agent || latest.Tree == "" || project.Branch() != s.Terms.Branch {
		return nil
	}
	if s.Owner.Runner {
		first, _ := project.Whose(s.ID, work.Listing)
		last, _ := project.Whose(s.ID, latest.Name)
		isPrivate, wasUsers, isUsers, own := private.Has, first.IsUsers(), last.IsUsers(), planAndNotes(store.Root, s)
		private.Has = func(name string) bool {
			return isPrivate(name) || wasUsers(name) && isUsers(name) && !slices.Contains(own, name)
		}
	}
	// What stays in them is named with the pass.
	files, _ = project.Withdraw(latest.Head, private)
	return files
}

// newEnvFiles lists those that the agent wrote. No checkpoint has one, so only its time shows that.
func newEnvFiles(store *state.Store, project *work.Repo, s loop.State) []string {
	dirty, _ := project.Dirty()
	return slices.DeleteFunc(dirty, func(name string) bool {
		info, err := os.Lstat(filepath.Join(store.Root, name))
		return err != nil || !secret.IsEnvFile(name) || info.ModTime().Before(s.Clock.Started)
	})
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
	project, err := work.Open(store.Root)
	if err != nil {
		return err
	}
	if branch := cmp.Or(s.Terms.Branch, s.Progress.Last.Branch); branch != project.Branch() {
		return text.Error("the loop's work is on "+work.BranchName(branch)+", and this is "+
			work.BranchName(project.Branch()), "Switch to that branch first")
	}
	commit := work.Commit{Private: Private(store, s)}
	for _, c := range allowed {
		if err := bringBack(store.Root, project, c); err != nil {
			return err
		}
		commit.Files = append(commit.Files, c.Path)
		commit.Allowed = commit.Allowed.With(loop.Credential{Path: c.Path, Allowed: true})
	}
	commit.Message = text.OneLine("chore: add "+loop.List(commit.Files), 72)
	if result, _ := commitAsUser(context.Background(), store, project, s, commit); result.Result != loop.Passed {
		return text.Error("nothing is approved, since git could not commit: "+
			text.OneLine(cmp.Or(result.Cause, result.Output), 400), "Put that right, and try again")
	}
	return nil
}

// bringBack copies a worker's credential into the project, but never over anything that the worker had not seen.
func bringBack(root string, project *work.Repo, c loop.Credential) error {
	if c.Kept == "" {
		return nil
	}
	path := filepath.Join(root, c.Path)
	content, err := os.ReadFile(c.Kept)
	present, _ := os.ReadFile(path)
	if err == nil && string(present) != string(content) && !project.IsAsIn(c.Base, c.Path) {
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
