package runner

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// newAttempt names an attempt and its branch. item is nil for the task as a whole.
func (f *fanIn) newAttempt(item *loop.Item) *attempt {
	a := &attempt{Subject: "work on the task"}
	if item != nil {
		a.Key, a.ID, a.Subject = item.Key, item.ID, item.ID
		if item.Title != item.ID && item.Title != "" {
			a.Subject += " - " + item.Title
		}
		a.Subject = text.OneLine(f.run.Store.Secrets(f.accepted.State).Hide(a.Subject), 100)
	}
	f.register(a)
	return a
}

// register gives an attempt a branch name that no other has, and a place in the work log.
func (f *fanIn) register(a *attempt) {
	words := strings.FieldsFunc(text.OneLine(a.ID, 40), func(c rune) bool {
		return (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
	})
	f.workLog.Started++
	words = append(words, "try"+strconv.Itoa(f.workLog.Started))
	a.Branch = "ralph-loop/" + f.workLog.Loop + "/" + strings.Join(words, "-")
	f.workLog.Attempts = append(f.workLog.Attempts, a)
}

// addWorktree makes an attempt's branch and worktree, on the last accepted commit. It carries over what
// the attempt before left unfinished, if that still applies.
func (f *fanIn) addWorktree(a, before *attempt) (carried bool, err error) {
	a.Base = f.accepted.head
	start := a.Base
	if before != nil && before.Stage == unfinished {
		if combined, err := f.project.Merge(a.Base, before.Base, before.Tip, before.Subject); err == nil {
			start, carried = combined, true
		}
	}
	// Outside the project, where its checks cannot come across work in progress.
	dir := filepath.Join(f.workLog.folder, state.WorkersFolder, f.workLog.Loop+"-"+path.Base(a.Branch))
	if a.fork, err = fork.At(f.run.Store.Root, dir); err != nil {
		return false, err
	}
	a.Dir, a.Stage = dir, working
	if err := f.workLog.save(); err != nil {
		return false, err
	}
	if err := a.fork.Add("-b", a.Branch, start); err != nil || !carried {
		return false, err
	}
	return true, f.discard(before)
}

// removeWorktree removes an attempt's worktree, once all its work is on its branch.
func (f *fanIn) removeWorktree(a *attempt) error {
	if a.Dir == "" {
		return nil
	}
	if len(a.Unmergeable) > 0 {
		f.note("Work on " + a.Subject + " cannot be merged from " + loop.List(a.Unmergeable) +
			", so its worktree is kept: " + a.Dir)
	} else if err := a.fork.Remove(); err != nil {
		return err
	}
	err := errors.Join(os.RemoveAll(a.setupList()), os.RemoveAll(a.resultFile()))
	a.Dir = ""
	return err
}

// discard deletes an attempt's worktree and branch, unless they hold work that cannot be merged, and forgets it.
func (f *fanIn) discard(a *attempt) error {
	f.workLog.Attempts = without(f.workLog.Attempts, a)
	if err := f.removeWorktree(a); err != nil || len(a.Unmergeable) > 0 {
		return err
	}
	return f.project.SetBranch(a.Branch, "")
}

// cleanUp removes an attempt's worktree. Its branch stays if it has work that is not merged or superseded.
func (f *fanIn) cleanUp(a *attempt) (err error) {
	switch a.Stage {
	case merged:
		for _, other := range slices.Clone(f.workLog.Attempts) {
			if other != a && other.Key == a.Key && other.Stage != finished {
				err = errors.Join(err, f.discard(other))
			}
		}
		return errors.Join(err, f.discard(a))
	case working:
		if readJSON(a.resultFile(), a) != nil {
			work.ClearTreeLocks(a.Dir)
			if err = f.commitWork(a); err != nil {
				return fmt.Errorf("cannot commit the work in %s: %w", a.Dir, err)
			}
			a.Stage = unfinished
		}
		if err := f.workLog.save(); err != nil {
			return err
		}
	}
	if a.Stage != finished && (a.Tip == "" || a.Tip == a.Base) {
		return f.discard(a)
	}
	return f.removeWorktree(a)
}
