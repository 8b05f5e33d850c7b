package engine

import (
	"cmp"
	"path/filepath"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/config"
	"ralph-loop/internal/criteria"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

// resolve returns a request with its files read and its defaults filled in.
func (d *draft) resolve(request config.Request) (config.Request, error) {
	root := d.store.Root
	request, err := request.In(root)
	if err != nil {
		return request, err
	}
	d.note(slices.Concat(request.Notes, request.Warnings)...)
	queueDir := root
	if request.Flags.Has("each") {
		// A saved pattern means the same in every folder, but a typed one starts here.
		queueDir = d.Dir
	}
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
	resolvePromise(terms, request.Entries.Has("completion-promise"))
	resolveDeny(terms, d.Owner.Runner || request.Plan != "")
	return request, Measurable(terms.Budget, d.Traits)
}

func resolveQueue(terms *loop.Terms, root, dir string) (err error) {
	if terms.Queue == nil {
		return nil
	}
	// The same request may be resolved again, in a worktree.
	source := new(*terms.Queue)
	terms.Queue = source
	if source.Each != "" && len(source.Files) == 0 {
		here, _ := filepath.Rel(root, dir)
		if source.Files, err = queue.Expand(root, filepath.ToSlash(filepath.Join(here, source.Each))); err != nil {
			source.Files, err = queue.Expand(root, source.Each)
		}
	}
	if terms.Task == "" && terms.TaskFile == "" {
		terms.Task = assignment.DefaultTask(*source)
	}
	return err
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
