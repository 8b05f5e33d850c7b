// Package config has the one table of options, and reads them from typed text, a shell, a plan or settings.
package config

import (
	"cmp"
	"slices"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Request is one layer of options: what a command line, typed text or a plan asks for. It holds no defaults,
// and paths are as they were written.
type Request struct {
	Terms loop.Terms
	Run   Unattended
	// Words are the shell arguments that make up the task.
	Words []string
	// MaxIterations is nil when no limit was given, and 0 for unlimited.
	MaxIterations                       *int
	Criteria, Plan, Session             string
	Replace, Resume, Status, Help, JSON bool
	// These are for one call of run, and are not remembered.
	Verbose, Worktree bool
	Loop              string

	// Saved is what the settings files add, which lies under a plan. It stays empty with NoSettings.
	Saved      Saved
	NoSettings bool

	// Answer is what the user tells the agent with a resume.
	Answer string

	// Notes are what the user should know about how the options were read.
	Notes []string

	// settings records what this layer set, in order. So "off" and "0" can be told from silence.
	settings []setting
}

type setting struct {
	*option
	text string
	// ifNotSaved marks an empty value. That switches a saved setting off, and is this error where there is none.
	ifNotSaved error
}

// Set gives an option a value, written as it would be after its flag. name must be in the table.
func (r *Request) Set(name, value string) error {
	row := find(allOptions(), name)
	r.settings = append(r.settings, setting{option: row, text: value})
	return row.set(r, value)
}

// Given reports whether an option was set.
func (r Request) Given(name string) bool {
	return slices.ContainsFunc(r.settings, func(s setting) bool { return s.name == name })
}

// Over returns the request that results when this layer lies over another. What it set wins, and lists add up.
func (r Request) Over(lower Request) Request {
	terms := &lower.Terms
	// None of these may be changed under the lower layer's owner.
	lower.settings = slices.Clip(lower.settings)
	if terms.Score != nil {
		terms.Score = new(*terms.Score)
	}
	if terms.Queue != nil {
		terms.Queue = new(*terms.Queue)
	}
	for _, s := range r.settings {
		if s.ifNotSaved == nil {
			// It was accepted when this layer was read.
			_ = lower.Set(s.name, s.text)
		}
	}
	if r.Terms.Task != "" && terms.Task != "" {
		terms.Task = "\n\n" + terms.Task
	}
	terms.Task = r.Terms.Task + terms.Task
	// A loop has one list of work, whichever option names it.
	terms.Queue = cmp.Or(r.Terms.Queue, terms.Queue)
	terms.TaskFile = cmp.Or(r.Terms.TaskFile, terms.TaskFile)
	// These have no option of their own, and only a plan sets them.
	terms.Criteria, terms.Hypothesis = cmp.Or(r.Terms.Criteria, terms.Criteria), r.Terms.Hypothesis || terms.Hypothesis
	if r.Terms.Groups != nil {
		terms.Groups = r.Terms.Groups
	}
	if r.Run.Args != nil {
		lower.Run.Args = r.Run.Args
	}
	return lower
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

// givenOf returns those of the named flags that were given a value.
func (r Request) givenOf(names ...string) []string {
	values := r.Values()
	return slices.DeleteFunc(names, func(name string) bool { return len(values[name]) == 0 })
}

// needsTask is false when a flag supplies the work, or when nothing is to be started.
func (r Request) needsTask() bool {
	return r.Terms.TaskFile == "" && r.Terms.Queue == nil && r.Plan == "" && !r.Resume && !r.Status && !r.Help
}

// Finish checks one layer's options against each other, and fills in what one of them implies.
func (r *Request) Finish() error {
	switch agents := r.givenOf("host", "agent-cmd", "acp"); {
	case r.Help:
		return nil
	case len(agents) > 1:
		return text.Error("--"+agents[0]+" and --"+agents[1]+" each name an agent", "Keep one of them")
	case len(r.givenOf("review-with", "review-cmd")) > 1:
		return text.Error("--review-with and --review-cmd each name a reviewer", "Keep one of them")
	case r.Status:
		return r.checkStatus()
	case r.Resume:
		return r.checkResume()
	}
	sources := r.givenOf("queue", "step", "each")
	if queue := r.Terms.Queue; queue != nil && queue.PRD && queue.File == "" {
		queue.File = "prd.json"
		sources = append([]string{"prd"}, sources...)
	}
	if len(sources) > 1 {
		return text.Error("--"+sources[0]+" and --"+sources[1]+" each give a list of work, and a loop has one list",
			"Keep one of them")
	}
	return nil
}

// Lacks returns an error for what a start needs, and neither the flags nor the settings give.
func (r Request) Lacks() error {
	for _, s := range r.settings {
		if s.ifNotSaved != nil && !slices.Contains(r.Saved.Beaten, s.name) {
			return s.ifNotSaved
		}
	}
	saved := r.Saved.Layer()
	if r.Terms.Task == "" && r.needsTask() && saved.needsTask() {
		return text.Error("no task was given",
			`Say what to do, such as "Fix the failing tests", or name a file with --file PATH`)
	}
	extras := r.givenOf("target-score", "minimize", "minimum-delta")
	if len(extras) > 0 && len(r.givenOf("score")) == 0 && !saved.Given("score") && r.Plan == "" {
		return text.Error("--"+extras[0]+" needs a score", `Add --score "CMD", a command that prints a number`)
	}
	return nil
}

func (r Request) checkStatus() error {
	isOther := func(s setting) bool { return s.name != "status" && s.name != "session" && !s.runOnly }
	if slices.ContainsFunc(r.settings, isOther) || r.Terms.Task != "" {
		return text.Error("--status only shows the loop, and takes no task or other flag",
			"Give it alone, or put the task that mentions it in quotes")
	}
	return nil
}

// checkResume takes the words of a resume as the user's answer, since a loop keeps the task that it has.
func (r *Request) checkResume() error {
	r.Answer, r.Terms.Task = cmp.Or(r.Terms.Task, r.Answer), ""
	for _, s := range r.settings {
		if s.ifNotSaved != nil {
			return s.ifNotSaved
		}
		if !s.onResume {
			return text.Error("--"+s.name+" cannot be given on resuming, where only limits and budgets change",
				"Leave it out, or start a new loop")
		}
	}
	return nil
}
