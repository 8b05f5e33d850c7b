package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Checkpoints opens a loop's checkpoints for reading, also when its worktree is gone.
func Checkpoints(store *state.Store) (*work.Repo, error) {
	w := store.Worktree()
	if w == nil || disk.Exists(w.Root) {
		return work.Open(store.Root)
	}
	repo, err := work.Open(w.Project)
	if err != nil {
		return nil, err
	}
	return repo.OfRemoved(w.Name()), nil
}

// SetUp is --setup, for a worktree's folder. It is nil if there is none.
type SetUp func(dir string) error

// NewWorktree makes a worktree for the loop that a request would start, on its branch. It returns the caller
// and the request as they are in there, and a function that takes it all back if the start then fails.
func NewWorktree(
	ctx context.Context, c Caller, request config.Request, setUp SetUp,
) (Caller, config.Request, func(), error) {
	project := c.StoreToStart()
	d := draft{Caller: c, store: project}
	resolved, err := d.resolve(request)
	if err != nil {
		return c, request, nil, err
	}
	resolved.Terms.Branch = cmp.Or(resolved.Terms.Branch, loop.AutoBranch)
	branch, err := branchFor(project.Root, resolved.Terms)
	if err != nil {
		return c, request, nil, err
	}
	if err := heldByLoop(project.Root, branch); err != nil {
		return c, request, nil, err
	}
	repo, _ := git.Open(project.Root)
	store, err := project.NewWorktree(branch, repo.Prefix)
	if err != nil {
		return c, request, nil, err
	}
	w, isNew := store.Worktree(), !repo.HasBranch(branch)
	discard := func() { discardWorktree(w) }
	if isNew {
		err = newBranch(repo, w)
	}
	if err == nil {
		err = addWorktree(w)
	}
	if err == nil {
		request.Terms.Branch = branch
		// A plan is often not committed yet. An older branch keeps its own, which has the marks.
		err = copyFiles(w.Project, w.Root, append(filesOf(resolved.Terms), request.Plan, request.Criteria), isNew)
	}
	if err == nil {
		err = lendPlan(w, resolved.Terms)
	}
	if err == nil {
		err = fillWorktree(ctx, w, setUp)
	}
	if err != nil {
		discard()
		return c, request, nil, err
	}
	here, _ := filepath.Rel(project.Root, c.Dir)
	c.picked, c.Project, c.Dir = store, w.Root, w.Root
	if filepath.IsLocal(here) {
		c.Dir = filepath.Join(w.Root, here)
	}
	request.Notes = append(request.Notes, lackedChanges(w)...)
	return c, request, discard, nil
}

// lackedChanges names what the checkout has, and a new worktree has not.
func lackedChanges(w *state.Worktree) (notes []string) {
	f := fork.Of(w.Root)
	if note := f.Lacking(); note != "" {
		notes = append(notes, note)
	}
	checkout, err := work.Open(w.Project)
	if err != nil {
		return notes
	}
	dirty, _ := checkout.Dirty()
	brought := f.Brought()
	// Settings are read from the checkout.
	isThere := func(name string) bool { return name == config.SettingsName || brought(name) || isCopied(w, name) }
	if left := slices.DeleteFunc(dirty, isThere); len(left) > 0 {
		notes = append(notes, "the worktree starts from a commit, so it lacks your changes to "+loop.List(left))
	}
	return notes
}

func newBranch(repo git.Repo, w *state.Worktree) error {
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return text.Error("a worktree starts from a commit, and this repository has none",
			"Make a first commit, or give --branch auto without --worktree")
	}
	if err := repo.MakeBranch(w.Branch, head); err != nil {
		return text.Hint(fmt.Errorf("the branch %s cannot be made: %w", w.Branch, err), "Give another --branch")
	}
	w.MadeAt = head
	return w.Save()
}

// discardWorktree takes back all that was made for a loop that did not start.
func discardWorktree(w *state.Worktree) {
	dropWorktree(w)
	git.In(w.Project).DropBranch(w.Branch, w.MadeAt)
	_ = os.RemoveAll(w.Home)
}

// heldByLoop is the error for a branch that another loop's worktree is kept for, or nil.
func heldByLoop(project, branch string) error {
	for _, store := range state.At(project).Worktrees() {
		w := store.Worktree()
		s, err := store.Peek()
		if err != nil || w == nil || w.Branch != branch || s.Status == loop.None || !disk.Exists(w.Root) {
			continue
		}
		hint := "Give another --branch, or remove that with " + removeCommand(w)
		if s.Status.Active() {
			hint = "Give another --branch, or end that loop with " + s.Command("cancel")
		} else if s.Status != loop.Complete {
			hint = "Carry that on with `" + ResumeCommand(s) + "`. " + hint
		}
		return text.Error("the branch "+branch+" is in the worktree of the "+string(s.Status)+" loop "+s.ID, hint)
	}
	return nil
}

// branchIsFree is the error for a loop's branch that is checked out elsewhere, or nil.
func branchIsFree(w *state.Worktree) error {
	if tree := git.In(w.Project).CheckedOutIn(w.Branch); tree != "" {
		return text.Error("the branch "+w.Branch+" is checked out in "+tree,
			"Switch to another branch there, since a branch can be in one place only")
	}
	return nil
}

func removeCommand(w *state.Worktree) string {
	return "`git worktree remove --force " + text.ShellWord(w.Top()) + "`"
}

func addWorktree(w *state.Worktree) error {
	f, err := fork.At(w.Project, w.Top())
	if err != nil {
		return err
	}
	if err := f.Add(w.Branch); err != nil {
		err = fmt.Errorf("cannot make a worktree for the branch %s: %w", w.Branch, err)
		return cmp.Or(branchIsFree(w), text.Hint(err, "Work in your checkout, with --branch in place of --worktree"))
	}
	return os.MkdirAll(w.Root, 0o755)
}

// fillWorktree gives a worktree what the checkout has, and sets it up, unless that has been done.
func fillWorktree(ctx context.Context, w *state.Worktree, setUp SetUp) error {
	f, err := fork.At(w.Project, w.Top())
	if err != nil {
		return err
	}
	if !f.Unready {
		return f.Save()
	}
	if err = f.Fill(ctx, setUp != nil, ""); err == nil && setUp != nil {
		err = setUp(w.Root)
	}
	if err != nil {
		return err
	}
	return f.Seal()
}

// dropWorktree removes a loop's worktree, whatever it holds.
func dropWorktree(w *state.Worktree) {
	if f, err := fork.At(w.Project, w.Top()); err == nil {
		_ = f.Remove()
	}
}

// AdmitToForks refuses a loop whose checks would test the user's checkout from a worktree.
func AdmitToForks(store *state.Store, s loop.State) error {
	folder, err := store.RunnerFolder()
	if err != nil {
		return err
	}
	f := fork.Of(store.Root)
	if f == nil {
		if f, err = fork.At(store.Root, filepath.Join(folder, state.WorkersFolder, s.ID)); err != nil {
			return err
		}
	}
	if err := suite.WayBack(store.Root, f, s.CheckCommands()); err != nil {
		return text.Hint(err, "Use a relative path there, or leave out --worktree and --parallel")
	}
	return nil
}
