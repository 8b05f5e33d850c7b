package work

import (
	"cmp"
	"path/filepath"

	"ralph-loop/internal/loop"
)

// A branch is the whole repository's, so what concerns its commits looks beyond a project in a monorepo's folder.
// Files are still named from the project's root, as in ../lib/a.

// widest reads a checkpoint on the timeline that sees the most, and returns the view that it is of.
func (r *Repo) widest(loopID, name string) (*Repo, Checkpoint, error) {
	if c, err := r.whole().store.read(loopID, name); err == nil {
		return r.whole(), c, nil
	}
	c, err := r.store.read(loopID, name)
	return r, c, err
}

// Whose reads a checkpoint for asking whose the uncommitted files are, in the whole work tree.
func (r *Repo) Whose(loopID, name string) (Checkpoint, error) {
	view, c, err := r.widest(loopID, name)
	owners := map[string]Hand{}
	for _, names := range [][]string{c.dirty, c.excluded} {
		for i, name := range names {
			names[i] = r.fromRoot(view, name)
			owners[names[i]] = c.owners[filepath.ToSlash(filepath.Clean(name))]
		}
	}
	c.owners = owners
	return c, err
}

// EditedSince returns those of some files that differ from a checkpoint by now, as they were in it.
func (r *Repo) EditedSince(s loop.State, checkpoint string, names []string) (map[string]File, error) {
	if len(names) == 0 {
		return nil, nil
	}
	view, then, errRead := r.widest(s.ID, checkpoint)
	now, errSave := view.Save(s, "now")
	changed, err := view.changedPaths(then.Tree, now.Tree)
	if err = cmp.Or(errRead, errSave, err); err != nil {
		return nil, err
	}
	return r.filesOf(view, then, intersect(r.FromTop(prefixed(view.prefix, changed)...), names))
}
