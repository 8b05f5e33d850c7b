package judge

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"path/filepath"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// CommitToBranch makes the commit that a pass earns, which is a proof of its claim, because a hook may
// refuse the work. It gives up as Judge does.
func (p *Pass) CommitToBranch(ctx context.Context) error {
	store, s, e := p.Store, p.began, &p.Evidence
	if s.Terms.Branch == "" || e.Displaced != "" {
		return nil
	}
	ctx, stop := watchPass(ctx, store, s)
	defer stop()
	project, err := p.project()
	if err == nil && s.Branch.Making != nil {
		project.AfterKill(s.Branch.Making.Parent, s.Branch.Making.Message)
	}
	if err == nil {
		err = p.noteWhose(project)
	}
	var generated []string
	by := work.Checks
	if err == nil {
		generated, by, err = p.markChecks(ctx, project)
	}
	if by == work.User {
		// The next checkpoint must follow from the user's turn, whether or not there is a commit.
		defer func() {
			if e.Branch.Commit == nil || e.Branch.Commit.Result != loop.Passed {
				p.markHooks(project, p.afterChecks(project))
			}
		}()
	}
	commit, marks := p.CommitDue()
	if commit == nil {
		return nil
	}
	if err == nil {
		hide := p.private().Secrets.Hide
		commit.Message, commit.Fallback, commit.Parent = hide(commit.Message), hide(commit.Fallback), project.Head()
		err = p.chooseFiles(project, commit, generated)
	}
	if err == nil {
		_, err = store.Update(func(change *state.Change) error {
			change.Branch.Making = commit
			return AtPass(s)(change)
		})
	}
	if err == nil {
		err = assignment.Mark(store, s, marks)
	}
	result := cannotCommit(err)
	if err == nil {
		result = p.makeCommit(ctx, project, *commit)
	}
	if result.Result == loop.Passed {
		result = p.checkCommit(ctx, project, commit.Parent)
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
		_ = assignment.Mark(store, s, marks)
		return context.Cause(ctx)
	}
	return p.proveHandover(ctx)
}

// noteWhose tells of the files that a pass shares with the user, and of those that its own commits should not have.
func (p *Pass) noteWhose(project *work.Repo) error {
	s, e := p.began, &p.Evidence
	now, err := project.Whose(s.ID, e.Checkpoint.Name)
	if err != nil {
		return errors.New("the tree could not be checkpointed")
	}
	before, _ := project.Whose(s.ID, s.Progress.Last.Name)
	committed, _ := project.Committed(s.Progress.Last.Head, now.Head)
	own := assignment.PlanAndNotes(p.Store.Root, s)
	tell := func(n loop.Notice) {
		if len(n.Files) > 0 {
			e.Notify(n)
		}
	}
	mixed := timeline.ChangedAmong(e.Changes, now.Uncommitted(work.Both))
	tell(loop.Notice{Kind: loop.Mixed, Files: loop.Without(mixed, own)})
	first, _ := project.Whose(s.ID, work.Listing)
	swept := slices.DeleteFunc(before.UsersAmong(committed), func(name string) bool {
		// The notes that a start creates are uncommitted too, but are nobody's changes.
		return slices.Contains(own, name) && !project.HasFile(s.Progress.Last.Head, name)
	})
	// A file that is new in an ignored folder is not the user's for that.
	swept = loop.Without(swept, loop.Without(before.UnsavedAmong(swept), first.UsersAmong(swept)))
	tell(loop.Notice{Kind: loop.Swept, Pass: s.Pass + 1, Files: swept})
	tell(loop.Notice{Kind: loop.SecretCommitted, Files: p.private().Credentials(committed)})
	return nil
}

// chooseFiles gives a commit the agent's uncommitted files, and the tracked ones that the checks generated from them.
func (p *Pass) chooseFiles(project *work.Repo, commit *loop.Commit, generated []string) error {
	s, e := p.began, p.Evidence
	checked, err := project.Whose(s.ID, e.Checkpoint.Name)
	if len(checked.Uncommitted(work.Agent)) > 0 || checked.Head != s.Progress.ItemStart().Head {
		commit.Files, commit.Generated = checked.Uncommitted(work.Agent, work.Generated), generated
	}
	return err
}

