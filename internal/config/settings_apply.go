package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

// Use is the kind of command that settings are read for.
type Use int

// Only Run has the keys of [run], and run's own flags.
const (
	Start Use = iota
	Run
	Merge
)

// Call is what lies over the settings, and where it is made.
type Call struct {
	Flags, Plan Request
	// ByAgent means that the flags may be an agent's, so they cannot take a check away.
	ByAgent bool
	// InGit is asked only if a setting needs a repository.
	InGit func() bool
}

// layer has the values that one source gives, by name.
type layer map[string][]string

func (l layer) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, given := l[name]; return given })
}

// on is like has, but for options that are switched off.
func (l layer) on(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		flag, _ := Named(name)
		value := strings.Join(l[name], "")
		on, _ := strconv.ParseBool(value)
		return on || flag.Value != "" && value != ""
	})
}

// beats reports whether this layer replaces an option of a lower one: by setting it, or one that excludes it.
func (l layer) beats(name string, lower layer) bool {
	if l.has(name) {
		return true
	}
	switch name {
	case "prd", "queue", "step", "each":
		return l.has("prd") || l.on("queue", "step", "each", "plan")
	case "file":
		return l.on("plan")
	case "host", "agent-cmd", "acp":
		return l.on("host", "agent-cmd", "acp")
	case "review-with", "review-cmd":
		return l.on("review-with", "review-cmd") || l.has("review") && !l.on("review")
	case "target-score", "minimize", "minimum-delta":
		return l.has("score") && lower.on("score") && !slices.Equal(l["score"], lower["score"])
	case "keep-context":
		return l.on("agent-cmd", "parallel", "shard")
	case "parallel":
		return l.on("keep-context")
	}
	return false
}

func layerOf(entries []Entry) layer {
	l := layer{}
	for _, entry := range entries {
		l[entry.Name] = entry.Values
	}
	return l
}

// Combine lays files on each other, lowest first, and each one's [run] on the rest of it.
func Combine(files []*SettingsFile, use Use) Saved {
	saved := Saved{HostArgs: map[string]Entry{}}
	for _, f := range files {
		tables := [][]Entry{f.top}
		if use == Run {
			tables = append(tables, f.run)
		}
		for _, table := range tables {
			upper, lower := layerOf(table), layerOf(saved.Entries)
			saved.Entries = slices.DeleteFunc(saved.Entries, func(e Entry) bool {
				return upper.beats(e.Name, lower)
			})
			for _, entry := range table {
				entry.Approved = f.Approved
				if flag, _ := Named(entry.Name); use == Run || !flag.RunOnly {
					saved.Entries = append(saved.Entries, entry)
				}
			}
		}
		for name, entry := range f.hostArgs {
			entry.Approved = f.Approved
			saved.HostArgs[name] = entry
		}
	}
	return saved
}

// Under returns what is left of the settings under a call, and notes on what the user would miss.
func Under(call Call, saved Saved) (left Saved, notes []string, err error) {
	flags, plan, lower := layer(call.Flags.Values()), layer(call.Plan.Values()), layerOf(saved.Entries)
	// A plan can hold these itself, with no option for them.
	if call.Plan.Terms.Queue != nil {
		plan["queue"] = []string{"its own"}
	}
	if call.Plan.Terms.Criteria != nil {
		plan["criteria"] = []string{"its own"}
	}
	left.HostArgs = saved.HostArgs
	for _, entry := range saved.Entries {
		name := entry.Name
		beaten := flags.beats(name, lower) || plan.beats(name, lower) || name == "file" && call.Flags.Terms.Task != ""
		switch flag, _ := Named(name); {
		case !beaten:
			left.Entries = append(left.Entries, entry)
		case !call.ByAgent || !guards(name) || !lower.on(name):
			left.Beaten = append(left.Beaten, name)
		case flag.Repeats && (flags.on(name) || !flags.has(name)):
			// The agent's list adds to the user's.
			left.Entries = append(left.Entries, entry)
		case !slices.Equal(flags[name], entry.Values):
			cause := fmt.Sprintf("%s is set in %s, and an agent's shell cannot replace it", name, entry.File)
			return left, nil, text.Error(cause, "Leave it as it is, or ask the user to start the loop")
		}
	}
	left.Entries, notes = fitting(call, left.Entries)
	left.Origins = origins(left, plan, flags)
	return left, notes, nil
}

// guards reports whether an option is among those that hold the agent to its work.
func guards(name string) bool {
	return slices.Contains([]string{"verify", "until", "criteria", "score", "target-score", "minimize", "minimum-delta",
		"review", "review-with", "review-cmd", "require-verified", "rollback", "protect", "deny", "plan"}, name)
}

// fitting leaves out what this call has no use for. As a flag, each of those would be an error.
func fitting(call Call, entries []Entry) (fit []Entry, notes []string) {
	saved := layerOf(entries)
	all := call.Flags.Over(call.Plan).Over(Saved{Entries: entries}.Layer())
	for _, entry := range entries {
		fits := true
		switch name := entry.Name; name {
		case "target-score", "minimize", "minimum-delta":
			fits = all.Terms.Score != nil && all.Terms.Score.Command != ""
		case "acp-allow":
			fits = all.Run.ACP != ""
		case "parallel", "worktree", "branch":
			fits = name == "parallel" && all.Terms.Queue != nil || name != "parallel" && all.Run.Shards == 0
			if fits && saved.on(name) && !call.InGit() {
				fits = false
				notes = append(notes, name+" in "+entry.File+" is not used, since this is no git repository")
			}
		}
		if fits {
			fit = append(fit, entry)
		}
	}
	return fit, notes
}

// origins says which source gave which terms, lowest first.
func origins(saved Saved, plan, flags layer) (lines []string) {
	last := ""
	add := func(source, name string) {
		if source == last {
			lines[len(lines)-1] += ", " + name
		} else {
			lines, last = append(lines, source+": "+name), source
		}
	}
	for _, entry := range saved.Entries {
		add(entry.File, entry.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(plan)) {
		if flag, _ := Named(name); flag.Repeats || !flags.has(name) {
			add("the plan", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		add("flags", name)
	}
	if len(saved.Beaten) > 0 && len(lines) > 0 {
		lines[len(lines)-1] += " (in place of the saved " + strings.Join(saved.Beaten, ", ") + ")"
	}
	return lines
}
