package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// AllowCredentials asks about those that wait, or only about some of them. A running loop commits them with its next
// pass; for any other that is done here. Those of workers wait for the run's end, since it alone writes to the project.
func AllowCredentials(caller Caller, only []string, confirm func(waiting []string) error) (shown []string, err error) {
	if err := caller.UserOnly("allow"); err != nil {
		return nil, err
	}
	store := caller.Store()
	s, err := store.Read()
	if err != nil || s.OnlyInFile() {
		return nil, err
	}
	var allowed loop.Credentials
	filter := store.Secrets(s)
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
			return judge.ErrOvertaken
		}
		for _, c := range allowed {
			change.Credentials = change.Credentials.With(loop.Credential{Path: c.Path, Allowed: true})
		}
		return nil
	})
	return shown, err
}

func commitCredentials(store *state.Store, s loop.State, allowed loop.Credentials) error {
	if _, err := worktree.Restore(store); err != nil {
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
	commit := work.Commit{Private: timeline.Private(store, s)}
	for _, c := range allowed {
		if err := bringBack(store.Root, project, c); err != nil {
			return err
		}
		commit.Files = append(commit.Files, c.Path)
		commit.Allowed = commit.Allowed.With(loop.Credential{Path: c.Path, Allowed: true})
	}
	commit.Message = text.OneLine("chore: add "+loop.List(commit.Files), 72)
	if result, _ := judge.CommitAsUser(context.Background(), store, project, s, commit); result.Result != loop.Passed {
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
