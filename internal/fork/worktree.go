package fork

import (
	"fmt"
	"os"
	"strings"

	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
)

// Add makes the fork a git worktree. args say of what, as they do for `git worktree add PATH`. Fill comes next.
func (f *Fork) Add(args ...string) error {
	f.record = record{From: f.From, Unready: true}
	if err := f.Save(); err != nil {
		return err
	}
	return git.In(f.From).Do(append([]string{"worktree", "add", "-q", f.Top}, args...)...)
}

// Remove deletes the worktree, whatever it holds, with its caches.
func (f *Fork) Remove() error {
	f.removeCaches()
	// The agent may have installed the project, or a --setup that was killed.
	_ = f.ReturnInstalls("")
	unregister := func() error { return git.In(f.From).Do("worktree", "remove", "--force", "--force", f.Top) }
	if unregister() != nil {
		// Git refuses a worktree that it had not finished making, and one that is gone already.
		if err := removeAll(f.Top); err != nil {
			return text.Hint(fmt.Errorf("cannot remove a worktree: %w", err), "Remove "+f.Top)
		}
		_ = unregister()
	}
	_ = os.Remove(f.Top + stampsExtension)
	_ = os.Remove(f.Top + recordExtension)
	return nil
}

// The modes that git gives what is no plain file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// indexEntry is a tracked file.
type indexEntry struct{ mode, id, name string }

// index lists a work tree's tracked files, in order.
func index(top string) ([]indexEntry, error) {
	lines, err := git.In(top).List("ls-files", "-z", "--stage")
	entries := make([]indexEntry, len(lines))
	for i, line := range lines {
		e := &entries[i]
		line, e.name, _ = strings.Cut(line, "\t")
		e.mode, line, _ = strings.Cut(line, " ")
		e.id, _, _ = strings.Cut(line, " ")
	}
	return entries, err
}
