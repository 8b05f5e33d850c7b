package work

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// A project in a monorepo's folder has a second timeline, of the whole work tree, under the same names.
// A rollback stays in the project, since others may be at work around it. A branch is the whole repository's, so what
// concerns its commits looks at all of it.

func (r *Repo) whole() *Repo {
	if r.prefix == "" {
		return r
	}
	whole := *r
	whole.prefix, whole.store = "", storeOf(r.commonDir, r.worktree(), r.prefix+"..")
	return &whole
}

// markWhole repeats a mark on the second timeline.
func (r *Repo) markWhole(s loop.State, name string, since Checkpoint, by Hand) error {
	if r.prefix == "" {
		return nil
	}
	// A home folder that is kept in git is no monorepo.
	if home, _ := os.UserHomeDir(); disk.Same(home, r.top) {
		return nil
	}
	whole := r.whole()
	before, _ := whole.store.read(s.ID, since.Name)
	_, err := whole.save(s, name, func(now *snapshot) error { return whole.follow(s, now, before, by) })
	return err
}

// Around is what the agent has changed in the rest of the work tree. Its paths are from the project, as in ../lib/a.
type Around struct {
	Changes []loop.Change

	project  *Repo
	loopID   string
	from, to loop.Checkpoint
}

// Around compares two checkpoints. It finds nothing for a project that is the whole work tree.
func (r *Repo) Around(loopID string, earlier, later loop.Checkpoint) (around Around, err error) {
	if r.prefix == "" {
		return around, nil
	}
	whole := r.whole()
	then, _ := whole.store.read(loopID, earlier.Name)
	now, _ := whole.store.read(loopID, later.Name)
	if then.Tree == "" || now.Tree == "" {
		return around, nil
	}
	around = Around{project: r, loopID: loopID, to: now.Checkpoint}
	if around.from, err = whole.Carried(loopID, then.Checkpoint, around.to); err != nil {
		return around, err
	}
	changes, err := whole.Diff(around.from.Tree, now.Tree)
	for _, change := range changes {
		if !strings.HasPrefix(change.Path, r.prefix) {
			change.Path = r.fromRoot(whole, change.Path)
			around.Changes = append(around.Changes, change)
		}
	}
	return around, err
}

// Old gives one of the changed files as it was.
func (a Around) Old(name string) ([]byte, fs.FileMode, error) {
	saved, err := a.project.whole().store.read(a.loopID, a.from.Name)
	if err != nil {
		return nil, 0, err
	}
	return a.project.readAround(saved, name)
}

// readAround gives one file of a checkpoint of the whole work tree.
func (r *Repo) readAround(c Checkpoint, name string) ([]byte, fs.FileMode, error) {
	read, err := r.whole().Reader(c)
	if err != nil {
		return nil, 0, err
	}
	return read(path.Join(r.prefix, name))
}

// Patch is the changes as a unified diff, with paths from the top of the work tree.
func (a Around) Patch() (string, error) {
	if len(a.Changes) == 0 {
		return "", nil
	}
	return a.project.whole().Patch(a.from.Tree, a.to.Tree, []string{a.project.prefix})
}

// widest reads a checkpoint on the timeline that sees the most, and returns the view that it is of.
func (r *Repo) widest(loopID, name string) (*Repo, Checkpoint, error) {
	if c, err := r.whole().store.read(loopID, name); err == nil {
		return r.whole(), c, nil
	}
	c, err := r.store.read(loopID, name)
	return r, c, err
}
