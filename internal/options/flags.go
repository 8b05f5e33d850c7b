package options

import (
	"sync"

	"ralph-loop/internal/loop"
)

// flag describes one flag: how it is read, and how help shows it.
type flag struct {
	name string
	// value is the placeholder in help, and empty for a switch.
	value string
	help  string
	set   func(*Request, string) error
	// group starts a new heading in help.
	group string

	common, repeats, onResume, mayBeEmpty bool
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
func (f *flag) wants() string {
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
func (f *flag) takesWords() bool {
	return f.value == command || f.value == phrase || f.value == pattern
}

// The table is built on first use, since a stop never needs it.
var table struct {
	once  sync.Once
	flags []flag
}

func allFlags() []flag {
	table.once.Do(func() {
		for _, group := range [][]flag{loopFlags(), checkFlags(), budgetFlags(), queueFlags(), safetyFlags()} {
			table.flags = append(table.flags, group...)
		}
	})
	return table.flags
}

func lookup(name string) *flag {
	flags := allFlags()
	for i := range flags {
		if flags[i].name == name {
			return &flags[i]
		}
	}
	return nil
}

func loopFlags() []flag {
	return []flag{
		{group: "The loop", name: "max-iterations", value: count, common: true, onResume: true,
			help: "stop after N passes (default 100; 0 is unlimited)",
			set:  store(optionalCount, func(r *Request) **int { return &r.MaxIterations })},
		{name: "completion-promise", value: phrase, common: true, mayBeEmpty: true,
			help: "what the agent declares when done (default DONE)", set: setPromise},
		{name: "file", value: path, common: true, help: "read the task from a file, again on each pass",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.TaskFile })},
		{name: "replace", help: "end the running loop and start this one",
			set: store(onOff, func(r *Request) *bool { return &r.Replace })},
		{name: "resume", common: true, onResume: true, help: "carry on with a paused or stopped loop",
			set: store(onOff, func(r *Request) *bool { return &r.Resume })},
		{name: "status", common: true, help: "show where the loop stands",
			set: store(onOff, func(r *Request) *bool { return &r.Status })},
		{name: "session", value: "ID", onResume: true, mayBeEmpty: true, help: "the session that owns the loop (from a shell only)",
			set: store(verbatim, func(r *Request) *string { return &r.Session })},
		{name: "help", help: "show help",
			set: store(onOff, func(r *Request) *bool { return &r.Help })},
	}
}

func checkFlags() []flag {
	return []flag{
		{group: "What counts as done", name: "verify", value: command, common: true, repeats: true,
			help: "accept the promise only when CMD passes",
			set:  collect(func(r *Request) *[]string { return &r.Terms.Verify })},
		{name: "until", value: command, common: true, repeats: true, help: "finish as soon as CMD passes",
			set: collect(func(r *Request) *[]string { return &r.Terms.Until })},
		{name: "verify-timeout", value: duration, onResume: true, help: "how long one check may take (default 30m)",
			set: setCheckTimeout},
		{name: "criteria", value: "NAME", help: "programming, review, investigation, or a file",
			set: store(verbatim, func(r *Request) *string { return &r.Criteria })},
		{name: "score", value: command, help: "score each pass by the last number that CMD prints",
			set: store(verbatim, func(r *Request) *string { return &r.score().Command })},
		{name: "target-score", value: number, help: "finish when the score reaches NUMBER",
			set: store(decimal, func(r *Request) *string { return &r.score().Target })},
		{name: "minimize", help: "a lower score is better",
			set: store(onOff, func(r *Request) *bool { return &r.score().Minimize })},
		{name: "minimum-delta", value: number, help: "the least gain that is progress (default " + loop.DefaultMinimumDelta + ")",
			set: store(unsignedDecimal, func(r *Request) *string { return &r.score().MinimumDelta })},
	}
}

func budgetFlags() []flag {
	return []flag{
		{group: "Budgets", name: "max-time", value: duration, common: true, onResume: true,
			help: "stop after this long, such as 90m, 2h or 1d", set: setMaxTime},
		{name: "max-tokens", value: count, onResume: true, help: "stop after N tokens, such as 500k or 2M",
			set: store(largeCount, func(r *Request) *int64 { return &r.Terms.Budget.Tokens })},
		{name: "max-cost", value: dollars, onResume: true, help: "stop after spending this much",
			set: store(money, func(r *Request) *float64 { return &r.Terms.Budget.Cost })},
		{name: "max-tool-calls", value: count, onResume: true, help: "stop after N tool calls",
			set: store(largeCount, func(r *Request) *int64 { return &r.Terms.Budget.ToolCalls })},
		{name: "max-no-improvement", value: count, onResume: true, help: "stop after N passes with no progress (3; 0 is off)",
			set: store(optionalCount, func(r *Request) **int { return &r.Terms.Patience })},
	}
}

func queueFlags() []flag {
	return []flag{
		{group: "Lists of work", name: "prd", common: true, help: "work through the stories in prd.json", set: setPRD},
		{name: "queue", value: path, help: "work through a JSON, Markdown or plain-text list",
			set: store(verbatim, func(r *Request) *string { return &r.queue().File })},
		{name: "step", value: phrase, repeats: true, help: "one step, done in the order given",
			set: collect(func(r *Request) *[]string { return &r.queue().Steps })},
		{name: "each", value: glob, help: "do the task once for each matching file",
			set: store(verbatim, func(r *Request) *string { return &r.queue().Each })},
		{name: "max-attempts", value: count, onResume: true, help: "passes for one item before moving on (default 3)",
			set: store(positiveCount, func(r *Request) *int { return &r.Terms.MaxAttempts })},
		{name: "plan", value: path, help: "start from a YAML loop plan",
			set: store(verbatim, func(r *Request) *string { return &r.Plan })},
	}
}

func safetyFlags() []flag {
	return []flag{
		{group: "Safety", name: "rollback", help: "undo a pass that makes things worse",
			set: store(onOff, func(r *Request) *bool { return &r.Terms.Rollback })},
		{name: "protect", value: glob, repeats: true, help: "files that must not change",
			set: collect(func(r *Request) *[]string { return &r.Terms.Protect })},
		{name: "deny", value: pattern, repeats: true, help: "shell calls to refuse, external or none",
			set: collect(func(r *Request) *[]string { return &r.Terms.Deny })},
		{group: "Being told", name: "on-pass", value: command, help: "run CMD after each pass, with the status on stdin",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.OnPass })},
		{name: "on-end", value: command, help: "run CMD at the end, with the status on stdin",
			set: store(verbatim, func(r *Request) *string { return &r.Terms.OnEnd })},
		{name: "notify", help: "send a desktop notification at the end",
			set: store(onOff, func(r *Request) *bool { return &r.Terms.Notify })},
	}
}
