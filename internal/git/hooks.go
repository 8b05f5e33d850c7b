package git

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
)

// A hook is a file in the hooks folder or, since git 2.54, an entry in the configuration.

// mayRunHooks reports whether a git command writes an index or a ref, which is when git calls a hook.
func mayRunHooks(command string) bool {
	return slices.Contains([]string{"add", "branch", "checkout", "cherry-pick", "commit", "fetch", "merge", "read-tree",
		"rebase", "reset", "restore", "revert", "rm", "submodule", "switch", "update-index", "update-ref", "worktree",
		"write-tree"}, command)
}

// configuredHooks maps each event to the names of the hooks that the configuration has for it.
func (c Command) configuredHooks() map[string][]string {
	if c.knownHooks != nil {
		return c.knownHooks()
	}
	hooks := map[string][]string{}
	entries, _ := In(c.Dir).List("config", "-z", "--get-regexp", `^hook\..+\.event$`)
	for _, entry := range entries {
		key, event, _ := strings.Cut(entry, "\n")
		hooks[event] = append(hooks[event], strings.TrimSuffix(strings.TrimPrefix(key, "hook."), ".event"))
	}
	return hooks
}

// ForManyCalls returns the command so that it reads those from the configuration only once.
func (c Command) ForManyCalls() Command {
	c.knownHooks = sync.OnceValue(c.configuredHooks)
	return c
}

// configuredHooksOff returns the settings that keep those hooks from a command. core.hooksPath does not.
func (c Command) configuredHooksOff(command string) (settings []string) {
	if !mayRunHooks(command) {
		return nil
	}
	for _, names := range c.configuredHooks() {
		for _, name := range names {
			settings = append(settings, "-c", "hook."+name+".enabled=false")
		}
	}
	return settings
}

// hooksFolder is where git looks for the user's hooks.
func (c Command) hooksFolder() string {
	c.hooks = true
	folder, _ := c.Run("rev-parse", "--git-path", "hooks")
	return disk.Resolve(c.Dir, folder)
}

// HasCommitHook reports whether a hook could refuse a commit, or change it.
func (c Command) HasCommitHook() bool {
	folder, configured := c.hooksFolder(), c.configuredHooks()
	return slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg"}, func(event string) bool {
		return len(configured[event]) > 0 || disk.Exists(filepath.Join(folder, event))
	})
}
