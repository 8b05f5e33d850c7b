package runner

import (
	"encoding/json"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/options"
	"ralph-loop/state"
)

// Options say how a loop's passes are run. They are remembered outside the work tree, since they hold commands.
type Options struct {
	options.Unattended
	// Conversation is the one that KeepContext continues.
	Conversation host.Conversation `json:"Conversation"`
}

// Take puts a request's options over these.
func (o *Options) Take(request options.Request) error {
	before := o.Program
	o.Unattended = request.Over(options.Request{Run: o.Unattended}).Run
	if !o.KeepContext || o.Host != before.Host {
		o.Conversation = host.Conversation{}
	}
	return o.Contradiction()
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
	return Options{Unattended: options.RunDefaults()}
}

// RememberFor records the options before a loop starts, so that no kill leaves it without them.
func (r *Run) RememberFor(loopID string) error { return r.write(nextOptionsName, loopID) }

func (r *Run) remember() error { return r.write(optionsName, r.loopID) }

func (r *Run) write(name, loopID string) error {
	kept := remembered{loopID, r.Options}
	if r.ByAgent {
		// The user's own resume must not run what only an agent has seen.
		kept.Options.Command, kept.Options.Args, kept.Options.Setup, kept.Options.Bundle = "", nil, "", ""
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
