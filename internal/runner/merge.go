package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
)

// merge puts an attempt into the main tree: its edits to the owned files and, unless it is unfinished, its work.
// After a conflict the tree is as it was.
func (f *fanIn) merge(t *pendingMerge, a *attempt) (err error) {
	if t.Before, err = f.head(); err != nil {
		return err
	}
	after, files := t.Before, map[string]edit{}
	t.Into = new(f.project.Branch())
	if t.After = after; t.Verdict == merged {
		if after, err = f.combine(t.Before, a.Base, a.Tip, a.Subject); err != nil {
			return err
		}
	}
	for name, change := range map[string]*edit{f.shared.plan: a.Plan, f.shared.notes: a.Notes} {
		if name == "" || change == nil {
			continue
		}
		if files[name], err = f.mergeFile(name, change); err != nil {
			return err
		}
	}
	if t.Saved, t.Unusual, err = f.saveUnusual(t.Before, after); err != nil {
		return err
	}
	t.After, t.Files, f.journal.Merge = after, files, t
	if err := f.journal.save(); err != nil {
		return err
	}
	if t.After != t.Before {
		if err := f.moveCheckOutputAside(t); err != nil {
			return err
		}
		if _, err := f.git("merge", "-q", "--ff-only", "--no-verify-signatures", "--no-autostash", "--no-overwrite-ignore", t.After); err != nil {
			f.journal.Merge = nil
			return fmt.Errorf("the main tree is in the way of a merge (%w); commit or remove those changes first", err)
		}
	}
	for name, change := range files {
		if err := disk.Replace(filepath.Join(f.top, name), change.After); err != nil {
			return err
		}
	}
	return nil
}

// reject takes a trial back out of the main tree, before its pass is counted.
func (f *fanIn) reject(t *pendingMerge) error {
	if err := f.saveEdits(t); err != nil {
		return err
	}
	if err := f.takeBack(t); err != nil {
		return err
	}
	t.Verdict, t.After, t.Files, f.journal.Merge = rejected, t.Before, nil, t
	return f.journal.save()
}

// saveEdits checkpoints the tree if a trial's files were edited after the merge, since undo overwrites them.
func (f *fanIn) saveEdits(t *pendingMerge) error {
	if t.After == t.Before {
		return nil
	}
	edited, err := f.differs(t.Before, t.After)
	codes, statusErr := f.status(f.top)
	edited = slices.DeleteFunc(edited, func(name string) bool { return codes[name] == "" })
	if err := errors.Join(err, statusErr); err != nil || len(edited) == 0 {
		return err
	}
	undo, err := f.saveUndo("rejected-"+strconv.Itoa(t.Pass+1), edited)
	if err == nil {
		f.run.Display.Note("Edited during the checks, and taken back with the merge: " + loop.List(edited) + ". " + wayBack(undo))
	}
	return err
}

// saveUndo keeps some files of the main tree, and under alias the whole tree.
func (f *fanIn) saveUndo(alias string, names []string) (string, error) {
	return f.project.SaveUndo(f.loopNow(), alias, f.fromRoot(names))
}

// saveUnusual keeps the files that a merge would write, and that git could not write again as they are.
func (f *fanIn) saveUnusual(before, after string) (undo string, unusual []string, err error) {
	incoming, err := f.differs(before, after)
	if err != nil || len(incoming) == 0 {
		return "", nil, err
	}
	return f.project.SaveUnusual(f.loopNow(), f.fromRoot(incoming))
}

// loopNow is the ledger's loop, or at least its id if its state is gone.
func (f *fanIn) loopNow() loop.State {
	if s, _ := f.run.Store.Peek(); s.ID == f.journal.Loop {
		return s
	}
	return loop.State{ID: f.journal.Loop}
}

// fromRoot turns paths from the top of the work tree into the project's own, and drops those outside it.
func (r *repo) fromRoot(names []string) (inside []string) {
	for _, name := range names {
		if name, ok := strings.CutPrefix(name, r.prefix); ok {
			inside = append(inside, name)
		}
	}
	return inside
}

func wayBack(undo string) string { return loop.UndoCommand(undo) + " brings that back." }

const takeBackMessage = "ralph-loop: take back a merge"

var errBuiltOn = errors.New("a commit was made on top of a merge that is not accepted yet, so the merge stays")

