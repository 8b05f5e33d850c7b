package runner

import (
	"slices"
	"strings"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// TrySandboxes refuses --sandbox unless it holds in every agent that may take a pass.
func (o Options) TrySandboxes(dir string) error {
	programs, err := o.Installed()
	for _, program := range programs {
		if err := program.TrySandbox(dir); err != nil {
			return err
		}
	}
	return err
}

// hindrance says what the host kept the agent from doing, or is empty.
func (t agentTurn) hindrance() string {
	switch title := t.by.Traits().Title; {
	case t.SandboxFault != "":
		return "every command failed in " + title + "'s sandbox (" + t.SandboxFault + ")"
	case len(t.Denied) == 0:
		return ""
	case t.by.ACP != "":
		return title + " was refused permission for " + loop.List(t.Denied)
	default:
		return title + " denied " + loop.List(t.Denied)
	}
}

// stopsForDenial is true of a turn that could do nothing, and of the first that lacks some tool. A sandbox, like our
// own answers to an ACP agent, is there to refuse things.
func (r *Run) stopsForDenial(turn agentTurn) bool {
	isNews := func(tool string) bool { return !slices.Contains(r.Withheld, tool) }
	return turn.SandboxFault != "" || turn.deniedWithNoChanges() ||
		!r.Sandbox && turn.by.ACP == "" && slices.ContainsFunc(turn.Denied, isNews)
}

// denial pauses the loop, with the one command that goes on with what was denied allowed.
func (r *Run) denial(s loop.State, turn agentTurn) *haltError {
	resume := hosts.ResumeCommand(s)
	hint := "To allow that, run `" + strings.Join(append([]string{resume}, r.flagsAllowing(turn)...), " ") + "`"
	if turn.SandboxFault != "" {
		hint = agent.RepairSandbox + ". To go on with no sandbox" + strings.TrimPrefix(hint, "To allow that")
	} else if !turn.NoChanges {
		hint += "; with `" + resume + "` it goes on without"
	}
	return paused(text.Error(turn.hindrance(), hint), exitDenied)
}

func (r *Run) flagsAllowing(turn agentTurn) (flags []string) {
	if turn.by.ACP != "" {
		return []string{"--acp-allow"}
	}
	wider := turn.by.Allowing(turn.Result, r.TrySandboxes(r.Store.Root) == nil)
	if wider.Sandbox && !r.Sandbox {
		flags = []string{"--sandbox"}
	} else if r.Sandbox && !wider.Sandbox {
		flags = []string{"--sandbox=false"}
	}
	if slices.Equal(wider.Args, turn.by.Args) {
		return flags
	}
	if wider.Host != r.Host {
		// What follows "--" is for the first.
		others := slices.DeleteFunc(r.Hosts(), func(name string) bool { return name == wider.Host })
		flags = append(flags, "--host", wider.Host+","+strings.Join(others, ","))
	}
	flags = append(flags, "--")
	for _, arg := range wider.Args {
		flags = append(flags, text.ShellWord(arg))
	}
	return flags
}
