package work

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

// draft is a commit that is being put together in an index of its own, so that the user's stays as it is.
type draft struct {
	git.Command
	repo *Repo
}

// newDraft starts from a commit, or from nothing.
func (r *Repo) newDraft(commit string) (draft, error) {
	d := draft{r.user, r}
	d.Index = filepath.Join(r.gitDir, "ralph-loop-commit.index")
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

// add takes those of some paths that a status has as uncommitted. It returns all that it lists, or ignores.
func (d draft) add(status git.Status, paths []string) (listed pathSet, err error) {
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

// put gives other contents to files that the draft has. Git's filters apply, as they do to a file on disk.
func (d draft) put(contents map[string][]byte) error {
	for name, content := range contents {
		path := d.repo.ToTop(name)[0]
		listed, listErr := d.Run("ls-files", "--stage", "--", ":(literal)"+path)
		mode, _, _ := strings.Cut(listed, " ")
		id, err := d.WithInput(string(content)).Run("hash-object", "-w", "--stdin", "--path="+path)
		if err = cmp.Or(listErr, err); err == nil {
			err = d.Do("update-index", "--cacheinfo", mode, id, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// heldToCheckpoint stores the draft, in which the Checked files among names are as their checkpoint has them.
func (d draft) heldToCheckpoint(s loop.State, c Commit, names []string) (string, error) {
	tree, err := d.WriteTree()
	held := newPathSet(slices.DeleteFunc(intersect(c.Checked, names), newPathSet(c.Files).covers))
	if err != nil || len(held) == 0 {
		return tree, err
	}
	view, then, errRead := d.repo.widest(s.ID, c.At)
	drafted, errRoot := view.rootOf(tree)
	changes, err := view.differences(drafted, then.Tree)
	entries := map[string]entry{}
	for _, change := range changes {
		name := d.repo.fromRoot(view, change.path)
		if !held[name] || change.to.submodule() {
			continue
		}
		if entries[change.path] = change.to; change.to.absent() || c.Allowed.Allows(name) {
			continue
		}
		if content, _ := view.blob(change.to.id()); c.Secrets.Hide(string(content)) != string(content) {
			return "", errors.New(name + " held a secret when it was checked, and has changed since")
		}
	}
	if err = cmp.Or(errRead, errRoot, err); err != nil || len(entries) == 0 {
		return tree, err
	}
	return view.treeWith(d.Index, entries)
}

// treeWith sets some entries in an index, and stores it in the repository with those of their blobs that were ours.
func (r *Repo) treeWith(indexFile string, entries map[string]entry) (string, error) {
	x := index{file: indexFile, prefix: r.prefix}
	if err := cmp.Or(r.publish(entries), x.set(r.user, entries)); err != nil {
		return "", err
	}
	return x.in(r.user).WriteTree()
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
