package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/check"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// CommitToBranch makes the commit that a pass earns, which is a proof of its claim, because a hook may
// refuse the work. It gives up as Judge does.
func (p *Pass) CommitToBranch(ctx context.Context) error {
	store, s, e := p.store, p.began, &p.Evidence
	if s.Terms.Branch == "" || e.Displaced != "" {
		return nil
	}
	ctx, stop := watchPass(ctx, store, s)
	defer stop()
	if s.Branch.Making != nil {
		finishCommit(ctx, store, &s, false)
	}
	project, err := p.project()
	if err == nil {
		err = noteWhose(store, project, s, e)
	}
	commit, marks := p.CommitDue()
	if commit == nil {
		return nil
	}
	if err == nil {
		commit.Files, err = filesToCommit(project, s, *e)
	}
	if err == nil {
		keepSecretsOut(store, project, s, commit)
		e.Branch.Withheld = commit.Withheld
	}
	if commit.Parent, _ = git.In(store.Root).Resolve("HEAD"); err == nil && !e.Merged {
		// Fan-in takes back what a kill leaves of its own commits.
		_, err = store.Update(func(change *state.Change) error {
			change.Branch.Making = commit
			return AtPass(s)(change)
		})
	}
	if err == nil {
		err = writeMarks(store, s, marks)
	}
	result := cannotCommit(err)
	if err == nil {
		result = makeCommit(ctx, store, s, *commit)
	}
	if result.Result == loop.Passed {
		result = checkCommit(ctx, store, project, s, commit.Parent, e)
	}
	if result.Result == loop.Passed && len(e.Branch.Rewritten) > 0 && ctx.Err() != nil {
		// The checks were cut short. A resume finds the commit, and its next pass runs them.
		return context.Cause(ctx)
	}
	e.Branch.Commit = &result
	p.Object(e.Branch)
	if result.Result != loop.Passed {
		for i, mark := range marks {
			marks[i] = loop.Mark{Key: mark.Key}
			if slices.Contains(commit.Items, mark.Key) && ctx.Err() == nil {
				marks[i].Done = new(false)
			}
		}
		// A plan that cannot be written is reported with the pass.
		_ = writeMarks(store, s, marks)
		return context.Cause(ctx)
	}
	return p.proveHandover(ctx)
}

// noteWhose tells of the files that a pass shares with the user, and of those that its own commits should not have.
func noteWhose(store *state.Store, project *work.Repo, s loop.State, e *loop.Evidence) error {
	now, err := project.Read(s.ID, e.Checkpoint.Name)
	if err != nil {
		return errors.New("the tree could not be checkpointed")
	}
	before, _ := project.Read(s.ID, s.Progress.Last.Name)
	committed, _ := project.Committed(s.Progress.Last.Head, now.Head)
	own := planAndNotes(store.Root, s)
	tell := func(n loop.Notice) {
		n.Files = slices.DeleteFunc(n.Files, func(name string) bool {
			return n.Kind != loop.SecretCommitted && slices.Contains(own, name)
		})
		if len(n.Files) > 0 {
			e.Notify(n)
		}
	}
	tell(loop.Notice{Kind: loop.Mixed, Files: changedAmong(e.Changes, now.Uncommitted(work.Both))})
	if !e.Merged {
		tell(loop.Notice{Kind: loop.Swept, Pass: s.Pass + 1, Files: before.UsersAmong(committed)})
	}
	tell(loop.Notice{Kind: loop.SecretCommitted, Files: CredentialsAmong(Secrets(store, s), s, committed)})
	return nil
}

// filesToCommit lists the agent's uncommitted files, and the tracked ones that the checks generated from them.
func filesToCommit(project *work.Repo, s loop.State, e loop.Evidence) ([]string, error) {
	now, err := project.Read(s.ID, e.Checkpoint.Name)
	if err == nil && len(e.Checks) > 0 && !e.Merged {
		now, err = project.Mark(s, work.Tip, now, work.Checks)
	}
	switch {
	case err != nil:
		return nil, err
	case e.Merged:
		merged, err := project.Committed(s.Progress.Last.Head, now.Head)
		return changedAmong(e.Changes, merged), err
	case len(now.Uncommitted(work.Agent)) == 0 && now.Head == s.Progress.ItemStart().Head:
		return nil, nil
	}
	return now.Uncommitted(work.Agent, work.Generated), nil
}

// cannotCommit is a commit that failed for a cause which the agent cannot put right.
func cannotCommit(cause error) loop.Check {
	result := loop.Check{Role: loop.RoleCommit, Command: loop.CommitCommand, Result: loop.Unavailable}
	if cause != nil {
		result.Cause = loop.AsReason(cause)
	}
	return result
}

func fromTop(repo git.Repo, names []string) (paths []string) {
	for _, name := range names {
		if path := filepath.ToSlash(filepath.Join(repo.Prefix, name)); filepath.IsLocal(path) && !filepath.IsAbs(name) {
			paths = append(paths, path)
		}
	}
	return paths
}

