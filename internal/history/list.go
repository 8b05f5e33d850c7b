package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/worktree"
	"ralph-loop/state"
)

// Unreadable is the status that a list gives a loop whose state cannot be read. Its Reason is the cause.
const Unreadable loop.Status = "unreadable"

// Listed is one of the user's loops, and an element of what `list --json` prints.
type Listed struct {
	// Folder is the project in the user's checkout, also for a loop in a worktree.
	Folder    string    `json:"folder"`
	NeedsYou  bool      `json:"needsYou"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	report.View
}

// List returns the user's loops in every project: those that need a person, the running ones, and then the rest.
func List(own *state.Store) []Listed {
	worktree.FollowMove(own)
	stores := state.All()
	// A hand-written loop is on no record until an agent has worked on it.
	isOwn := func(s *state.Store) bool { return s.Root == own.Root || disk.Same(s.Root, own.Root) }
	if !slices.ContainsFunc(stores, isOwn) {
		stores = append(stores, own)
	}
	all := []Listed{}
	for _, store := range stores {
		if entry := listed(store); entry.Status != loop.None {
			all = append(all, entry)
		}
	}
	before := func(a, b bool) int {
		switch {
		case a == b:
			return 0
		case a:
			return -1
		}
		return 1
	}
	slices.SortFunc(all, func(a, b Listed) int {
		return cmp.Or(before(a.NeedsYou, b.NeedsYou), before(a.Active, b.Active), b.UpdatedAt.Compare(a.UpdatedAt))
	})
	return all
}

func listed(store *state.Store) Listed {
	entry := Listed{Folder: worktree.ProjectOf(store)}
	s, err := store.Read()
	if err != nil {
		entry.NeedsYou, entry.View = true, report.ViewOf(loop.State{Status: loop.None}, "")
		entry.Status = Unreadable
		entry.Reason, entry.NextStep, _ = strings.Cut(err.Error(), "\n")
		return entry
	}
	entry.View, entry.UpdatedAt = View(store, s), s.Clock.Updated
	entry.NeedsYou = entry.NeedsPerson()
	return entry
}

// RunningInWorktrees names the project's loops that run in worktrees of their own, each with the command that
// reaches it from a terminal. It is empty if there are none.
func RunningInWorktrees(store *state.Store, command string) string {
	var lines []string
	for _, other := range store.Worktrees() {
		if s, err := other.Peek(); err == nil && s.Status.Active() {
			lines = append(lines, "A loop is running in a worktree, on "+s.Terms.Branch+". In a terminal: "+
				"`ralph-loop "+command+" --loop "+s.ID+"`")
		}
	}
	return strings.Join(lines, "\n")
}

// WithWorktrees adds those loops to the status of the checkout's own, which may be that there is none.
func WithWorktrees(store *state.Store, status string) string {
	others := RunningInWorktrees(store, "status")
	if others == "" {
		return status
	}
	if s, err := store.Read(); err == nil && s.Status == loop.None {
		return others
	}
	return strings.TrimRight(status, "\n") + "\n" + others
}
