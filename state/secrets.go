package state

import (
	"cmp"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
)

// Secrets returns the filter for all that a loop publishes. What the agent commits is not public for that.
func (s *Store) Secrets(l loop.State) *secret.Filter {
	filter := &secret.Filter{
		Dirs: []string{s.Root}, Commands: l.Commands(), Public: l.Branch.Base, Remembered: l.Secrets, Salt: l.ID,
	}
	if w := s.Worktree(); w != nil && disk.Exists(w.Root) {
		filter.Dirs = append(filter.Dirs, w.Project)
	} else if w != nil {
		filter.Dirs = []string{w.Project}
	}
	filter.Public = cmp.Or(filter.Public, l.Progress.First.Head, l.Progress.Original.Head)
	return filter
}