// makeCommit commits the agent's files, the plan and the notes. With nothing to commit it passes too.
func makeCommit(ctx context.Context, store *state.Store, s loop.State, commit loop.Commit) loop.Check {
	if !slices.Contains(s.Allowed, loop.CommitCommand) {
		return cannotCommit(errors.New("`" + loop.CommitCommand + "` waits for `ralph-loop allow`"))
	}
	repo, err := git.Open(store.Root)
	if err != nil {
		return cannotCommit(err)
	}
	if what := repo.Unfinished(); what != "" {
		return cannotCommit(errors.New("a " + what + " is under way"))
	}
	wanted := slices.DeleteFunc(slices.Concat(commit.Files, planAndNotes(store.Root, s)), func(name string) bool {
		return slices.Contains(commit.Withheld, name) || isLent(store, name)
	})
	draft, files, err := repo.NewDraft(fromTop(repo, wanted))
	defer draft.Discard()
	result := cannotCommit(err)
	if err != nil {
		return result
	}
	if len(files) == 0 {
		result.Result = loop.Passed
		return result
	}
	runner := check.Runner{
		Root: store.Root, Timeout: s.Terms.Timeout(), Env: []string{pathFor(s)}, Process: draft.Process(commit.Subject),
		CreateLog: func(name string) (*os.File, error) { return store.Create(s.ID, name) },
	}
	result = runner.Run(ctx, result, "pass-"+strconv.Itoa(s.Pass+1)+"-commit.log")
	if head, _ := repo.Resolve("HEAD"); head != commit.Parent {
		// It is made, even if a post-commit hook then failed or hung.
		if err := afterCommit(draft, files); err != nil {
			return cannotCommit(err)
		}
		result.Result, result.Cause = loop.Passed, ""
	} else if result.Result == loop.Failed && (!repo.HasCommitHook() || result.Exit == gitFatal) {
		result.Result, result.Cause = loop.Unavailable, text.OneLine(result.Output, 300)
	}
	return result
}

// gitFatal is the exit status of a git that failed by itself, as when it cannot sign. A hook's refusal gives 1.
const gitFatal = 128

// afterCommit brings the user's index up to the commit. A hook may have added files that were there before,
// which may be the user's, so they are taken out again.
func afterCommit(draft git.Draft, files []string) error {
	committed, err := draft.InCommit("HEAD")
	if err != nil {
		return err
	}
	slices.Sort(files)
	added := slices.DeleteFunc(committed, func(name string) bool {
		_, meant := slices.BinarySearch(files, name)
		return meant || !draft.WasUncommitted(name)
	})
	if err := draft.TakeOut(added); err != nil {
		return err
	}
	return catchUpIndex(draft.Repo)
}

func catchUpIndex(repo git.Repo) error {
	committed, err := repo.InCommit("HEAD")
	if err != nil {
		return err
	}
	// An editor's `git status` holds the lock for a moment.
	git.AwaitUnlock(filepath.Join(repo.GitDir, "index.lock"), time.Now().Add(time.Second))
	return repo.ResetPaths("HEAD", committed)
}

// finishCommit deals with a commit that a kill cut short. With retry, it makes one that was not made, as long as
// the files are the ones that were accepted. Otherwise they go into the next.
func finishCommit(ctx context.Context, store *state.Store, s *loop.State, retry bool) {
	commit := *s.Branch.Making
	s.Branch.Making = nil
	repo, err := git.Open(store.Root)
	if err != nil {
		return
	}
	repo.ClearTreeLocks()
	if head, _ := repo.Resolve("HEAD"); head == commit.Parent && retry && isAsAccepted(store, *s, commit.Files) {
		var marks []loop.Mark
		for _, key := range commit.Items {
			marks = append(marks, loop.Mark{Key: key, Done: new(true)})
		}
		if writeMarks(store, *s, marks) == nil {
			makeCommit(ctx, store, *s, commit)
		}
	}
	subject, _ := repo.Run("log", "-1", "--no-show-signature", "--format=%s")
	if head, _ := repo.Resolve("HEAD"); head != commit.Parent && strings.Contains(subject, commit.Subject) {
		// If this fails, the next commit puts the index right.
		_ = catchUpIndex(repo)
	}
}

// isAsAccepted reports whether the files that a killed pass was about to commit are still as it left them.
func isAsAccepted(store *state.Store, s loop.State, files []string) bool {
	project, err := work.Open(store.Root)
	if err != nil {
		return false
	}
	accepted, readErr := project.Read(s.ID, strconv.Itoa(s.Pass+1))
	now, saveErr := project.Save(s, "now")
	changes, err := project.Diff(accepted.Tree, now.Tree)
	return errors.Join(readErr, saveErr, err) == nil && !slices.ContainsFunc(changes, func(c loop.Change) bool {
		return slices.Contains(files, c.Path)
	})
}
