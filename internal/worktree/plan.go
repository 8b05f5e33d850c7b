package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// A plan that is uncommitted in the checkout is only lent to a worktree. In the branch's commits, it would be in the
// way of `git merge` and `git switch`. So its latest version is saved beside the worktree, and handed back.

// LendPlan notes which of a new worktree's plan and notes are not the branch's own.
func LendPlan(w *state.Worktree, terms loop.Terms) error {
	if terms.Queue == nil || !filepath.IsLocal(terms.Queue.File) {
		return nil
	}
	there, err := work.Open(w.Root)
	if err != nil {
		return err
	}
	w.Lent = map[string]string{}
	for _, name := range assignment.Sources(loop.Terms{Queue: terms.Queue}) {
		if name == "" {
			continue
		}
		changed, err := there.IsUncommitted(name)
		if err != nil {
			return err
		}
		// Notes that are yet to be written go with their plan, unless git would ignore them anyway.
		toCome := !disk.Exists(filepath.Join(w.Root, name))
		if changed || toCome && (len(w.Lent) > 0 || there.Ignores(name)) {
			w.Lent[name] = hashOfFile(filepath.Join(w.Project, name))
		}
	}
	return cmp.Or(w.Save(), savePlan(w))
}

// hashOfFile is empty if there is no such file.
func hashOfFile(path string) string {
	content, err := disk.Read(path)
	if err != nil {
		return ""
	}
	return state.Hash(content)
}

func savedPlans(w *state.Worktree) string { return filepath.Join(w.Home, "plan") }

// SavePlan follows a pass, so that its marks outlive a worktree that is deleted.
func SavePlan(store *state.Store) error {
	if w := store.Worktree(); w != nil {
		return savePlan(w)
	}
	return nil
}

func savePlan(w *state.Worktree) error {
	return CopyFiles(w.Root, savedPlans(w), slices.Collect(maps.Keys(w.Lent)), true)
}

// HandBackPlan brings the checkout's copies up to date, but for those that the user has edited since.
func HandBackPlan(w *state.Worktree) (lines []string) {
	var updated []string
	err := savePlan(w)
	checkout, noRepo := work.Open(w.Project)
	for _, name := range slices.Sorted(maps.Keys(w.Lent)) {
		saved, theirs := filepath.Join(savedPlans(w), name), filepath.Join(w.Project, name)
		content, missing := disk.Read(saved)
		switch ours, now := state.Hash(content), hashOfFile(theirs); {
		case missing != nil || ours == w.Lent[name]:
		case now != w.Lent[name] && now != ours:
			lines = append(lines, "You have changed "+name+", so it is left as it is. The loop's version is "+saved)
		default:
			if problem := disk.Replace(theirs, content); problem != nil {
				err = errors.Join(err, problem)
			} else {
				w.Lent[name], updated = ours, append(updated, name)
			}
		}
		if noRepo == nil && !checkout.HasFile("HEAD", name) && checkout.HasFile("refs/heads/"+w.Branch, name) {
			lines = append(lines, "The branch has "+name+" too, so move yours away before `git merge` or `git switch`.")
		}
	}
	if len(updated) > 0 {
		err = errors.Join(err, w.Save())
		lines = append(lines,
			"Brought up to date in your checkout, and left out of the commits: "+loop.List(updated)+".")
	}
	if err != nil {
		lines = append(lines, "Your plan may not be up to date ("+loop.AsReason(err)+"); see "+savedPlans(w))
	}
	return lines
}

// CopyFiles copies those of some files that exist. Without overwrite, one that is there already stays.
func CopyFiles(from, to string, names []string, overwrite bool) error {
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(from, name))
		target := filepath.Join(to, name)
		if err != nil || !filepath.IsLocal(name) || !overwrite && disk.Exists(target) {
			continue
		}
		if _, notLink := os.Readlink(target); notLink == nil {
			// It could lead back into the checkout.
			err = os.Remove(target)
		}
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(target), 0o755), disk.Replace(target, content)); err != nil {
			return fmt.Errorf("cannot copy %s to %s: %w", name, to, err)
		}
	}
	return nil
}

// EditedInCheckout warns a resume of the plan or task that the user has changed where the loop does not read it.
func EditedInCheckout(store *state.Store, s loop.State) (notes []string) {
	w := store.Worktree()
	if w == nil {
		return nil
	}
	for _, name := range assignment.Sources(s.Terms) {
		theirs := filepath.Join(w.Project, name)
		info, err := os.Stat(theirs)
		if err != nil || !info.Mode().IsRegular() || !info.ModTime().After(s.Clock.Started) {
			continue
		}
		if !isCopied(w, name) && hashOfFile(theirs) != w.Lent[name] {
			notes = append(notes, name+" has changed in your checkout, but the loop reads the one in its worktree; "+
				"edit that, or use "+s.Words().Command(`tell "text"`))
		}
	}
	return notes
}

func isCopied(w *state.Worktree, name string) bool {
	theirs := hashOfFile(filepath.Join(w.Project, name))
	return theirs != "" && theirs == hashOfFile(filepath.Join(w.Root, name))
}
