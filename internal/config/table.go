package config

import (
	"slices"
	"sync"
	"time"

	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
)

// option is one row of the table: how a value is read, and how help shows it.
type option struct {
	name string
	// value is the placeholder in help, and empty for a switch.
	value string
	help  string
	set   func(*Request, string) error
	// group starts a new heading in help.
	group string

	// common options are in the short help. One that repeats adds to a list, also from layer to layer.
	common, repeats, mayBeEmpty bool
	// onResume means that it may change in a loop that has begun, and runOnly that only run and merge take it.
	onResume, runOnly bool
	// guards means that it holds the agent to its work, so an agent cannot replace a saved one.
	// oneCall means that it makes no sense in a settings file.
	guards, oneCall bool
}

// Placeholders, which also select the wording for a missing or bad value.
const (
	command  = "CMD"
	phrase   = "TEXT"
	pattern  = "PATTERN"
	count    = "N"
	number   = "NUMBER"
	duration = "TIME"
	dollars  = "DOLLARS"
	path     = "PATH"
	glob     = "GLOB"
)

// wants says what kind of value the flag takes.
func (f *option) wants() string {
	switch f.value {
	case command:
		return `a command, such as "npm test"`
	case count:
		return "a number, such as 20"
	case number:
		return "a number, such as 0.9"
	case duration:
		return "a time, such as 90m or 2h"
	case dollars:
		return "an amount, such as 5"
	case path:
		return "a file's path"
	case glob:
		return `a pattern of paths, such as "src/**/*.go"`
	}
	return "a value (" + f.value + ")"
}

// takesWords reports whether the flag's value often has spaces in it.
func (f *option) takesWords() bool {
	return f.value == command || f.value == phrase || f.value == pattern
}

// The table is built on first use, since a stop never needs it.
var allOptions = sync.OnceValue(func() []option {
	rows := slices.Concat(loopFlags(), checkFlags(), trustFlags(), budgetFlags(), queueFlags(), safetyFlags())
	for _, row := range runFlags() {
		row.runOnly, row.onResume = true, true
		rows = append(rows, row)
	}
	return rows
})

// loopOptions are those that every way of starting a loop takes.
func loopOptions() []option {
	rows := allOptions()
	return rows[:slices.IndexFunc(rows, func(row option) bool { return row.runOnly })]
}

// find returns the row with a name, or nil.
func find(rows []option, name string) *option {
	for i := range rows {
		if rows[i].name == name {
			return &rows[i]
		}
	}
	return nil
}

func named(name string) *option { return find(allOptions(), name) }

// lookup is named, among the options of a loop.
func lookup(name string) *option { return find(loopOptions(), name) }

func loopFlags() []option {
	return []option{
		{group: "The loop", name: "max-iterations", value: count, common: true, onResume: true,
			help: "stop after N passes (default 100; 0 is unlimited)",
			set:  store(optional(smallCount), func(r *Request) **int { return &r.MaxIterations })},
		{name: "completion-promise", value: phrase, common: true, mayBeEmpty: true,
			help: "what the agent declares when done (default DONE)", set: setPromise},
		{name: "file", value: path, common: true, help: "read the task from a file, again on each pass",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.TaskFile })},
		{name: "replace", oneCall: true, help: "end the running loop and start this one",
			set: store(onOff, func(r *Request) *bool { return &r.Replace })},
		{name: "resume", oneCall: true, common: true, onResume: true, help: "carry on with a paused or stopped loop",
			set: store(onOff, func(r *Request) *bool { return &r.Resume })},
		{name: "status", oneCall: true, common: true, help: "show where the loop stands",
			set: store(onOff, func(r *Request) *bool { return &r.Status })},
		{name: "session", value: "ID", oneCall: true, onResume: true, mayBeEmpty: true,
			help: "the session that owns the loop (from a shell only)",
			set:  store(verbatim, func(r *Request) *string { return &r.Session })},
		{name: "no-settings", oneCall: true, onResume: true, help: "ignore .ralph-loop.toml and your config.toml",
			set: store(onOff, func(r *Request) *bool { return &r.NoSettings })},
		{name: "help", oneCall: true, help: "show help",
			set: store(onOff, func(r *Request) *bool { return &r.Help })},
	}
}

