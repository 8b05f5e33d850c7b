// Package options has the one table of options, and reads them from typed text, a shell or a plan.
package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// Request is what the user asked for. It holds no defaults, and paths are as typed.
type Request struct {
	Terms loop.Terms
	// Words are the shell arguments that make up the task.
	Words []string
	// MaxIterations is nil when no limit was given, and 0 for unlimited.
	MaxIterations                 *int
	Criteria, Plan, Session       string
	Replace, Resume, Status, Help bool

	given []string
}

// Given reports whether a flag was given. Its name may have the leading dashes or not.
func (r Request) Given(flag string) bool {
	return slices.Contains(r.given, strings.TrimLeft(flag, "-"))
}

func (r *Request) score() *loop.ScoreTerms {
	if r.Terms.Score == nil {
		r.Terms.Score = &loop.ScoreTerms{}
	}
	return r.Terms.Score
}

func (r *Request) queue() *loop.QueueSource {
	if r.Terms.Queue == nil {
		r.Terms.Queue = &loop.QueueSource{}
	}
	return r.Terms.Queue
}

// givenOf returns those of the named flags that were given.
func (r Request) givenOf(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !r.Given(name) })
}

// needsTask is false when a flag supplies the work, or when nothing is to be started.
func (r Request) needsTask() bool {
	return r.Terms.TaskFile == "" && r.Terms.Queue == nil && r.Plan == "" && !r.Resume && !r.Status && !r.Help
}

// finish checks the flags against each other, and fills in what one flag implies.
func (r *Request) finish() error {
	switch {
	case r.Help:
		return nil
	case r.Status:
		return r.checkStatus()
	case r.Resume:
		return r.checkResume()
	case r.Terms.Task == "" && r.needsTask():
		return errors.New("no task was given. Say what to do, such as \"Fix the failing tests\", or name a file with --file PATH")
	}
	if extras := r.givenOf("target-score", "minimize", "minimum-delta"); len(extras) > 0 && !r.Given("score") && r.Plan == "" {
		return fmt.Errorf("--%s needs a score. Add --score \"CMD\", a command that prints a number", extras[0])
	}
	sources := r.givenOf("queue", "step", "each")
	if queue := r.Terms.Queue; queue != nil && queue.PRD && queue.File == "" {
		queue.File = "prd.json"
		sources = append([]string{"prd"}, sources...)
	}
	if len(sources) > 1 {
		return fmt.Errorf("--%s and --%s each give a list of work, and a loop has one list. Keep one of them", sources[0], sources[1])
	}
	return nil
}

func (r Request) checkStatus() error {
	other := slices.ContainsFunc(r.given, func(name string) bool { return name != "status" && name != "session" })
	if other || r.Terms.Task != "" {
		return errors.New("--status only shows the loop, and takes no task or other flag. Give it alone, or put the task that mentions it in quotes")
	}
	return nil
}

func (r Request) checkResume() error {
	if r.Terms.Task != "" {
		return errors.New("a loop is resumed with the task that it has. Leave the task out, or start a new loop with it, in quotes")
	}
	for _, name := range r.given {
		if !lookup(name).onResume {
			return fmt.Errorf("--%s cannot be given on resuming, where only limits and budgets change. Leave it out, or start a new loop", name)
		}
	}
	return nil
}
