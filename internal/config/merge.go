package config

import (
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
)

// Call says where a command is given, and by whom.
type Call struct {
	// Root is the project's, and Dir the folder that typed paths start from.
	Root, Dir string
	// Settings are the files, lowest first.
	Settings []*SettingsFile
	// ByAgent means that the flags may be an agent's, so they cannot take a check away.
	ByAgent bool
}

// Merge lays the request's flags over its plan, and both over the settings. Paths are then relative to the root.
func (r Request) Merge(call Call) (Request, error) {
	r.call = call
	return r.merge(call.Root)
}

// In returns a merged request for a worktree of the project, which has its own version of the plan and its files.
func (r Request) In(root string) (Request, error) {
	if r.Plan == "" || root == r.call.Root {
		return r, nil
	}
	there, err := r.merge(root)
	there.Terms.Branch, there.Origins, there.Notes = r.Terms.Branch, r.Origins, r.Notes
	return there, err
}

func (r Request) merge(planRoot string) (Request, error) {
	merged := Request{Flags: r.Flags, use: r.use, call: r.call}
	saved, hostArgs := r.saved()
	planFile := saved.values("plan")
	if r.Flags.Has("plan") {
		planFile = r.Flags.values("plan")
	}
	plan, err := runnablePlan(planRoot, r.projectPath(strings.Join(planFile, ""), "plan"))
	if err != nil {
		return r, err
	}
	planned := plan.source()
	if saved, merged.replaced, err = r.leftOf(saved, planned); err != nil {
		return r, err
	}
	planned = planned.without(r.Flags.replacesPlanned)
	saved, merged.Notes = r.call.fitting(saved, slices.Concat(saved, planned, r.Flags).Over(Request{}))
	merged.Entries, merged.HostArgs, merged.Warnings = slices.Concat(saved, planned, r.Flags), hostArgs, plan.Warnings
	if len(r.call.Settings) > 0 {
		merged.Origins = origins(merged.Entries, merged.replaced)
	}
	merged = merged.Entries.Over(merged)
	merged.resolvePaths()
	return merged, nil
}

// saved lays the settings files on each other, and each one's [run] on the rest of it.
func (r Request) saved() (saved Source, hostArgs map[string]Entry) {
	hostArgs = map[string]Entry{}
	for _, f := range r.call.Settings {
		tables := []Source{f.top}
		if r.use == ForRun {
			tables = append(tables, f.run)
		}
		for _, table := range tables {
			lower := saved
			saved = saved.without(func(e Entry) bool { return table.replaces(e.Name, lower) })
			for _, entry := range table {
				entry.Approved = f.Approved
				if r.takesSaved(entry.Name) {
					saved = append(saved, entry)
				}
			}
		}
		for name, entry := range f.hostArgs {
			entry.Approved = f.Approved
			hostArgs[name] = entry
		}
	}
	return saved, hostArgs
}

func (r Request) takesSaved(name string) bool {
	if r.Resume {
		// The loop has its terms, and can lack only an agent.
		return slices.Contains([]string{"host", "agent-cmd", "acp", "acp-allow"}, name)
	}
	return r.use == ForRun || !named(name).runOnly
}

// replaces reports whether this source replaces a saved option: by giving it, or one that excludes it.
func (s Source) replaces(name string, saved Source) bool {
	if s.Has(name) {
		return true
	}
	switch name {
	case "prd", "queue", "step", "each":
		return s.Has("prd") || s.on("queue", "step", "each", "plan")
	case "file":
		return s.Has(theTask) || s.on("plan")
	case "host", "agent-cmd", "acp":
		return s.on("host", "agent-cmd", "acp")
	case "review-with", "review-cmd":
		return s.on("review-with", "review-cmd") || s.Has("review") && !s.on("review")
	case "target-score", "minimize", "minimum-delta":
		return s.Has("score") && saved.on("score") && !slices.Equal(s.values("score"), saved.values("score"))
	case "keep-context":
		return s.on("agent-cmd", "parallel", "shard")
	case "parallel":
		return s.on("keep-context")
	}
	return false
}

// replacesPlanned is replaces for an entry of a plan, whose lists add up with the flags'. A loop has one list of work.
func (s Source) replacesPlanned(e Entry) bool {
	if e.Name == "queue" {
		return s.on("prd", "queue", "step", "each")
	}
	return s.values(e.Name) != nil && !named(e.Name).repeats
}

// leftOf returns what is left of the settings under a plan and the flags, and names what those replace.
func (r Request) leftOf(saved, planned Source) (left Source, replaced []string, err error) {
	for _, entry := range saved {
		switch name := entry.Name; {
		case !r.Flags.replaces(name, saved) && !planned.replaces(name, saved):
			left = append(left, entry)
		case !r.call.ByAgent || !named(name).guards || !saved.on(name):
			replaced = append(replaced, name)
		case named(name).repeats && (r.Flags.on(name) || !r.Flags.Has(name)):
			// The agent's list adds to the user's.
			left = append(left, entry)
		case !slices.Equal(r.Flags.values(name), entry.Values):
			cause := fmt.Sprintf("%s is set in %s, and an agent's shell cannot replace it", name, entry.Origin)
			return nil, nil, text.Error(cause, "Leave it as it is, or ask the user to start the loop")
		}
	}
	return left, replaced, nil
}

// fitting leaves out the saved options that all the options have no use for. As a flag, each would be an error.
func (c Call) fitting(saved Source, all Request) (fit Source, notes []string) {
	for _, entry := range saved {
		fits := true
		switch name := entry.Name; name {
		case "target-score", "minimize", "minimum-delta":
			fits = all.Terms.Score != nil && all.Terms.Score.Command != ""
		case "acp-allow":
			fits = all.Run.ACP != ""
		case "review":
			// It means the loop's own host, and a command is none. An agent cannot shed its reviewer that way.
			fits = all.Run.Command == "" || c.ByAgent && !saved.on("agent-cmd")
		case "parallel", "worktree", "branch":
			fits = name == "parallel" && all.Terms.Queue != nil || name != "parallel" && all.Run.Shards == 0
			if fits && saved.on(name) && !inGit(c.Root) {
				fits = false
				notes = append(notes, name+" in "+entry.Origin+" is not used, since this is no git repository")
			}
		}
		if fits {
			fit = append(fit, entry)
		}
	}
	return fit, notes
}

func inGit(root string) bool {
	// The start passes on git's own reason for a repository that it distrusts.
	_, err := work.Open(root)
	return err == nil || work.Distrusted(err) != nil
}

// origins says which source gave which options, lowest first: a file's in the order of its lines, others' by name.
func origins(entries Source, replaced []string) (lines []string) {
	entries = entries.without(func(e Entry) bool { return named(e.Name) == nil })
	for len(entries) > 0 {
		var names []string
		first := entries[0]
		for ; len(entries) > 0 && entries[0].Origin == first.Origin; entries = entries[1:] {
			names = append(names, entries[0].Name)
		}
		if first.Origin == fromFlags && len(replaced) == 0 {
			// They have only just been typed.
			continue
		} else if first.Line == 0 {
			slices.Sort(names)
		}
		lines = append(lines, first.Origin+": "+strings.Join(names, ", "))
	}
	if len(replaced) > 0 && len(lines) > 0 {
		lines[len(lines)-1] += " (in place of the saved " + strings.Join(replaced, ", ") + ")"
	}
	return lines
}
