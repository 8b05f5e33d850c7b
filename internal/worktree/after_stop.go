package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Resume readies a loop's worktree, if it has one, for more passes.
func Resume(ctx context.Context, store *state.Store, setUp SetUp) error {
	w := store.Worktree()
	if w == nil {
		return nil
	}
	fill := func() error { return Fill(ctx, w, setUp) }
	if remade, err := remakeWorktree(store, fill); remade || err != nil {
		return err
	}
	return fill()
}

// Restore puts a loop's worktree on its branch again, and reports whether it had to make it anew.
// Filling it is left to a resume.
func Restore(store *state.Store) (bool, error) {
	return remakeWorktree(store, func() error { return nil })
}

func remakeWorktree(store *state.Store, fill func() error) (bool, error) {
	w := store.Worktree()
	if w == nil {
		return false, nil
	} else if disk.Exists(w.Root) {
		return false, takeBranch(w)
	}
	// Git still lists a worktree whose folder was deleted.
	dropWorktree(w)
	s, err := store.Peek()
	checkout, noRepo := work.Open(w.Project)
	if err = cmp.Or(err, noRepo); err == nil && !checkout.HasBranch(w.Branch) {
		err = text.Error("the loop's worktree and its branch "+w.Branch+" are both gone",
			"If you renamed the branch, rename it back. Otherwise run `git branch "+
				text.ShellWord(w.Branch)+" "+s.Progress.Last.Head+"`")
	}
	if err == nil {
		err = Add(w)
	}
	if err == nil {
		err = cmp.Or(CopyFiles(savedPlans(w), w.Root, slices.Collect(maps.Keys(w.Lent)), true),
			CopyFiles(w.Project, w.Root, assignment.Sources(s.Terms), false))
	}
	if err == nil {
		err = fill()
	}
	if err != nil {
		dropWorktree(w)
		return false, err
	}
	project, err := work.Open(w.Root)
	if err != nil {
		return true, err
	}
	last, _ := project.Latest(s)
	by, hasMoved := work.Setup, project.Head() != last.Head
	if hasMoved {
		by = work.User
	}
	now, err := project.Mark(s, "remade-"+strconv.Itoa(s.Pass), last, by)
	if err != nil {
		return true, err
	}
	dropped := timeline.Dropped(store, project, s, now.Tree, func() bool { return hasMoved })
	_, err = store.Update(func(change *state.Change) error {
		if lost := last.Uncommitted(work.Agent); len(lost) > 0 {
			change.Notify(loop.Notice{Kind: loop.WorktreeLost, Files: lost, Undo: strconv.Itoa(s.Pass)})
		}
		// The new worktree has a reflog of its own, and nothing uncommitted.
		change.Progress.StartFrom(now.Checkpoint)
		change.Branch.Making = nil
		change.Work.NoteTakenOut(dropped)
		return nil
	})
	return true, err
}

// Leave follows a stop. It hands back the plan and the branch, and removes the worktree of a loop that is
// complete. It returns what the user should know.
func Leave(store *state.Store) string {
	w := store.Worktree()
	s, err := store.Peek()
	if w == nil || err != nil || s.Status.Active() {
		return ""
	}
	lines := HandBackPlan(w)
	if !disk.Exists(w.Root) {
		return strings.Join(lines, "\n")
	}
	said := []string{"The worktree is kept for a resume. " + removeCommand(w) + " removes it."}
	if err := cmp.Or(FreeBranch(w), fork.Of(w.Root).ReturnInstalls("")); err != nil {
		lines = append(lines, "Warning: "+loop.AsReason(err))
	}
	if s.Status == loop.Complete {
		said, _ = removeWorktree(store, s)
	}
	return strings.Join(append(lines, said...), "\n")
}

// FreeBranch lets the user switch to a stopped loop's branch, which git allows in one place only.
func FreeBranch(w *state.Worktree) error {
	if work.BranchIn(w.Root) != w.Branch {
		return nil
	}
	there, err := work.Open(w.Root)
	if err != nil {
		return err
	}
	w.LeftAt = there.Head()
	return cmp.Or(w.Save(), there.Detach(w.LeftAt))
}

// takeBranch undoes FreeBranch, with what has been committed meanwhile in either place.
func takeBranch(w *state.Worktree) error {
	if w.LeftAt == "" || work.BranchIn(w.Root) != "" {
		return nil
	}
	there, err := work.Open(w.Root)
	if err = cmp.Or(err, branchIsFree(w)); err != nil {
		return err
	}
	if err := there.Attach(w.Branch, w.LeftAt); err != nil {
		return text.Hint(fmt.Errorf("the worktree cannot return to the branch %s: %w", w.Branch, err),
			"In "+w.Root+", commit your work and run `git merge "+text.ShellWord(w.Branch)+"`")
	}
	w.LeftAt = ""
	return w.Save()
}

// removeWorktree first moves what only the worktree has to a folder of its own.
func removeWorktree(store *state.Store, s loop.State) (lines []string, removed bool) {
	w := store.Worktree()
	keep := func(why string) ([]string, bool) {
		return append(lines, "The worktree is kept, since "+why+". "+removeCommand(w)+" removes it."), false
	}
	f, err := fork.At(w.Project, w.Top())
	there, noRepo := work.Open(w.Root)
	if err = cmp.Or(err, noRepo); err != nil {
		return keep(loop.AsReason(err))
	}
	if busy := f.SubmodulesWithWork(s.Branch.Base); len(busy) > 0 {
		// The branch may need their commits, which the user has yet to push.
		return keep("only it has the work in " + loop.List(busy))
	}
	if w.LeftAt != "" && !there.Contains(w.LeftAt, "HEAD") && work.BranchIn(w.Root) == "" {
		return keep("it has commits that are on no branch")
	}
	only, err := onlyInWorktree(w, f)
	if err == nil && len(only) > 0 {
		var folder string
		if folder, err = fork.SetAside(store, f.Top, only, s.ID); err == nil {
			lines = append(lines, "Only the worktree had "+loop.List(only)+". That is now in "+folder)
			err = followCredentials(store, filepath.Join(folder, there.Prefix()), there.Head())
		}
	}
	if err == nil {
		err = f.Remove()
	}
	if err != nil {
		return keep(loop.AsReason(err))
	}
	return lines, true
}

// onlyInWorktree lists, from its top, the files that would be lost with it.
func onlyInWorktree(w *state.Worktree, f *fork.Fork) ([]string, error) {
	only, err := f.OnlyHere()
	return slices.DeleteFunc(only, func(name string) bool {
		name, _ = filepath.Rel(w.Root, filepath.Join(f.Top, name))
		return w.HasLent(filepath.ToSlash(name)) || isCopied(w, name)
	}), cmp.Or(err, savePlan(w))
}

// DropUnlessNeeded removes a worktree that was made again for one command, unless that has left work in it.
func DropUnlessNeeded(w *state.Worktree) {
	if only, err := onlyInWorktree(w, fork.Of(w.Root)); err == nil && len(only) == 0 {
		dropWorktree(w)
	}
}

// followCredentials lets `allow` find those that were set aside. root stands for the project's there.
func followCredentials(store *state.Store, root, head string) error {
	_, err := store.Update(func(change *state.Change) error {
		moved := state.Unchanged
		for _, c := range change.Credentials.Waiting() {
			if kept := filepath.Join(root, c.Path); c.Kept == "" && disk.Exists(kept) {
				c.Kept, c.Base = kept, head
				change.Credentials, moved = change.Credentials.With(c), nil
			}
		}
		return moved
	})
	return err
}