// takeBack restores only the files that a trial changed, and then the branch. It can be repeated.
func (f *fanIn) takeBack(t *pendingMerge) error {
	for name, change := range t.Files {
		path := filepath.Join(f.top, name)
		if present, _ := os.ReadFile(path); bytes.Equal(present, change.After) {
			if err := disk.Replace(path, change.Before); err != nil {
				return err
			}
		}
	}
	if t.After == t.Before {
		return nil
	}
	if t.Into != nil && *t.Into != f.project.Branch() {
		// The tree has left the branch, so only the branch is left to put back. If it has moved on, the merge stays.
		if _, err := f.git("update-ref", "-m", takeBackMessage, "refs/heads/"+*t.Into, t.Before, t.After); err != nil {
			return errBuiltOn
		}
		return nil
	}
	head, err := f.head()
	if err == nil && head != t.After && head != t.Before {
		return errBuiltOn
	}
	paths, diffErr := f.differs(t.Before, t.After)
	if err := errors.Join(err, diffErr); err != nil {
		return err
	}
	// With the merge's files in the index, the restore also removes those that the merge added.
	if err := f.onPaths(f.top, paths, "reset", "-q", t.After); err != nil {
		return err
	}
	if err := f.onPaths(f.top, paths, "restore", "-q", "--staged", "--worktree", "--source", t.Before); err != nil {
		return err
	}
	if _, err = f.git("update-ref", "-m", takeBackMessage, "HEAD", t.Before, head); err != nil || t.Saved == "" {
		return err
	}
	return f.project.PutBack(f.loopNow(), t.Saved)
}

// finishMerge follows a trial whose pass is counted. It can be repeated.
func (f *fanIn) finishMerge() error {
	t := f.journal.Merge
	a := f.journal.onBranch(t.Branch)
	if err := f.commitShared(fmt.Sprintf("chore: record pass %d (%s)", t.Pass+1, a.Subject)); err != nil {
		return err
	}
	if t.Verdict == merged && len(t.Unusual) > 0 {
		f.run.Display.Note("The merge replaced " + loop.List(t.Unusual) + ", whose exact bytes or mode no commit has. " + wayBack(t.Saved))
	}
	if a.Stage, f.journal.Merge = t.Verdict, nil; a.Stage == merged && f.journal.Shard {
		f.journal.Bundled = append(f.journal.Bundled, *a)
	}
	if err := f.journal.save(); err != nil {
		return err
	}
	return f.cleanUp(a)
}

// cleanUpAll leaves the main tree with only judged work in it, and no worktree. It runs at the end of
// every run, and after a kill at the start of the next.
func (f *fanIn) cleanUpAll() error {
	if t := f.journal.Merge; t != nil {
		s, err := f.run.Store.Peek()
		switch {
		case err != nil:
			return err
		case s.Status != loop.None && s.ID != f.journal.Loop:
			// Another loop has worked on the tree since, and has made it its own.
			f.journal.Merge = nil
		case s.Pass > t.Pass:
			err = f.finishMerge()
		default:
			err = f.takeBackUnjudged(t)
		}
		if err != nil {
			return err
		}
	}
	for _, a := range slices.Clone(f.journal.Attempts) {
		if err := f.cleanUp(a); err != nil {
			return err
		}
	}
	return f.journal.save()
}

// takeBackUnjudged undoes a trial that was never judged. Its attempt stays finished, and is tried again.
func (f *fanIn) takeBackUnjudged(t *pendingMerge) error {
	root, a := f.run.Store.Root, f.journal.onBranch(t.Branch)
	if t.Verdict == merged && a.Key != "" {
		// The mark is written just before the pass is counted. A plan that cannot be read is reported later.
		_ = queue.Write(root, *f.journal.Source, []loop.Mark{{Key: a.Key, Done: new(false)}})
	}
	var saved string
	if t.After != t.Before {
		// The user may have edited the merge's files since.
		names, err := f.differs(t.Before, t.After)
		if err == nil {
			saved, err = f.saveUndo("unjudged", names)
		}
		if err != nil {
			return err
		}
	}
	switch err := f.takeBack(t); {
	case errors.Is(err, errBuiltOn):
		f.run.Display.Note("Warning: " + err.Error() + ": " + a.Subject)
	case err != nil:
		return err
	case t.After != t.Before:
		f.run.Display.Note("Took back the unchecked merge of " + a.Subject + ". " + wayBack(saved))
	}
	f.journal.Merge = nil
	return f.journal.save()
}
