package work

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/git"
)

const revertSubject = "Revert to a ralph-loop checkpoint"

// revert writes staged to the index, and committed to a new commit. It returns that commit, if any.
func (r *restoring) revert(dir string, committed []difference, staged map[string]entry) (string, error) {
	head := r.now.Head
	var commit string
	var err error
	if len(committed) > 0 {
		if commit, err = r.commitRevert(dir, head, r.target.Head, committed); err != nil {
			return "", err
		}
	}
	if err := r.writeUserIndex(dir, staged); err != nil || commit == "" {
		return "", err
	}
	if _, err := r.git("update-ref", "-m", "commit: "+revertSubject, "HEAD", commit, head); err != nil {
		return "", err
	}
	return commit, nil
}

// committedSince returns the root-relative differences that lead from head back to an earlier commit, or to none.
func (r *Repo) committedSince(head, earlier string, kept pathSet) (under []difference, err error) {
	if head == "" || head == earlier {
		return nil, nil
	}
	if earlier == "" {
		if earlier, err = r.emptyTree(); err != nil {
			return nil, err
		}
	}
	all, err := r.differences(head, earlier)
	for _, d := range all {
		if name, inRoot := strings.CutPrefix(d.path, r.prefix); inRoot && !kept.covers(name) && !inStateFolder(name) {
			under = append(under, difference{name, d.from, d.to})
		}
	}
	return under, err
}

func (r *restoring) commitRevert(dir, head, earlier string, committed []difference) (string, error) {
	private := git.Command{Dir: r.top, Index: filepath.Join(dir, "revert")}
	if err := private.Do("read-tree", head); err != nil {
		return "", err
	}
	entries := map[string]entry{}
	for _, d := range committed {
		entries[d.path] = d.to
	}
	if err := (&index{file: private.Index, prefix: r.prefix}).set(r.user, entries); err != nil {
		return "", err
	}
	tree, err := private.WriteTree()
	if err != nil {
		return "", err
	}
	if r.message != "" {
		return git.In(r.top).AsTheUser().CommitTree(tree, r.message, head)
	}
	body := "This undoes every commit so far."
	if earlier != "" {
		body = fmt.Sprintf("This undoes what was committed after %s.", earlier)
	}
	return git.In(r.top).WithIdentity().CommitTree(tree, revertSubject+"\n\n"+body, head)
}

// indexChanges returns the entries that make the index what it was at the checkpoint.
func (r *Repo) indexChanges(now status, target Checkpoint, committed []difference, kept pathSet) map[string]entry {
	entries := map[string]entry{}
	for _, d := range now.staged {
		entries[d.path] = d.from
	}
	for _, d := range committed {
		entries[d.path] = d.to
	}
	maps.Copy(entries, r.stillStored(target.staged))
	for _, d := range now.staged {
		if entries[d.path] == d.to {
			delete(entries, d.path)
		}
	}
	maps.DeleteFunc(entries, func(name string, _ entry) bool { return kept.covers(name) })
	return entries
}

// stillStored reads a record's staged entries. No ref holds their content, so git may have collected it since.
func (r *Repo) stillStored(staged []string) map[string]entry {
	if len(staged) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, line := range staged {
		e, _, _ := strings.Cut(line, "\t")
		_, id, _ := strings.Cut(e, " ")
		ids.WriteString(id + "\n")
	}
	out, _ := git.In(r.top).WithInput(ids.String()).Run("cat-file", "--batch-check=stored")
	answers := strings.Split(out, "\n")
	entries := map[string]entry{}
	for i, line := range staged[:min(len(staged), len(answers))] {
		if e, name, _ := strings.Cut(line, "\t"); answers[i] == "stored" || entry(e).absent() || entry(e).submodule() {
			entries[name] = entry(e)
		}
	}
	return entries
}

func (r *Repo) writeUserIndex(dir string, entries map[string]entry) error {
	if len(entries) == 0 {
		return nil
	}
	// From a file, because a pipe would end in mid-line if we were killed.
	name := filepath.Join(dir, "entries")
	if err := os.WriteFile(name, []byte(strings.Join(indexInfo(r.prefix, entries), "\x00")+"\x00"), 0o600); err != nil {
		return err
	}
	input, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	// An editor's `git status` holds the lock for a moment.
	git.AwaitUnlock(filepath.Join(r.gitDir, "index.lock"), time.Now().Add(time.Second))
	return git.Command{Dir: r.top, Input: input}.Do("update-index", "-z", "--index-info")
}
