package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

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
	// approved are the options that come from settings which the user has approved.
	approved options.Unattended
}

// Take puts a request's options over its settings, and those over these. A resume keeps the agent that it has.
func (o *Options) Take(request options.Request) error {
	before := o.Program
	lower := options.Request{Run: o.Unattended}
	if !request.Resume || o.Host+o.Command == "" {
		lower = request.Saved.Layer().Over(lower)
		o.approved = request.Saved.Approved().Layer().Run
	}
	o.Unattended = request.Over(lower).Run
	if !o.KeepContext || o.Host != before.Host {
		o.Conversation = host.Conversation{}
	}
	return o.Contradiction()
}

// TakeHostArgs gives the host its saved arguments, unless it has some. It returns their entry, if it did.
func (o *Options) TakeHostArgs(saved options.Saved) (entry options.Entry, taken bool) {
	entry = saved.HostArgs[o.Host]
	if o.Args != nil || len(entry.Values) == 0 {
		return entry, false
	}
	o.Args = entry.Values
	if entry.Approved {
		o.approved.Args = entry.Values
	}
	return entry, true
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
		o := &kept.Options
		o.Bundle = ""
		if o.Command != o.approved.Command {
			o.Command = ""
		}
		if o.Setup != o.approved.Setup {
			o.Setup = ""
		}
		if !slices.Equal(o.Args, o.approved.Args) {
			o.Args = nil
		}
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
