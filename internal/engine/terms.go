package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/config"
	"ralph-loop/internal/criteria"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

// resolve returns a request with its files read and its defaults filled in.
func (d *draft) resolve(request config.Request) (config.Request, error) {
	root := d.store.Root
	plan, err := loadPlan(root, projectPath(root, d.Dir, request.Plan))
	if err != nil {
		return request, err
	}
	d.note(slices.Concat(request.Notes, plan.Warnings)...)
	d.saved = request.Saved
	request = withProjectPaths(root, d.Dir, request).Over(plan.Request)
	queueDir := d.Dir
	if request.Terms.Queue == nil {
		// A saved pattern means the same in every folder.
		queueDir = root
	}
	request = request.Over(withProjectPaths(root, root, d.saved.Layer()))
	terms := &request.Terms
	if terms.Score != nil && terms.Score.Command == "" {
		return request, text.Error("the plan has no progress_metric for the score flags to apply to",
			"Add one, or give --score CMD")
	}
	if request.Criteria != "" {
		loaded, notes, err := criteria.Load(root, request.Criteria)
		if err != nil {
			return request, err
		}
		terms.Criteria = &loaded
		d.note(notes...)
	}
	if err := resolveQueue(terms, root, queueDir); err != nil {
		return request, err
	}
	resolvePromise(terms, request.Given("completion-promise"))
	resolveDeny(terms, d.Owner.Runner || request.Plan != "")
	return request, Measurable(terms.Budget, d.Traits)
}

// withProjectPaths makes a request's paths relative to the root, as a plan's are.
func withProjectPaths(root, dir string, request config.Request) config.Request {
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
	if relative, inside := disk.Below(root, full); inside {
		return filepath.ToSlash(relative)
	}
	return full
}

// loadPlan returns an empty plan for no path.
func loadPlan(root, path string) (config.Plan, error) {
	if path == "" {
		return config.Plan{}, nil
	}
	plan, err := config.LoadPlan(root, path)
	if err != nil {
		return plan, err
	}
	var failed []string
	for _, condition := range plan.Conditions() {
		if condition.Verdict == config.Fail {
			failed = append(failed, condition.Name+": "+condition.Detail)
		}
	}
	if len(failed) > 0 {
		return plan, text.Error(path+" is not worth running yet: "+strings.Join(failed, "; "),
			"Fix that, and see `ralph-loop plan check "+path+"`")
	}
	return plan, nil
}

func resolveQueue(terms *loop.Terms, root, dir string) (err error) {
	source := terms.Queue
	if source == nil {
		return nil
	}
	source.Structured = source.File != ""
	if source.Each != "" && len(source.Files) == 0 {
		here, _ := filepath.Rel(root, dir)
		if source.Files, err = queue.Expand(root, filepath.ToSlash(filepath.Join(here, source.Each))); err != nil {
			source.Files, err = queue.Expand(root, source.Each)
		}
	}
	if terms.Task == "" && terms.TaskFile == "" {
		terms.Task = taskFor(*source)
	}
	return err
}

// taskFor is the task of a loop that was given only a queue.
func taskFor(source loop.QueueSource) string {
	return "Work through " + cmp.Or(source.File, source.Each, "the steps") + "."
}

func resolvePromise(terms *loop.Terms, typed bool) {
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

func resolveDeny(terms *loop.Terms, unwatched bool) {
	deny := slices.Clone(terms.Deny)
	if slices.Contains(deny, "none") {
		deny = slices.DeleteFunc(deny, func(pattern string) bool { return pattern == "none" })
	} else if unwatched && !slices.Contains(deny, "external") {
		deny = append(deny, "external")
	}
	if terms.Criteria != nil && terms.Criteria.Name == "review" && slices.Contains(deny, "external") {
		deny = append(deny, "!git push")
	}
	terms.Deny = deny
}

// passLimit is the user's limit, or else one that fits the work.
func passLimit(request config.Request, pendingItems int) loop.Limit {
	limit := loop.DefaultLimit
	switch given := request.MaxIterations; {
	case given != nil:
		return loop.Limit{Max: *given, First: *given, Hard: true}
	case request.Terms.Queue != nil:
		limit = loop.PassesPerItem * pendingItems
	case request.Terms.Criteria != nil:
		limit = loop.DefaultCriteriaLimit
	}
	return loop.Limit{Max: limit, First: limit}
}
