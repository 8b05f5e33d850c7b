package engine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/criteria"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/loopplan"
	"ralph-loop/internal/options"
	"ralph-loop/internal/queue"
)

// draft is a request with its files read and its defaults filled in.
type draft struct {
	terms loop.Terms
	// limit is nil when the user gave none.
	limit *int
	notes []string
}

func resolve(c Caller, root string, request options.Request) (draft, error) {
	d := draft{terms: request.Terms, limit: request.MaxIterations}
	inProject := func(path string) string { return projectPath(root, c.Dir, path) }
	d.terms.TaskFile = inProject(d.terms.TaskFile)
	if d.terms.Queue != nil {
		source := *d.terms.Queue
		source.File, d.terms.Queue = inProject(source.File), &source
	}
	criteriaRef := request.Criteria
	if strings.ContainsAny(criteriaRef, `./\`) {
		criteriaRef = inProject(criteriaRef)
	}
	if request.Plan != "" {
		plan, err := loadPlan(root, inProject(request.Plan))
		if err != nil {
			return d, err
		}
		d.terms, d.limit, d.notes = overlay(plan.Terms, d.terms), cmp.Or(d.limit, plan.MaxIterations), plan.Warnings
		criteriaRef = cmp.Or(criteriaRef, plan.CriteriaRef)
	}
	if d.terms.Score != nil && d.terms.Score.Command == "" {
		return d, errors.New("the plan has no progress_metric for the score flags to apply to\nAdd one, or give --score CMD")
	}
	if criteriaRef != "" {
		loaded, notes, err := criteria.Load(root, criteriaRef)
		if err != nil {
			return d, err
		}
		d.terms.Criteria, d.notes = &loaded, append(d.notes, notes...)
	}
	if err := d.resolveQueue(root, c.Dir); err != nil {
		return d, err
	}
	d.resolvePromise(request.Given("completion-promise"))
	d.resolveDeny(c.Owner.Runner || request.Plan != "")
	return d, Measurable(d.terms.Budget, c.Traits)
}

// projectPath turns a path that was typed in dir into one relative to root. A path that exists only
// from root is taken as meant that way, since a host's folder follows the agent's cd.
func projectPath(root, dir, path string) string {
	if path == "" {
		return ""
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	full := path
	if !filepath.IsAbs(path) {
		full = filepath.Join(dir, path)
		if _, err := os.Stat(full); err != nil {
			full = filepath.Join(root, path)
		}
	}
	if relative, err := filepath.Rel(root, full); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return full
}

func loadPlan(root, path string) (loopplan.Plan, error) {
	plan, err := loopplan.Load(root, path)
	if err != nil {
		return plan, err
	}
	var failed []string
	for _, condition := range plan.Conditions() {
		if condition.Verdict == "fail" {
			failed = append(failed, condition.Name+": "+condition.Detail)
		}
	}
	if len(failed) > 0 {
		return plan, errors.New(path + " is not worth running yet: " + strings.Join(failed, "; ") + "\nFix that, and see `ralph-loop plan check " + path + "`")
	}
	return plan, nil
}

// overlay puts typed flags over a plan's terms. Lists add up, and single values replace.
func overlay(plan, typed loop.Terms) loop.Terms {
	plan.Task = strings.TrimSpace(typed.Task + "\n\n" + plan.Task)
	plan.TaskFile, plan.Promise = cmp.Or(typed.TaskFile, plan.TaskFile), cmp.Or(typed.Promise, plan.Promise)
	plan.Verify, plan.Until = append(plan.Verify, typed.Verify...), append(plan.Until, typed.Until...)
	plan.Protect, plan.Deny = append(plan.Protect, typed.Protect...), append(plan.Deny, typed.Deny...)
	plan.CheckTimeout, plan.Score = cmp.Or(typed.CheckTimeout, plan.CheckTimeout), overlayScore(plan.Score, typed.Score)
	plan.Patience, plan.MaxAttempts = cmp.Or(typed.Patience, plan.Patience), cmp.Or(typed.MaxAttempts, plan.MaxAttempts)
	plan.Queue, plan.OnPass, plan.OnEnd = cmp.Or(typed.Queue, plan.Queue), cmp.Or(typed.OnPass, plan.OnPass), cmp.Or(typed.OnEnd, plan.OnEnd)
	plan.Rollback, plan.Notify = plan.Rollback || typed.Rollback, plan.Notify || typed.Notify
	plan.Budget = loop.Budget{
		Time: cmp.Or(typed.Budget.Time, plan.Budget.Time), Tokens: cmp.Or(typed.Budget.Tokens, plan.Budget.Tokens),
		Cost: cmp.Or(typed.Budget.Cost, plan.Budget.Cost), ToolCalls: cmp.Or(typed.Budget.ToolCalls, plan.Budget.ToolCalls),
	}
	return plan
}

func overlayScore(plan, typed *loop.ScoreTerms) *loop.ScoreTerms {
	if plan == nil || typed == nil {
		return cmp.Or(typed, plan)
	}
	return &loop.ScoreTerms{
		Command: cmp.Or(typed.Command, plan.Command), Target: cmp.Or(typed.Target, plan.Target),
		Minimize: typed.Minimize || plan.Minimize, MinimumDelta: cmp.Or(typed.MinimumDelta, plan.MinimumDelta),
	}
}

func (d *draft) resolveQueue(root, dir string) (err error) {
	source := d.terms.Queue
	if source == nil {
		return nil
	}
	if source.Each != "" && len(source.Files) == 0 {
		here, _ := filepath.Rel(root, dir)
		if source.Files, err = queue.Expand(root, filepath.ToSlash(filepath.Join(here, source.Each))); err != nil {
			source.Files, err = queue.Expand(root, source.Each)
		}
	}
	if d.terms.Task == "" && d.terms.TaskFile == "" {
		d.terms.Task = "Work through " + cmp.Or(source.File, source.Each, "the steps") + "."
	}
	return err
}

func (d *draft) resolvePromise(typed bool) {
	terms := &d.terms
	given := typed || terms.Promise != ""
	switch {
	case given:
	case terms.Criteria != nil:
		terms.Promise = cmp.Or(terms.Criteria.Promise, loop.DefaultPromise)
	case terms.Queue != nil && terms.Queue.PRD:
		terms.Promise = loop.PRDPromise
	default:
		terms.Promise = loop.DefaultPromise
	}
	terms.PromiseOnly = terms.Promise != "" && (given || terms.Criteria != nil)
}

func (d *draft) resolveDeny(unwatched bool) {
	deny := slices.Clone(d.terms.Deny)
	if slices.Contains(deny, "none") {
		deny = slices.DeleteFunc(deny, func(pattern string) bool { return pattern == "none" })
	} else if unwatched && !slices.Contains(deny, "external") {
		deny = append(deny, "external")
	}
	if d.terms.Criteria != nil && d.terms.Criteria.Name == "review" && slices.Contains(deny, "external") {
		deny = append(deny, "!git push")
	}
	d.terms.Deny = deny
}

// passLimit is the user's limit, or else one that fits the work.
func (d draft) passLimit(pendingItems int) loop.Limit {
	limit := loop.DefaultLimit
	switch {
	case d.limit != nil:
		return loop.Limit{Max: *d.limit, First: *d.limit, Hard: true}
	case d.terms.Queue != nil:
		limit = loop.PassesPerItem * pendingItems
	case d.terms.Criteria != nil:
		limit = loop.DefaultCriteriaLimit
	}
	return loop.Limit{Max: limit, First: limit}
}