// makeCommit commits a pass's files, the plan and the notes. An earlier credential joins them if it is allowed
// by now, or has lost its secret.
func (p *Pass) makeCommit(ctx context.Context, project *work.Repo, commit loop.Commit) loop.Check {
	store, s := p.Store, p.began
	if !slices.Contains(s.Allowed, loop.CommitCommand) {
		return cannotCommit(errors.New("`" + loop.CommitCommand + "` waits for `ralph-loop allow`"))
	}
	result, made := CommitAsUser(ctx, store, project, s, work.Commit{
		Private: p.private(), Message: commit.Message, Fallback: commit.Fallback,
		Checked: commit.Files, At: strconv.Itoa(s.Pass + 1),
		Files: slices.Concat(commit.Generated, assignment.PlanAndNotes(store.Root, s), s.Credentials.InFiles()),
	})
	p.Evidence.Branch.ForMessage = made.MessageRefused && result.Result == loop.Failed
	p.Evidence.Branch.Withheld = slices.Concat(made.Withheld, p.private().Credentials(newEnvFiles(store, project, s)))
	return result
}

// CommitAsUser makes a commit that the user's hooks see. With nothing to commit it passes too.
func CommitAsUser(ctx context.Context, store *state.Store, project *work.Repo, s loop.State, c work.Commit) (
	result loop.Check, made work.Made,
) {
	// A hook's refusal gives 1. This is a git that failed by itself, as when it cannot sign.
	const gitFatal = 128
	result, tries := cannotCommit(nil), 0
	c.Hooks = func(process *exec.Cmd) {
		runner := check.Runner{
			Root: store.Root, Timeout: s.Terms.Timeout(), Env: []string{PathFor(s)}, Process: process,
			CreateLog: func(name string) (*os.File, error) { return store.Create(s.ID, name) },
		}
		log := "pass-" + strconv.Itoa(s.Pass+1) + "-commit"
		if tries++; tries == 1 {
			result = runner.Run(ctx, result, log+".log")
		} else if result.Result == loop.Failed && result.Exit != gitFatal {
			// If the fallback fails too, the agent hears what was wrong with its own message.
			runner.Run(ctx, cannotCommit(nil), log+"-again.log")
		}
	}
	made, err := project.Commit(s, c)
	switch {
	case err == nil:
		result.Result, result.Cause = loop.Passed, ""
	case !errors.Is(err, work.ErrNotCommitted):
		result = cannotCommit(err)
	case result.Result == loop.Failed && (!project.HasCommitHook() || result.Exit == gitFatal):
		result.Result, result.Cause = loop.Unavailable, text.OneLine(result.Output, 300)
	}
	return result, made
}

// cannotCommit is a commit that failed for a cause which the agent cannot put right.
func cannotCommit(cause error) loop.Check {
	result := loop.Check{Role: loop.RoleCommit, Command: loop.CommitCommand, Result: loop.Unavailable}
	if cause != nil {
		result.Cause = loop.AsReason(cause)
	}
	return result
}

// FinishCommit makes a commit that a kill cut short, of the files as they were accepted. If that fails, they go
// into the next.
func FinishCommit(ctx context.Context, store *state.Store, s loop.State) {
	p, commit := newPass(store, s, Input{}), *s.Branch.Making
	p.Judgement = &loop.Judgement{}
	var marks []loop.Mark
	for _, key := range commit.Items {
		marks = append(marks, loop.Mark{Key: key, Done: new(true)})
	}
	project, err := p.project()
	if err == nil && project.AfterKill(commit.Parent, commit.Message) && assignment.Mark(store, s, marks) == nil {
		p.makeCommit(ctx, project, commit)
	}
}

// withdraw comes before the pass's checkpoint, which is to have the commits as they stay.
func (p *Pass) withdraw(e *loop.Evidence) {
	if project, err := p.project(); err == nil && p.began.Terms.Branch != "" {
		if files := timeline.Withdraw(p.Store, project, p.began, p.private()); len(files) > 0 {
			e.Notify(loop.Notice{Kind: loop.Withdrawn, Files: files})
		}
	}
}

// newEnvFiles lists those that the agent wrote. No checkpoint has one, so only its time shows that.
func newEnvFiles(store *state.Store, project *work.Repo, s loop.State) []string {
	dirty, _ := project.Dirty()
	return slices.DeleteFunc(dirty, func(name string) bool {
		info, err := os.Lstat(filepath.Join(store.Root, name))
		return err != nil || !secret.IsEnvFile(name) || info.ModTime().Before(s.Clock.Started)
	})
}