func checkFlags() []option {
	return []option{
		{group: "What counts as done", name: "verify", value: command, guards: true, common: true, repeats: true,
			help: "accept the promise only when CMD passes",
			set:  collect(func(r *Request) *[]string { return &r.Terms.Verify })},
		{name: "until", value: command, guards: true, common: true, repeats: true, help: "finish as soon as CMD passes",
			set: collect(func(r *Request) *[]string { return &r.Terms.Until })},
		{name: "verify-timeout", value: duration, onResume: true, help: "how long one check may take (default 30m)",
			set: store(checkTimeout, func(r *Request) *time.Duration { return &r.Terms.CheckTimeout })},
		{name: "criteria", value: "NAME", guards: true, help: "programming, review, investigation, or a file",
			set: store(verbatim, func(r *Request) *string { return &r.Criteria })},
		{name: "score", value: command, guards: true, help: "score each pass by the last number that CMD prints",
			set: store(verbatim, func(r *Request) *string { return &r.score().Command })},
		{name: "target-score", value: number, guards: true, help: "finish when the score reaches NUMBER",
			set: store(decimal, func(r *Request) *string { return &r.score().Target })},
		{name: "minimize", guards: true, help: "a lower score is better",
			set: store(onOff, func(r *Request) *bool { return &r.score().Minimize })},
		{name: "minimum-delta", value: number, guards: true,
			help: "the least gain that is progress (default " + loop.DefaultMinimumDelta + ")",
			set:  store(unsignedDecimal, func(r *Request) *string { return &r.score().MinimumDelta })},
	}
}

// whatIsVerified heads the options that `verify` takes too.
const whatIsVerified = "What counts as verified"

func trustFlags() []option {
	return []option{
		{group: whatIsVerified, name: "may-edit", value: glob, repeats: true,
			help: "tests and checks that the agent may change",
			set:  collect(func(r *Request) *[]string { return &r.Terms.MayEdit })},
		{name: "review", guards: true, help: "have a second agent judge each claim", set: setReview},
		{name: "review-with", value: "HOST[:MODEL]", guards: true, help: "the same, in this host", set: setReviewHost},
		{name: "review-cmd", value: command, guards: true, help: "the same, by CMD: the prompt in, the verdict out",
			set: func(r *Request, line string) error {
				r.Terms.Review = &loop.Reviewer{Command: line}
				return nil
			}},
		{name: "require-verified", guards: true, help: "ask you rather than complete unverified",
			set: store(onOff, func(r *Request) *bool { return &r.Terms.RequireVerified })},
	}
}

func budgetFlags() []option {
	return []option{
		{group: "Budgets", name: "max-time", value: duration, common: true, onResume: true,
			help: "stop after this long, such as 90m, 2h or 1d",
			set:  store(timeWithUnit, func(r *Request) *time.Duration { return &r.Terms.Budget.Time })},
		{name: "max-tokens", value: count, onResume: true, help: "stop after N tokens, such as 500k or 2M",
			set: store(largeCount, func(r *Request) *int64 { return &r.Terms.Budget.Tokens })},
		{name: "max-cost", value: dollars, onResume: true, help: "stop after spending this much",
			set: store(money, func(r *Request) *float64 { return &r.Terms.Budget.Cost })},
		{name: "max-tool-calls", value: count, onResume: true, help: "stop after N tool calls",
			set: store(largeCount, func(r *Request) *int64 { return &r.Terms.Budget.ToolCalls })},
		{name: "max-no-improvement", value: count, onResume: true,
			help: "stop after N passes with no progress (3; 0 is off)",
			set:  store(optional(smallCount), func(r *Request) **int { return &r.Terms.Patience })},
	}
}

func queueFlags() []option {
	return []option{
		{group: "Lists of work", name: "prd", common: true, help: "work through the stories in prd.json", set: setPRD},
		{name: "queue", value: path, help: "work through a Markdown, JSON, YAML or plain-text list",
			set: store(verbatim, func(r *Request) *string { return &r.queue().File })},
		{name: "step", value: phrase, repeats: true, help: "one step, done in the order given",
			set: collect(func(r *Request) *[]string { return &r.queue().Steps })},
		{name: "each", value: glob, help: "do the task once for each matching file",
			set: store(verbatim, func(r *Request) *string { return &r.queue().Each })},
		{name: "max-attempts", value: count, onResume: true, help: "passes for one item before moving on (default 3)",
			set: store(oneOrMore("allows no attempt at all"), func(r *Request) *int { return &r.Terms.MaxAttempts })},
		{name: "plan", value: path, guards: true, help: "start from a YAML loop plan",
			set: store(verbatim, func(r *Request) *string { return &r.Plan })},
	}
}

