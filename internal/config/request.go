// Package config has the one table of options. It reads them from typed text, a shell, a YAML plan and the settings
// files, and merges those.
package config

import (
	"slices"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Use is the kind of command that options are read for.
type Use int

// ForRun and ForMerge have run's own flags, and only ForRun reads those from the settings.
const (
	ForStart Use = iota
	ForResume
	ForVerify
	ForRun
	ForMerge
)

// Request is what a command asks for: at first by its flags alone, and after Merge by all sources. It holds no
// defaults.
type Request struct {
	Terms loop.Terms
	Run   Unattended
	// MaxIterations is nil when no limit was given, and 0 for unlimited.
	MaxIterations                                   *int
	Criteria, Plan, Session                         string
	Replace, Resume, Status, Help, JSON, NoSettings bool
	// These are for one call of run, and are not remembered.
	Verbose, Worktree bool
	Loop              string
	// Answer is what the user tells the agent with a resume.
	Answer string

	// Flags is what the command itself gave. Entries is all that applies, lowest first, and sets the fields above.
	Flags, Entries Source
	// HostArgs has each host's saved arguments, by its name.
	HostArgs map[string]Entry
	// Origins has a line for each source of terms, and none if there are no settings.
	Origins []string
	// Notes are for the user, and so are the plan's Warnings.
	Notes, Warnings []string

	use  Use
	call Call
	// replaced names the saved options that a flag or the plan has replaced.
	replaced []string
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

// needsTask is false when an option supplies the work, or when nothing is to be started.
func (r Request) needsTask() bool {
	return r.Terms.TaskFile == "" && r.Terms.Queue == nil && r.Plan == "" && !r.Resume && !r.Status && !r.Help
}

// Lacks returns an error for what a start needs, and no source gives.
func (r Request) Lacks() error {
	for _, entry := range r.Flags {
		if entry.empty != nil && !slices.Contains(r.replaced, entry.Name) {
			return entry.empty
		}
	}
	if !r.Flags.Has(theTask) && r.needsTask() {
		return text.Error("no task was given",
			`Say what to do, such as "Fix the failing tests", or name a file with --file PATH`)
	}
	for _, name := range []string{"target-score", "minimize", "minimum-delta"} {
		if r.Flags.values(name) != nil && r.Terms.Score.Command == "" && r.Plan == "" {
			return text.Error("--"+name+" needs a score", `Add --score "CMD", a command that prints a number`)
		}
	}
	return nil
}
