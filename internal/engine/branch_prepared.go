package engine

import (
	"slices"

	"ralph-loop/internal/git"
	"ralph-loop/internal/work"
)

// usersFiles lists what is uncommitted at a start, and may be the user's. What --setup changed in a tracked file
// is not, unless it could have copied their changes in.
func (d *draft) usersFiles() ([]string, error) {
	dirty, err := dirtyIn(d.store.Root)
	w := d.store.Worktree()
	if err != nil || w == nil || len(dirty) == 0 {
		return dirty, err
	}
	tracked, _ := git.In(w.Root).List("diff", "-z", "--name-only", "--relative", "--diff-filter=M", "HEAD", "--")
	inCheckout, err := dirtyIn(w.Project)
	return slices.DeleteFunc(dirty, func(name string) bool {
		return slices.Contains(tracked, name) && !slices.Contains(inCheckout, name)
	}), err
}

// notePrepared records what --setup and the first checks wrote, such as a lock file. If that passed for the user's,
// the agent's changes to it would never be committed.
func (d *draft) notePrepared(users []string) {
	dirty, _ := dirtyIn(d.store.Root)
	d.loop.Branch.Prepared = slices.DeleteFunc(dirty, func(name string) bool {
		_, isUsers := slices.BinarySearch(users, name)
		return isUsers
	})
}

// dirtyIn lists a project's uncommitted files, in order.
func dirtyIn(root string) ([]string, error) {
	project, err := work.Open(root)
	if err != nil {
		return nil, err
	}
	return project.Dirty()
}
