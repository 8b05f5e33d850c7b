package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/criteria"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Verify judges the files against their merge base with base. It changes nothing.
func Verify(ctx context.Context, c Caller, request config.Request, base string) (judge.Verification, error) {
	store := c.StoreToStart()
	repo, err := work.Open(store.Root)
	if err != nil {
		return judge.Verification{}, text.Hint(err, "It takes git to know the old source")
	}
	since, err := repo.CompareWith(base)
	if err != nil {
		return judge.Verification{}, err
	}
	s, err := c.loopToVerify(request, since)
	if err != nil {
		return judge.Verification{}, err
	}
	return judge.Once(ctx, store, repo, s, since)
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
