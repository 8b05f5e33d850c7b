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

// committedSince returns the root-relative differences that lead from HEAD back to an earlier commit, or to none.
func (r *reverting) committedSince(earlier string) ([]difference, error) {
	if r.now.Head == "" || r.now.Head == earlier {
		return nil, nil
	}
	back, errStep := r.StepBetween(r.now.Head, earlier)
	all, err := r.differences(back.From, back.To)
	stays := func(d difference) bool { return r.keeps(d.path) || inStateFolder(d.path) }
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
func (r *reverting) changeGit() error {
	if len(r.committed) == 0 {
		return r.writeUserIndex()
	}
	c := Commit{Message: r.Message, Unsigned: r.Message == ""}
	if c.Unsigned {
		what := "what was committed after " + r.Since.Head
		if r.Since.Head == "" {
			what = "every commit so far"
		}
		c.Message = "Revert to a ralph-loop checkpoint\n\nThis undoes " + what + "."
	}
	x := r.newIndex(r.dir, "revert")
	errRead := x.in(r.user).Do("read-tree", r.now.Head)
	tree, errTree := r.treeWith(x.file, r.committed)
	commit, err := r.commitTree(c, tree, r.now.Head)
	if err = cmp.Or(errRead, errTree, err); err == nil {
		err = r.writeUserIndex()
	}
	if err == nil {
		err = r.advance(c, r.now.Head, commit)
	}
	if err == nil {
		r.Restored.Revert = commit
	}
	return err
}

func (r *reverting) writeUserIndex() error {
	if len(r.staged) == 0 {
		return nil
	}
	// From a file, because a pipe would end in mid-line if we were killed.
	name, lines := filepath.Join(r.dir, "entries"), indexInfo(r.prefix, r.staged)
	err := os.WriteFile(name, []byte(strings.Join(lines, "\x00")+"\x00"), 0o600)
	if err = cmp.Or(err, r.publish(r.staged)); err != nil {
		return err
	}
	input, err := os.Open(name)
	if err != nil {
		return err
	}
	r.awaitIndex()
	return errors.Join(git.Command{Dir: r.top, Input: input}.Do("update-index", "-z", "--index-info"), input.Close())
}
