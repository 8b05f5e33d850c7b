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
	var d draft
	var plan loopplan.Plan
	if request.Plan != "" {
		var err error
		if plan, err = loadPlan(root, projectPath(root, c.Dir, request.Plan)); err != nil {
			return d, err
		}
	}
	request = withProjectPaths(root, c.Dir, request).Over(plan.Request)
	d.terms, d.limit, d.notes = request.Terms, request.MaxIterations, plan.Warnings
	if d.terms.Score != nil && d.terms.Score.Command == "" {
		return d, errors.New("the plan has no progress_metric for the score flags to apply to\nAdd one, or give --score CMD")
	}
	if request.Criteria != "" {
		loaded, notes, err := criteria.Load(root, request.Criteria)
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

// withProjectPaths makes a request's paths relative to the root, as a plan's are.
func withProjectPaths(root, dir string, request options.Request) options.Request {
	terms := &request.Terms
	terms.TaskFile = projectPath(root, dir, terms.TaskFile)
	if terms.Queue != nil {
		terms.Queue = new(*terms.Queue)
		terms.Queue.File = projectPath(root, dir, terms.Queue.File)
	}
	if strings.ContainsAny(request.Criteria, `./\`) {
		_ = request.Set("criteria", projectPath(root, dir, request.Criteria)) // Any text is accepted.
	}
	return request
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
