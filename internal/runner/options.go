package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Options say how a loop's passes are run. They are remembered outside the work tree, since they hold commands.
type Options struct {
	config.Unattended
	// Conversation is the one that KeepContext continues, in ConversationHost alone.
	Conversation     host.Conversation `json:"Conversation"`
	ConversationHost string            `json:"ConversationHost,omitempty"`
	// Withheld are the tools that a host has denied, and that the user has been told of.
	Withheld []string `json:"Withheld,omitempty"`
	// approved are the options that come from settings which the user has approved, and approvedArgs each host's.
	approved     config.Unattended
	approvedArgs map[string][]string
}

// Take puts a request's options over its settings, and those over these. A resume keeps the agent that it has.
func (o *Options) Take(request config.Request) error {
	given := request.Entries
	if request.Resume && o.Named() {
		given = request.Flags
	}
	o.Unattended, o.approved = given.Over(config.Request{Run: o.Unattended}).Run, given.Approved().Run
	if o.ACP == "" && !request.Flags.Has("acp-allow") {
		// It was saved, or remembered, for another agent.
		o.ACPAllow = false
	}
	keeps := func(p agent.Program) bool { return p.Keeper() == o.ConversationHost }
	if !o.KeepContext || !slices.ContainsFunc(o.Programs(), keeps) {
		o.Conversation, o.ConversationHost = host.Conversation{}, ""
	}
	return o.Contradiction()
}

// Permitted refuses --acp-allow in an agent's shell, unless the user has approved it for this very command.
func (r *Run) Permitted() error {
	if !r.ByAgent || !r.ACPAllow || r.approved.ACPAllow && r.approved.ACP == r.ACP {
		return nil
	}
	return text.Error("--acp-allow is refused in an agent's shell, so that an agent cannot widen its own permissions",
		"Ask the user to start the run, or to approve settings that have both acp and acp-allow")
}

// TakeHostArgs gives their saved arguments to the hosts that are not among known, and returns the entries that it
// took. What follows "--" is the first host's. The others have only the settings, so --host reads theirs again.
func (o *Options) TakeHostArgs(request config.Request, known []string) (taken []config.Entry) {
	o.approvedArgs = map[string][]string{}
	take := func(program *agent.Program) {
		if entry := request.HostArgs[program.Host]; len(entry.Values) > 0 {
			program.Args, taken = entry.Values, append(taken, entry)
			if entry.Approved {
				o.approvedArgs[program.Host] = entry.Values
			}
		}
	}
	if o.Args == nil && !slices.Contains(known, o.Host) {
		take(&o.Program)
	}
	for i, program := range o.Fallbacks {
		if request.Flags.Has("host") || !slices.Contains(known, program.Host) {
			take(&o.Fallbacks[i])
		}
	}
	return taken
}

type remembered struct {
	Loop    string  `json:"Loop"`
	Options Options `json:"Options"`
}

// The options of a loop that is about to start have a file of their own, since the start may yet be refused.
const (
	optionsName     = "options.json"
	nextOptionsName = "next-options.json"
)

// Recall returns the options that a loop was last run with, or the defaults.
func Recall(store *state.Store, loopID string) Options {
	if folder, err := store.RunnerFolder(); err == nil && loopID != "" {
		for _, name := range []string{optionsName, nextOptionsName} {
			var last remembered
			data, err := os.ReadFile(filepath.Join(folder, name))
			if err == nil && json.Unmarshal(data, &last) == nil && last.Loop == loopID {
				return last.Options
			}
		}
	}
	return Options{Unattended: config.RunDefaults()}
}

// RememberFor records the options before a loop starts, so that no kill leaves it without them.
func (r *Run) RememberFor(loopID string) error { return r.write(nextOptionsName, loopID) }

func (r *Run) remember() error { return r.write(optionsName, r.loopID) }

func (r *Run) write(name, loopID string) error {
	kept := remembered{loopID, r.Options}
	if r.ByAgent {
		// The user's own resume must not run what only an agent has seen.
		o := &kept.Options
		o.Bundle = ""
		if o.Command != o.approved.Command {
			o.Command = ""
		}
		if o.ACP != o.approved.ACP {
			o.ACP = ""
		}
		if o.Setup != o.approved.Setup {
			o.Setup = ""
		}
		programs := o.Programs()
		for i, program := range programs {
			if !slices.Equal(program.Args, o.approvedArgs[program.Host]) {
				programs[i].Args = nil
			}
		}
		o.Program, o.Fallbacks = programs[0], programs[1:]
	}
	folder, err := r.Store.RunnerFolder()
	if err != nil {
		return err
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(folder, name), data)
}