func safetyFlags() []option {
	return []option{
		{group: "Safety", name: "rollback", guards: true, help: "undo a pass that makes things worse",
			set: store(onOff, func(r *Request) *bool { return &r.Terms.Rollback })},
		{name: "branch", value: "NAME", mayBeEmpty: true,
			help: "work on this branch, or auto, and commit what is accepted",
			set:  store(verbatim, func(r *Request) *string { return &r.Terms.Branch })},
		{name: "protect", value: glob, guards: true, repeats: true, help: "files that must not change",
			set: collect(func(r *Request) *[]string { return &r.Terms.Protect })},
		{name: "deny", value: pattern, guards: true, repeats: true, help: "shell calls to refuse, external or none",
			set: collect(func(r *Request) *[]string { return &r.Terms.Deny })},
		{group: "Being told", name: "on-pass", value: command,
			help: "run CMD after each pass, with the status on stdin",
			set:  store(verbatim, func(r *Request) *string { return &r.Terms.OnPass })},
		{name: "on-pause", value: command, help: "run CMD when the loop pauses, with the status on stdin",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.OnPause })},
		{name: "on-end", value: command, help: "run CMD at the end, with the status on stdin",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.OnEnd })},
		{name: "notify", help: "send a desktop notification at an end or a pause",
			set: store(onOff, func(r *Request) *bool { return &r.Terms.Notify })},
	}
}

func runFlags() []option {
	return []option{
		{group: "Unattended", name: "host", value: "H[,H]",
			help: hosts.Choices() + " (default: the first on PATH)", set: setHost},
		{name: "sandbox", guards: true, help: "let the agent edit files and run commands, in its host's own sandbox",
			set: store(onOff, func(r *Request) *bool { return &r.Run.Sandbox })},
		{name: "agent-cmd", value: command, help: "any command that reads the prompt on stdin and prints the reply",
			set: setAgentCommand},
		{name: "acp", value: command, help: "any agent that speaks the Agent Client Protocol", set: setACP},
		{name: "acp-allow", help: "grant what that agent asks permission for, unless --deny matches",
			set: store(onOff, func(r *Request) *bool { return &r.Run.ACPAllow })},
		{name: "keep-context", help: "continue one conversation",
			set: store(onOff, func(r *Request) *bool { return &r.Run.KeepContext })},
		{name: "max-wait", value: duration, help: "the longest wait for a rate limit or an outage (default 6h)",
			set: store(seconds, func(r *Request) *time.Duration { return &r.Run.MaxWait })},
		{name: "pass-timeout", value: duration,
			help: "end a pass after this long (default: the criteria's time per pass)",
			set:  store(optional(seconds), func(r *Request) **time.Duration { return &r.Run.PassTimeout })},
		{name: "idle-timeout", value: duration, help: "end a pass that is silent for this long (default 1h; 0 is off)",
			set: store(seconds, func(r *Request) *time.Duration { return &r.Run.IdleTimeout })},
		{name: "json", help: "print events as JSON lines",
			set: store(onOff, func(r *Request) *bool { return &r.JSON })},
		{name: "verbose", help: "stream the agent's words",
			set: store(onOff, func(r *Request) *bool { return &r.Verbose })},
		{name: "worktree", help: "work on a branch in a git worktree, and leave the checkout alone",
			set: store(onOff, func(r *Request) *bool { return &r.Worktree })},
		{name: "loop", value: "ID", oneCall: true, help: "the loop to resume, where a project has several",
			set: store(verbatim, func(r *Request) *string { return &r.Loop })},
		{name: "parallel", value: count, help: "work on N queue items at once, each in a git worktree",
			set: store(oneOrMore("leaves no worker"), func(r *Request) *int { return &r.Run.Parallel })},
		{name: "setup", value: command, help: "prepare each worktree",
			set: store(verbatim, func(r *Request) *string { return &r.Run.Setup })},
		{name: "shard", value: "I/N", oneCall: true,
			help: "take share I of N of the queue, and leave a git bundle for merge",
			set:  setShard},
		{name: "bundle", value: "FILE", oneCall: true, help: "where to leave it (default: in .loophaus/ralph-shards)",
			set: store(verbatim, func(r *Request) *string { return &r.Run.Bundle })},
	}
}
