package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/textfile"
	"ralph-loop/state"
)

// Defaults for the limits on time. The wait covers a five-hour usage window.
const (
	DefaultMaxWait     = 6 * time.Hour
	DefaultIdleTimeout = time.Hour
)

// Options say how a loop's passes are run. They are remembered outside the work tree, since they hold commands.
type Options struct {
	agent.Program
	KeepContext bool
	// Conversation is the one that KeepContext continues.
	Conversation agent.Conversation

	MaxWait, IdleTimeout time.Duration
	// PassTimeout is nil for the criteria's time per pass.
	PassTimeout *time.Duration

	// Parallel is 0 when the agent works in the project's own tree.
	Parallel int
	Setup    string
	// Shard counts from 1, and is 0 for a whole queue.
	Shard, Shards int
	Bundle        string
}

type remembered struct {
	Loop    string
	Options Options
}

func optionsPath(store *state.Store) (string, error) {
	folder, err := store.RunnerFolder()
	return filepath.Join(folder, "options.json"), err
}

// Recall returns the options that a loop was last run with, or the defaults.
func Recall(store *state.Store, loopID string) Options {
	var last remembered
	if path, err := optionsPath(store); err == nil && loopID != "" {
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &last) == nil && last.Loop == loopID {
			return last.Options
		}
	}
	return Options{MaxWait: DefaultMaxWait, IdleTimeout: DefaultIdleTimeout}
}

func (r *Run) remember() error {
	kept := remembered{r.loopID, r.Options}
	if r.ByAgent {
		// The user's own resume must not run what only an agent has seen.
		kept.Options.Command, kept.Options.Args, kept.Options.Setup, kept.Options.Bundle = "", nil, "", ""
	}
	path, err := optionsPath(r.Store)
	if err != nil {
		return err
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return textfile.Replace(path, data)
}
