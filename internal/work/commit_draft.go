package work

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/git"
)

// draft is a commit that is being put together in an index of its own, so that the user's stays as it is.
type draft struct {
	git.Command
	repo *Repo
}

// newDraft starts from a commit, or from nothing.
func (r *Repo) newDraft(commit string) (draft, error) {
	d := draft{git.Command{Dir: r.top, Index: filepath.Join(r.gitDir, "ralph-loop-commit.index")}, r}
	d.discard()
	// Made from the user's, it knows which files are unchanged, so a hook's git need not read them all.
	r.awaitIndex()
	return d, r.user.Do("read-tree", "--reset", "--index-output="+d.Index, r.orNothing(commit))
}

// awaitIndex waits for an editor's `git status`, which holds the lock on the user's index for a moment.
func (r *Repo) awaitIndex() {
	git.AwaitUnlock(filepath.Join(r.gitDir, "index.lock"), time.Now().Add(time.Second))
}

// discard removes the index, and the lock that a killed git left on it.
func (d draft) discard() { _, _ = os.Remove(d.Index), os.Remove(d.Index+".lock") }

// add takes those of some paths that git lists as uncommitted. It returns all that it lists, or ignores.
func (d draft) add(paths []string) (listed pathSet, err error) {
	status, err := git.In(d.Dir).Status("--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	listed, wanted := pathSet{}, newPathSet(paths)
	var changed []string
	for _, file := range status.Files {
		listed[strings.TrimSuffix(file.Path, "/")] = true
		onlyInIndex := strings.HasPrefix(file.InHead, "000000") && file.OnDisk == "000000"
		if wanted[file.Path] && file.Kind != git.Ignored && !onlyInIndex && !inStateFolder(file.Path) {
			changed = append(changed, file.Path)
		}
	}
	// An ignored file is among them only if it was added by force.
	return listed, d.OnPaths(changed, "add", "-A", "--force")
}

// put sets one file, which goes through git's filters as that on disk would.
func (d draft) put(path string, file File) error {
	kind, filters := "100644", "--path="+path
	switch {
	case file == File{}:
		return d.Do("update-index", "--force-remove", "--", path)
	case file.Mode&fs.ModeSymlink != 0:
		kind, filters = "120000", "--no-filters"
	case file.Mode&0o100 != 0:
		kind = "100755"
	}
	id, err := d.WithInput(file.Content).Run("hash-object", "-w", "--stdin", filters)
	if err != nil {
		return err
	}
	return d.Do("update-index", "--add", "--replace", "--cacheinfo", kind, id, path)
}

// runHooks has `git commit` run on top of head. It reports whether that failed at the message.
func (d draft) runHooks(c Commit, head string) (messageRefused bool) {
	// Git writes this file once the pre-commit hook has passed.
	messageFile := filepath.Join(d.repo.gitDir, "COMMIT_EDITMSG")
	before, _ := os.Stat(messageFile)
	c.Hooks(d.CommitProcess(c.Message))
	now, err := os.Stat(messageFile)
	messageRefused = err == nil && (before == nil || !now.ModTime().Equal(before.ModTime())) && d.repo.Head() == head
	if messageRefused && c.Fallback != "" {
		c.Hooks(d.CommitProcess(c.Secrets.Hide(c.Fallback)))
	}
	return messageRefused
}

// dropAdditions amends the commit that was just made on parent. A hook may have added files that were there
// before, which may be the user's. It returns the files that the commit has.
func (d draft) dropAdditions(parent string, meant []string, before pathSet) ([]string, error) {
	parent, isMeant := d.repo.orNothing(parent), newPathSet(meant)
	files, err := d.Changed(parent, "HEAD")
	isAdded := func(name string) bool { return !isMeant[name] && before.covers(name) }
	added := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !isAdded(name) })
	if err != nil || len(added) == 0 {
		return files, err
	}
	if err := d.ResetPaths(parent, added); err != nil {
		return nil, err
	}
	err = d.WithIdentity().Do("commit", "-q", "--amend", "--no-edit", "--allow-empty")
	return slices.DeleteFunc(files, isAdded), err
}
