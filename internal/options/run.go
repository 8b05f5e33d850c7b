package options

import (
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
	KeepContext bool `json:"KeepContext"`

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
	case u.KeepContext && (u.Command != "" || u.Parallel > 0):
		return text.Error("--keep-context needs one conversation in a host",
			"Leave it out with --agent-cmd, --parallel and --shard")
	case u.Bundle != "" && u.Shards == 0:
		return text.Error("--bundle names a shard's result", "Add --shard I/N, or leave it out")
	}
	return nil
}

// choose makes a program the agent. Another agent's arguments would not fit it.
func (u *Unattended) choose(program agent.Program) {
	if u.Host != program.Host || u.Command != program.Command {
		u.Program = program
	}
}

func setHost(r *Request, name string) error {
	if !slices.Contains(hosts.Names(), name) {
		return complaint{"is no host", "Choose " + hosts.Choices() + ", or use --agent-cmd"}
	}
	r.Run.choose(agent.Program{Host: name})
	return nil
}

func setAgentCommand(r *Request, line string) error {
	if strings.TrimSpace(line) == "" {
		return complaint{"is empty", "Give it a command that reads the prompt on stdin"}
	}
	r.Run.choose(agent.Program{Command: line})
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
