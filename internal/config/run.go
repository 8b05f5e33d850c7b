package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
)

// Unattended says how `run` drives a loop's passes.
type Unattended struct {
	agent.Program
	// Fallbacks are the hosts that take a pass when those before them cannot.
	Fallbacks   []agent.Program `json:"Fallbacks,omitempty"`
	KeepContext bool            `json:"KeepContext"`

	MaxWait     time.Duration `json:"MaxWait"`
	IdleTimeout time.Duration `json:"IdleTimeout"`
	// PassTimeout is nil for the criteria's time per pass.
	PassTimeout *time.Duration `json:"PassTimeout"`

	// Parallel is 0 when the agent works in the project's own tree.
	Parallel int    `json:"Parallel"`
	Setup    string `json:"Setup"`
	// Shard counts from 1, and is 0 for a whole queue.
	Shard  int    `json:"Shard"`
	Shards int    `json:"Shards"`
	Bundle string `json:"Bundle"`
}

// RunDefaults is the lowest layer of a run. The wait covers a five-hour usage window.
func RunDefaults() Unattended { return Unattended{MaxWait: 6 * time.Hour, IdleTimeout: time.Hour} }

// Contradiction returns an error for options that do not go together, once all layers are in.
func (u Unattended) Contradiction() error {
	switch {
	case u.Command != "" && len(u.Args) > 0:
		return text.Error(`what follows "--" is for a host`, "Put the arguments of --agent-cmd inside its quotes")
	case u.ACP != "" && len(u.Args) > 0:
		return text.Error(`what follows "--" is for a host`, "Put the arguments of --acp inside its quotes")
	case u.ACPAllow && u.ACP == "":
		return text.Error("--acp-allow is for an ACP agent", `Add --acp "CMD", or give a host its own flags after "--"`)
	case u.KeepContext && (u.Command != "" || u.Parallel > 0):
		return text.Error("--keep-context needs one conversation in a host",
			"Leave it out with --agent-cmd, --parallel and --shard")
	case u.Bundle != "" && u.Shards == 0:
		return text.Error("--bundle names a shard's result", "Add --shard I/N, or leave it out")
	}
	return nil
}

// Programs returns a new list of the agents, in the order of preference.
func (u Unattended) Programs() []agent.Program {
	programs := append([]agent.Program{u.Program}, u.Fallbacks...)
	for i := range programs {
		programs[i].Sandbox = u.Sandbox
	}
	return programs
}

// Hosts names those of them that are hosts.
func (u Unattended) Hosts() (names []string) {
	for _, program := range u.Programs() {
		if program.Host != "" {
			names = append(names, program.Host)
		}
	}
	return names
}

// choose makes these programs the agents. One that was there before keeps its arguments, which would fit no other.
func (u *Unattended) choose(programs ...agent.Program) {
	for _, before := range u.Programs() {
		for i, program := range programs {
			if program.Host == before.Host && program.Command == before.Command && program.ACP == before.ACP {
				programs[i] = before
			}
		}
	}
	// These are options of their own, which may have been set first.
	programs[0].ACPAllow, programs[0].Sandbox = u.ACPAllow, u.Sandbox
	u.Program, u.Fallbacks = programs[0], append([]agent.Program(nil), programs[1:]...)
}

func setHost(r *Request, list string) error {
	var programs []agent.Program
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		hint := "Choose " + hosts.Choices() + ", or use --acp or --agent-cmd"
		switch known := slices.Contains(hosts.Names(), name); {
		case !known && strings.Contains(list, ","):
			return complaint{fmt.Sprintf("has %.60q, which is no host", name), hint}
		case !known:
			return complaint{"is no host", hint}
		case slices.ContainsFunc(programs, func(p agent.Program) bool { return p.Host == name }):
			return complaint{"names " + name + " twice", "Name each host once, in the order of preference"}
		}
		programs = append(programs, agent.Program{Host: name})
	}
	r.Run.choose(programs...)
	return nil
}

func setAgentCommand(r *Request, line string) error {
	if strings.TrimSpace(line) == "" {
		return complaint{"is empty", "Give it a command that reads the prompt on stdin"}
	}
	r.Run.choose(agent.Program{Command: line})
	return nil
}

func setACP(r *Request, line string) error {
	if strings.TrimSpace(line) == "" {
		return complaint{"is empty", `Give it a command that starts an agent in its ACP mode, such as "qwen --acp"`}
	}
	r.Run.choose(agent.Program{ACP: line})
	return nil
}

func setShard(r *Request, share string) error {
	index, total, _ := strings.Cut(share, "/")
	r.Run.Shard, _ = strconv.Atoi(index)
	r.Run.Shards, _ = strconv.Atoi(total)
	if r.Run.Shard < 1 || r.Run.Shard > r.Run.Shards {
		return complaint{"is no share", "Give I/N, with I from 1 to N, such as 2/4"}
	}
	r.Run.Parallel = max(r.Run.Parallel, 1)
	return nil
}
