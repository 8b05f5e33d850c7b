package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/disk"
	"ralph-loop/state"
)

// Defaults for the limits on time. The wait covers a five-hour usage window.
const (
	defaultMaxWait     = 6 * time.Hour
	defaultIdleTimeout = time.Hour
)

// Options say how a loop's passes are run. They are remembered outside the work tree, since they hold commands.
type Options struct {
	agent.Program
	KeepContext bool `json:"KeepContext"`
	// Conversation is the one that KeepContext continues.
	Conversation agent.Conversation `json:"Conversation"`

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
			if data, err := os.ReadFile(filepath.Join(folder, name)); err == nil && json.Unmarshal(data, &last) == nil && last.Loop == loopID {
				return last.Options
			}
		}
	}
	return Options{MaxWait: defaultMaxWait, IdleTimeout: defaultIdleTimeout}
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
