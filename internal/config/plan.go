package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

// Plan is a loop plan as a loop would run it. It holds no defaults: what the file leaves out stays zero.
type Plan struct {
	// Request is what the plan asks for on its own. Terms.Task is sent on every pass, before the text of
	// Terms.TaskFile. A rubric in the plan itself is in Terms.Criteria.
	Request

	said stated
}

// stated is what the conditions need to know beyond the terms.
type stated struct {
	mode, output, result string
	// metric, threshold and verification are set where the plan gives words, not a command or a number.
	metric, threshold, verification string
	// headline is the first line of the task file.
	headline                                string
	queue                                   loop.Queue
	manyWriters, noWayBack, inGitRepository bool
}

func planKeys() []string {
	return []string{"loop_target", "mode", "work_queue", "desired_output", "desired_result", "quality_rubric",
		"progress_metric", "acceptance_threshold", "verification_method", "budgets", "concurrency", "rollback",
		"exit_precedence"}
}

// planReader builds a Plan, one key at a time.
type planReader struct {
	Plan
	root, folder string
	task         []string
	// err is the first fault. The key that has it is read to its end, and no further key is.
	err error
}

// LoadPlan reads a plan. Paths in it are looked for under root, and then beside the plan. An error names the file,
// the line and the cause. A plan that loads may still fail one of its Conditions.
func LoadPlan(root, path string) (Plan, error) {
	r := planReader{root: root}
	file := disk.Resolve(r.root, path)
	r.folder = filepath.Dir(file)
	text, err := disk.ReadText(file)
	if err == nil {
		err = r.read(text)
	}
	if err != nil {
		return Plan{}, fmt.Errorf("%s: %w", path, disk.Cause(err))
	}
	r.said.inGitRepository = inGit(root)
	return r.Plan, nil
}

// runnablePlan is LoadPlan for a start. It returns an empty plan for no path.
func runnablePlan(root, path string) (Plan, error) {
	if path == "" {
		return Plan{}, nil
	}
	plan, err := LoadPlan(root, path)
	if err != nil {
		return plan, err
	}
	var failed []string
	for _, condition := range plan.Conditions() {
		if condition.Verdict == Fail {
			failed = append(failed, condition.Name+": "+condition.Detail)
		}
	}
	if len(failed) > 0 {
		return plan, text.Error(path+" is not worth running yet: "+strings.Join(failed, "; "),
			"Fix that, and see `ralph-loop plan check "+path+"`")
	}
	return plan, nil
}

// source returns the plan's options, with entries for what only a plan can hold.
func (p Plan) source() Source {
	source := slices.Clone(p.Entries)
	own := func(name string, set func(*Request)) {
		source = append(source, Entry{Name: name, Values: []string{"its own"}, Origin: fromPlan, set: set})
	}
	own("the aims", func(r *Request) {
		r.Terms.Task, r.Terms.Hypothesis, r.Terms.Groups = p.Terms.Task, p.Terms.Hypothesis, p.Terms.Groups
	})
	if p.Terms.Queue != nil {
		own("queue", func(r *Request) { r.Terms.Queue = new(*p.Terms.Queue) })
	}
	if p.Terms.Criteria != nil {
		own("criteria", func(r *Request) { r.Terms.Criteria = p.Terms.Criteria })
	}
	return source
}

func (r *planReader) read(content string) error {
	top, err := yamldoc.Parse(content)
	if err != nil {
		return err
	} else if top.Empty() {
		return text.ErrorAt(1, "the plan is empty; `ralph-loop plan init` writes one to start from")
	}
	fields := r.fields(top, planKeys()...)
	// In the order of planKeys, since later keys build on earlier ones.
	steps := []func(*node){r.target, r.mode, r.workQueue, r.desiredOutput, r.desiredResult, r.rubric, r.metric,
		r.threshold, r.verification, r.budgets, r.concurrency, r.rollback, r.precedence}
	for i, key := range planKeys() {
		if value := fields[key]; r.err == nil && !value.Empty() {
			steps[i](value)
		}
	}
	r.Terms.Task = strings.Join(r.task, "\n")
	return r.err
}

// fail records a fault at a node, unless there has been one.
func (r *planReader) fail(n *node, format string, args ...any) {
	if r.err == nil {
		r.err = n.Fault(format, args...)
	}
}

func (r *planReader) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// set records an option whose value the plan has checked already.
func (r *planReader) set(option string, value any) {
	entry := r.Entries.entry(option, fromPlan)
	entry.Values = append(entry.Values, fmt.Sprint(value))
	_ = named(option).set(&r.Request, fmt.Sprint(value))
}

// addToTask adds a line to the task, and returns the text.
func (r *planReader) addToTask(label, text string) string {
	if text != "" {
		r.task = append(r.task, label+": "+text)
	}
	return text
}

// find returns the path of an existing file, relative to the root where it can be, or "".
func (r *planReader) find(names ...string) string {
	for _, name := range names {
		for _, file := range []string{disk.Resolve(r.root, name), filepath.Join(r.folder, name)} {
			if info, err := os.Stat(file); err != nil || info.IsDir() {
				continue
			}
			file, _ = disk.Below(r.root, file)
			return filepath.ToSlash(file)
		}
	}
	return ""
}
