package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/criteria"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/review"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Verification is the judgement of work that no loop did, as the only pass of a loop that is never stored.
type Verification struct {
	loop.Outcome
	work.Since
}

// Verify judges the files against their merge base with base. It changes nothing.
func Verify(ctx context.Context, c Caller, request config.Request, base string) (v Verification, err error) {
	store := c.StoreToStart()
	repo, err := work.Open(store.Root)
	if err != nil {
		return v, text.Hint(err, "It takes git to know the old source")
	}
	if v.Since, err = repo.CompareWith(base); err != nil {
		return v, err
	}
	s, err := c.loopToVerify(request, v.Since)
	if err != nil {
		return v, err
	}
	evidence := loop.Evidence{Reply: loop.Reply{Promised: true}, NoAgent: true, NoWork: len(v.Changes) == 0}
	anyFailure := func(loop.Check) bool { return true }
	here := checker{store: store, retry: anyFailure}
	evidence.Checks = here.run(metering(ctx, &evidence.CheckTime), s, s.ChecksDue(evidence))
	evidence.Now = time.Now()
	j := loop.Assess(s, evidence)
	ctx = metering(ctx, &j.Evidence.CheckTime)

	claim := suite.Claim{
		Root: store.Root, Prefix: repo.Prefix(), Checks: evidence.Checks, Changes: v.Changes, Old: v.Old,
		MayEdit: s.Terms.MayEdit, Holds: s.Bears, Run: checker{store: store}.inCopy(s),
	}
	if claim.Folder, err = asideFolder(store); err != nil {
		return v, err
	}
	defer func() {
		_ = fork.RemoveCopy(claim.Folder)
		// It stays if a loop has something in it.
		_ = os.Remove(filepath.Dir(claim.Folder))
	}()
	if j.Claim().Stands() {
		j.Object(suite.Recheck(ctx, claim))
		j.Object(answer(ctx, claim, j.Questions(), false))
	}
	if claimed := j.Claim(); claimed.Stands() && s.Terms.Review != nil && ctx.Err() == nil {
		j.Object(v.review(ctx, store, s, claimed, evidence.Checks))
	}
	v.Outcome = j.Conclude(s)
	return v, context.Cause(ctx)
}

func (c Caller) loopToVerify(request config.Request, since work.Since) (s loop.State, err error) {
	root := c.StoreToStart().Root
	if !request.Flags.Has("verify") {
		if request, err = c.withSavedChecks(request, since); err != nil {
			return s, err
		}
	}
	given := request.Terms
	terms := loop.Terms{
		Promise: loop.DefaultPromise, Verify: slices.Concat(given.Verify, given.Until),
		CheckTimeout: given.CheckTimeout, MayEdit: given.MayEdit, Review: given.Review,
		RequireVerified: given.RequireVerified,
	}
	if request.Criteria != "" {
		saved, _, err := criteria.Load(root, request.Criteria)
		if err != nil {
			return s, err
		}
		for _, criterion := range saved.List {
			terms.Verify = append(terms.Verify, criterion.Command)
		}
	}
	terms.Verify = slices.DeleteFunc(terms.Verify, func(line string) bool { return line == "" })
	if len(terms.Verify) == 0 {
		return s, text.Error("there is no check to run",
			"Give one, as in `ralph-loop verify \"make test\"`, or save some with `ralph-loop init`")
	}
	s = loop.New(terms, loop.Limit{}, time.Now())
	s.Shell, s.Allowed = proc.PickShell(), s.Commands()
	s.Progress.HoldTo(loop.Checkpoint{Tree: since.Commit})
	if terms.Review != nil && *terms.Review == (loop.Reviewer{}) {
		if s.Owner.Host, err = agent.Find(); err != nil {
			return s, text.Error("--review needs a host, and none is on PATH", "Name a reviewer with --review-cmd CMD")
		}
	}
	return s, cmp.Or(refuseHiddenFailures(s), checkReviewer(root, s))
}

// withSavedChecks lays the flags over the base's settings if those have checks, so that the work cannot weaken its own.
func (c Caller) withSavedChecks(request config.Request, since work.Since) (config.Request, error) {
	present, presentErr := Merged(c, request)
	content, _, err := since.Old(config.SettingsName)
	if errors.Is(err, fs.ErrNotExist) {
		return present, presentErr
	}
	file, parseErr := config.ParseSettings(config.SettingsName+" in "+since.Base, content)
	if err = cmp.Or(err, parseErr); err != nil {
		return request, err
	}
	root := c.SettingsRoot()
	saved, err := request.Merge(config.Call{Root: root, Dir: c.Dir, Settings: []*config.SettingsFile{file}})
	commands := loop.State{Terms: saved.Terms}.Commands()
	if err == nil && len(saved.Terms.Verify)+len(saved.Terms.Until) == 0 && saved.Criteria == "" {
		return present, presentErr
	}
	approved := loop.State{Terms: present.Terms}.Commands()
	isNew := func(command string) bool { return !slices.Contains(approved, command) }
	if err != nil || state.ApprovalOf(filepath.Join(root, config.SettingsName)).Covers(file.Content) ||
		presentErr == nil && !slices.ContainsFunc(commands, isNew) && saved.Criteria == present.Criteria {
		return saved, err
	}
	if !slices.ContainsFunc(since.Changes, func(c loop.Change) bool { return c.Path == config.SettingsName }) {
		return request, presentErr
	}
	return request, text.Error("the checks that are saved in "+since.Base+" are not approved: "+loop.List(commands),
		"Run `ralph-loop allow` with "+since.Base+" checked out, or give the check to `ralph-loop verify`")
}

// review takes the commits' messages for the task.
func (v Verification) review(
	ctx context.Context, store *state.Store, s loop.State, claimed loop.Claim, checks []loop.Check,
) loop.Review {
	m := review.Material{Checks: checks, Shell: s.Shell}
	if claimed.Recheck.Failed != nil {
		m.ChangedChecks = claimed.Recheck.Files
	}
	messages, err := v.Messages()
	m.Task = "Make a change that is whole and works. Its commits, if it has any, describe it so:\n\n" + messages
	diff, diffErr := v.Patch(func(name string) bool { return secret.IsEnvFile(path.Base(name)) })
	if err = cmp.Or(err, diffErr); err != nil {
		return loop.Review{Result: loop.Unavailable, Cause: loop.AsReason(err)}
	}
	if m.Diff = diff; len(diff) > review.MostDiff {
		m.Diff = "It is too large to show. These files have changed: " + strings.Join(loop.Paths(v.Changes), ", ")
	}
	result, _ := review.Run(ctx, reviewerOf(s), store.Root, m, s.Terms.Timeout(), 0)
	return result
}
