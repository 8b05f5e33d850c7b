package judge

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/check"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
)

// Patience lets a runner wait out a reviewer's rate limit. A hook cannot, and has the zero value.
type Patience struct {
	MaxWait time.Duration
	// Retry returns the host to try once it is time to, or the error that stops the run.
	Retry func(ctx context.Context, reviewer string, failure host.Failure) (string, error)
}

// secondOpinion has the reviewer judge a claim. An error stops the run, or is ctx's end.
func (p *Pass) secondOpinion(ctx context.Context, claim loop.Claim) (loop.Proof, error) {
	store, s, evidence, input := p.Store, p.began, p.Evidence, p.input
	unavailable := func(cause string) loop.Review { return loop.Review{Result: loop.Unavailable, Cause: cause} }
	s.Owner.Host = cmp.Or(input.Host, input.Reviewer, s.Owner.Host)
	reviewer := review.Reviewer(s)
	if reviewer.Command != "" && !slices.Contains(s.Allowed, reviewer.Command) {
		return unavailable("its command waits for `ralph-loop allow`"), nil
	}
	repo, _ := p.project()
	if script := changedScript(store.Root, repo, s, evidence.Checkpoint); script != "" {
		return unavailable("its script " + script + " was changed, and must be put back as it was"), nil
	}
	material, err := p.materialFor(claim)
	before, treeErr := timeline.FilesNow(store, repo, s)
	if err = cmp.Or(err, treeErr); err != nil {
		return unavailable(loop.AsReason(err)), nil
	}
	material.Shell = s.Shell
	var used loop.Usage
	for {
		if line := review.ProviderLine(reviewer.Host, store.Root); line != "" && !slices.Contains(s.Allowed, line) {
			unapproved := unavailable("it would use " + line + ", which are new or changed, and wait for " +
				s.Words().Command("allow"))
			unapproved.Lasting, unapproved.Used = true, used
			return unapproved, nil
		}
		material.Worker = input.Routes[reviewer.Host]
		result, failure := review.Run(ctx, reviewer, store.Root, material, s.Terms.Timeout(), input.Patience.MaxWait)
		if failure != nil && failure.Kind == host.Login && input.Withheld != "" {
			result.Cause += "; " + input.Withheld
		}
		used = used.Plus(result.Used)
		if failure != nil && input.Patience.Retry != nil && !failure.SpendsPass() {
			if reviewer.Host, err = input.Patience.Retry(ctx, reviewer.Host, *failure); err != nil {
				return nil, err
			}
			continue
		}
		if after, err := timeline.FilesNow(store, repo, s); err != nil || after != before {
			result = unavailable("the files changed while it ran, so its verdict is void")
		}
		result.Used = used
		return result, context.Cause(ctx)
	}
}

var scriptExtensions = []string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}

// changedScript names a script that the reviewer's command runs and the agent has edited, or is empty.
// Any other file that the command names may be the work.
func changedScript(root string, repo *work.Repo, s loop.State, now loop.Checkpoint) string {
	var scripts []string
	for i, word := range wordsOf(s.Terms.Review.Command) {
		name := path.Clean(word)
		isScript := i == 0 || slices.Contains(scriptExtensions, path.Ext(name))
		if isScript && !check.Matches(root, s.Terms.MayEdit, name) {
			scripts = append(scripts, name)
		}
	}
	if repo == nil || len(scripts) == 0 {
		return ""
	}
	for _, base := range s.Progress.Bases() {
		_, changes, _ := timeline.AgentsChanges(repo, s, base.Checkpoint, now)
		for _, change := range changes {
			if slices.Contains(scripts, change.Path) && !slices.Contains(s.Answered(base), change.Path) {
				return change.Path
			}
		}
	}
	return ""
}

// materialFor gathers what the reviewer is given.
func (p *Pass) materialFor(claimed loop.Claim) (review.Material, error) {
	store, s, e := p.Store, p.began, p.Evidence
	repo, _ := p.project()
	m := review.Material{Checks: e.Checks, Reason: claimed.History.Reason, Earlier: claimed.History.Findings}
	m.Messages = s.Talk.Messages
	if claimed.Recheck.Failed != nil {
		m.ChangedChecks = claimed.Recheck.Files
	}
	if s.Terms.Criteria != nil && claimed.Completes {
		m.Criteria = s.Terms.Criteria.List
	}
	var err error
	if m.Task, err = assignment.Task(store.Checkout().Root, s.Terms); err != nil {
		return m, err
	}
	if e.Queue != nil {
		m.Task = strings.TrimSpace(m.Task + "\n\n" + e.Queue.Context)
	}
	if e.Queue != nil && claimed.Completes {
		for _, criterion := range s.Work.PlanCriteria(*e.Queue) {
			m.Criteria = append(slices.Clip(m.Criteria), loop.Criterion{Name: "The whole plan", Threshold: criterion})
		}
	}
	m.Diff = "There is no diff, since the project has no checkpoints. Read its files."
	if len(claimed.Items) > 0 {
		m.Item = s.Work.AsOneItem(*e.Queue, claimed.Items)
	}
	if repo == nil {
		return m, nil
	}
	since := s.Progress.Accepted
	if start, err := repo.Read(s.ID, "0"); err == nil && (m.Item == nil || since.Tree == "") {
		since = start.Checkpoint
	}
	if m.Item != nil && claimed.Recheck.Failed != nil && claimed.Recheck.Base.Tree != "" {
		// The change to judge may be an earlier item's.
		since = claimed.Recheck.Base
	}
	since = cmp.Or(since, s.Progress.PassStart())
	around, aroundErr := repo.Around(s.ID, since, e.Checkpoint)
	beyond, patchErr := around.Patch()
	if since, err = repo.Carried(s.ID, since, e.Checkpoint); cmp.Or(err, aroundErr, patchErr) != nil {
		return m, cmp.Or(err, aroundErr, patchErr)
	}
	if m.Diff, err = repo.Patch(since.Tree, e.Checkpoint.Tree, assignment.Files(store.Root, s)); err != nil {
		return m, err
	}
	if beyond != "" {
		m.Diff += "\n\nOutside " + repo.Prefix() + ", with paths from the top of the repository:\n" + beyond
	}
	if len(m.Diff) > review.MostDiff {
		m.DiffFile, err = assignment.WriteForAgent(store, s, "review.diff", m.Diff)
		m.Diff = ""
	}
	return m, err
}
