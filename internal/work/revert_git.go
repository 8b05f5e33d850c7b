package work

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/git"
)

const revertSubject = "Revert to a ralph-loop checkpoint"

// committedSince returns the root-relative differences that lead from HEAD back to an earlier commit, or to none.
func (r *reverting) committedSince(earlier string) ([]difference, error) {
	if r.now.Head == "" || r.now.Head == earlier {
		return nil, nil
	}
	back, errStep := r.StepBetween(r.now.Head, earlier)
	all, err := r.differences(back.From, back.To)
	stays := func(d difference) bool { return r.kept.covers(d.path) || inStateFolder(d.path) }
	return slices.DeleteFunc(all, stays), cmp.Or(errStep, err)
}

// planGit works out the revert commit, and an index in which the user's staged changes are still all that is staged.
func (r *reverting) planGit(committed []difference) (failure error) {
	for _, d := range committed {
		want, err := r.mergeAll(r.dir, d.from, r.merged[d.path])
		if r.returns(d.path) {
			want = d.to
		}
		if r.accepts(d.path, err, &failure) && want != d.from {
			r.committed[d.path], r.staged[d.path] = want, want
		}
	}
	for _, d := range r.now.status.staged {
		inHead, isReverted := r.committed[d.path]
		want, err := r.mergeAll(r.dir, d.to, r.merged[d.path])
		switch {
		case r.returns(d.path):
			want = cmp.Or(inHead, d.from)
		case isReverted && d.to != cmp.Or(r.present[d.path].entry, d.to.none()):
			want, err = r.merge(r.dir, d.to, difference{d.path, d.from, inHead})
		case !isReverted && err != nil:
			continue
		}
		if r.accepts(d.path, err, &failure) {
			r.staged[d.path] = want
		}
	}
	err := r.stageAsThen()
	for _, d := range r.now.status.staged {
		if r.staged[d.path] == d.to {
			delete(r.staged, d.path)
		}
	}
	return cmp.Or(failure, err)
}

// stageAsThen adds the checkpoint's staged entries. No ref holds their content, so git may have collected it since.
func (r *reverting) stageAsThen() error {
	entries := map[string]entry{}
	for _, line := range r.Since.staged {
		if e, name, _ := strings.Cut(line, "\t"); r.returns(name) {
			entries[name] = entry(e)
		}
	}
	gone, err := r.gone(entries)
	maps.DeleteFunc(entries, func(name string, _ entry) bool { return gone[name] })
	maps.Copy(r.staged, entries)
	return err
}

// changeGit moves HEAD last, so that a Revert which is cut short finds the same commits to undo again.
func (r *reverting) changeGit() (err error) {
	var ids []string
	for _, e := range slices.Concat(slices.Collect(maps.Values(r.staged)), slices.Collect(maps.Values(r.committed))) {
		if r.store.has(e.id()) {
			ids = append(ids, e.id())
		}
	}
	var commit string
	if err = copyObjects(r.storeAlone(), r.user, ids); err == nil && len(r.committed) > 0 {
		commit, err = r.commitRevert()
	}
	if err != nil {
		return err
	}
	if err = r.writeUserIndex(); err != nil || commit == "" {
		return err
	}
	if err = r.user.Do("update-ref", "-m", "commit: "+revertSubject, "HEAD", commit, r.now.Head); err == nil {
		r.Restored.Revert = commit
	}
	return err
}

func (r *reverting) commitRevert() (string, error) {
	x := r.newIndex(r.dir, "revert")
	errIndex := cmp.Or(x.in(r.user).Do("read-tree", r.now.Head), x.set(r.user, r.committed))
	tree, err := x.in(r.user).WriteTree()
	if err = cmp.Or(errIndex, err); err != nil {
		return "", err
	}
	if r.Message != "" {
		return r.user.AsTheUser().CommitTree(tree, r.Message, r.now.Head)
	}
	body := "This undoes every commit so far."
	if r.Since.Head != "" {
		body = "This undoes what was committed after " + r.Since.Head + "."
	}
	return r.user.WithIdentity().CommitTree(tree, revertSubject+"\n\n"+body, r.now.Head)
}

func (r *reverting) writeUserIndex() error {
	if len(r.staged) == 0 {
		return nil
	}
	// From a file, because a pipe would end in mid-line if we were killed.
	name, lines := filepath.Join(r.dir, "entries"), indexInfo(r.prefix, r.staged)
	if err := os.WriteFile(name, []byte(strings.Join(lines, "\x00")+"\x00"), 0o600); err != nil {
		return err
	}
	input, err := os.Open(name)
	if err != nil {
		return err
	}
	r.awaitIndex()
	return errors.Join(git.Command{Dir: r.top, Input: input}.Do("update-index", "-z", "--index-info"), input.Close())
}
