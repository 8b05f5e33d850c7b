package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
)

// Restored tells what a restore did.
type Restored struct {
	Changes []loop.Change
	// Undo names the checkpoint of the tree as it was, which is saved first. It is set even if a later step fails.
	Undo string
	// Revert is the commit that undoes what was committed since the checkpoint, if one was needed.
	Revert string
}

// Restore brings back a checkpoint's files, and what was staged then, except the root-relative paths in keep.
// It touches no file that was excluded then or is now. Commits since then are undone by a new commit.
// Each file is replaced in one step, and running it again finishes a restore that was interrupted.
func (r *Repo) Restore(loopID string, to loop.Checkpoint, keep []string) (Restored, error) {
	now, err := r.status()
	if err != nil {
		return Restored{}, err
	}
	if err := r.sameBranch(now.branch, to.Branch); err != nil {
		return Restored{}, err
	}
	saved, err := r.list(refRoot + loopID + "/")
	if err != nil {
		return Restored{}, err
	}
	target, err := r.recordOf(saved, to)
	if err != nil {
		return Restored{}, err
	}
	done := Restored{Undo: nextUndo(saved)}
	present, err := r.save(loopID, done.Undo, &now)
	if err != nil {
		return Restored{}, fmt.Errorf("save the present files first: %w", err)
	}

	kept, excludedThen := newPathSet(keep), newPathSet(target.excluded)
	files, err := r.differences(present.Tree, to.Tree)
	if err != nil {
		return done, err
	}
	files = slices.DeleteFunc(files, func(d difference) bool {
		return kept.covers(d.path) || (d.to.absent() && excludedThen.covers(d.path)) || d.from.submodule() || d.to.submodule()
	})
	dir, err := r.scratch()
	if err != nil {
		return done, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	unpacked, err := r.unpack(dir, to.Tree, files)
	if err != nil {
		return done, err
	}
	if done.Revert, err = r.revert(dir, now, target, kept); err != nil {
		return done, err
	}
	done.Changes, err = r.replaceFiles(unpacked, files)
	return done, err
}

func (r *Repo) sameBranch(now, then string) error {
	for _, marker := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Lstat(filepath.Join(r.gitDir, marker[0])); err == nil {
			return fmt.Errorf("%w: a %s is under way; finish or abort it first", ErrBranchChanged, marker[1])
		}
	}
	if now != then {
		const detached = "a detached HEAD"
		return fmt.Errorf("%w: it was %s and is now %s; switch back first", ErrBranchChanged, cmp.Or(then, detached), cmp.Or(now, detached))
	}
	return nil
}

// recordOf finds what was noted with a checkpoint. Passes that changed nothing share one tree and HEAD,
// so the first of them gives what was staged, and the first and the last what was excluded.
// The caller may have moved the checkpoint's HEAD on, past an earlier revert.
func (r *Repo) recordOf(saved []listing, c loop.Checkpoint) (record, error) {
	saved = slices.DeleteFunc(slices.Clone(saved), func(l listing) bool { return l.tree != c.Tree })
	if slices.ContainsFunc(saved, func(l listing) bool { return l.head == c.Head }) {
		saved = slices.DeleteFunc(saved, func(l listing) bool { return l.head != c.Head })
	}
	if len(saved) == 0 {
		return record{}, fmt.Errorf("%w: its ref under %s is gone", ErrNotFound, refRoot)
	}
	first, firstErr := r.readRecord(saved[0].ref)
	last, lastErr := r.readRecord(saved[len(saved)-1].ref)
	first.Checkpoint, first.excluded = c, append(first.excluded, last.excluded...)
	return first, errors.Join(firstErr, lastErr)
}

func nextUndo(saved []listing) string {
	last := 0
	for _, l := range saved {
		if number, ok := strings.CutPrefix(l.name, "undo-"); ok {
			n, _ := strconv.Atoi(number)
			last = max(last, n)
		}
	}
	return "undo-" + strconv.Itoa(last+1)
}

// unpack writes the wanted files into a folder under dir, so that a full disk stops us before anything has changed.
func (r *Repo) unpack(dir, tree string, files []difference) (string, error) {
	var wanted []string
	for _, d := range files {
		if !d.to.absent() {
			wanted = append(wanted, r.prefix+d.path)
		}
	}
	if len(wanted) == 0 {
		return "", nil
	}
	private := call{dir: r.top, index: filepath.Join(dir, "unpack")}
	read := []string{"read-tree", tree}
	if r.prefix != "" {
		read = append(read, "--prefix="+r.prefix)
	}
	if _, err := private.run(read...); err != nil {
		return "", err
	}
	folder := filepath.Join(dir, "files")
	private.input = joinZ(wanted)
	_, err := private.run("checkout-index", "--prefix="+filepath.ToSlash(folder)+"/", "-z", "--stdin")
	return filepath.Join(folder, r.prefix), err
}

// replaceFiles deletes first, since a folder may have to make way for a file.
// Whatever else stands in an added file's place is in no checkpoint, and stays.
func (r *Repo) replaceFiles(unpacked string, files []difference) ([]loop.Change, error) {
	var changes []loop.Change
	var failures []error
	note := func(d difference, err error) {
		if err == nil {
			changes = append(changes, d.change())
		}
		failures = append(failures, err)
	}
	for _, d := range files {
		if d.to.absent() && r.parentsAreFolders(d.path) {
			note(d, r.deleteFile(d.path))
		}
	}
	for _, d := range files {
		if !d.to.absent() && r.parentsAreFolders(d.path) && (!d.from.absent() || isVacant(r.onDisk(d.path))) {
			note(d, moveFile(filepath.Join(unpacked, d.path), r.onDisk(d.path)))
		}
	}
	slices.SortFunc(changes, func(a, b loop.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, errors.Join(failures...)
}

// deleteFile also removes the folders that it leaves empty.
func (r *Repo) deleteFile(name string) error {
	if err := os.Remove(r.onDisk(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if os.Remove(r.onDisk(dir)) != nil {
			break
		}
	}
	return nil
}

// parentsAreFolders keeps us from writing through a symlink, or over a file that no checkpoint holds.
func (r *Repo) parentsAreFolders(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(r.onDisk(dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// isVacant reports that nothing is at a path, once it has removed empty folders there.
func isVacant(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return err != nil
	}
	entries, _ := os.ReadDir(name)
	for _, e := range entries {
		isVacant(filepath.Join(name, e.Name()))
	}
	return os.Remove(name) == nil
}

func moveFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	mode := info.Mode().Perm()
	if old, err := os.Lstat(to); err == nil && old.Mode().IsRegular() && info.Mode().IsRegular() {
		// Git records only whether a file is executable. A private file stays private.
		readers := old.Mode().Perm() & 0o444
		mode = old.Mode().Perm()&0o666 | mode&(readers>>2)
		if err := os.Chmod(from, mode); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if os.Rename(from, to) == nil {
		return nil
	}
	// The git folder may be on another file system.
	beside := filepath.Join(filepath.Dir(to), ".ralph-loop-restore")
	_ = os.Remove(beside)
	defer func() { _ = os.Remove(beside) }()
	if link, linkErr := os.Readlink(from); linkErr == nil {
		err = os.Symlink(link, beside)
	} else {
		err = copyFile(from, beside, mode)
	}
	if err != nil {
		return err
	}
	return os.Rename(beside, to)
}
