package checkpoint

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const revertSubject = "Revert to a ralph-loop checkpoint"

// revert takes the index back to a checkpoint and, by a new commit, HEAD too. It returns that commit, if any.
func (r *Repo) revert(dir string, now status, target record, kept pathSet) (string, error) {
	committed, err := r.committedSince(now.head, target.Head, kept)
	if err != nil {
		return "", err
	}
	commit := ""
	if len(committed) > 0 {
		if commit, err = r.commitRevert(dir, now.head, target.Head, committed); err != nil {
			return "", err
		}
	}
	if err := r.writeUserIndex(dir, r.indexChanges(now, target, committed, kept)); err != nil {
		return "", err
	}
	if commit != "" {
		if _, err := r.git("update-ref", "-m", "commit: "+revertSubject, "HEAD", commit, now.head); err != nil {
			return "", err
		}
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

func (r *Repo) commitRevert(dir, head, earlier string, committed []difference) (string, error) {
	private := call{dir: r.top, index: filepath.Join(dir, "revert")}
	if _, err := private.run("read-tree", head); err != nil {
		return "", err
	}
	entries := map[string]entry{}
	for _, d := range committed {
		entries[d.path] = d.to
	}
	if err := private.updateIndex(r.indexInfo(entries), "--index-info"); err != nil {
		return "", err
	}
	tree, err := private.run("write-tree")
	if err != nil {
		return "", err
	}
	body := "This undoes every commit so far."
	if earlier != "" {
		body = fmt.Sprintf("This undoes what was committed after %s.", earlier)
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree, "-p", head, "-m", revertSubject, "-m", body}
	if commit, err := r.git(args...); err == nil {
		return commit, nil
	}
	return call{dir: r.top, env: ownIdentity()}.run(args...)
}

// indexChanges returns the entries that make the index what it was at the checkpoint.
func (r *Repo) indexChanges(now status, target record, committed []difference, kept pathSet) map[string]entry {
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
	out, _ := call{dir: r.top, input: strings.NewReader(ids.String())}.run("cat-file", "--batch-check=stored")
	answers := strings.Split(out, "\n")
	entries := map[string]entry{}
	for i, line := range staged[:min(len(staged), len(answers))] {
		if e, name, _ := strings.Cut(line, "\t"); answers[i] == "stored" || entry(e).absent() || entry(e).submodule() {
			entries[name] = entry(e)
		}
	}
	return entries
}

// indexInfo is input for update-index --index-info. Sorting puts the removals, whose mode is zero, first.
func (r *Repo) indexInfo(entries map[string]entry) []string {
	var lines []string
	for name, e := range entries {
		lines = append(lines, string(e)+"\t"+r.prefix+name)
	}
	slices.Sort(lines)
	return lines
}

func (r *Repo) writeUserIndex(dir string, entries map[string]entry) error {
	if len(entries) == 0 {
		return nil
	}
	// From a file, because a pipe would end in mid-line if we were killed.
	name := filepath.Join(dir, "entries")
	if err := os.WriteFile(name, []byte(strings.Join(r.indexInfo(entries), "\x00")+"\x00"), 0o600); err != nil {
		return err
	}
	input, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	// An editor's `git status` holds the lock for a moment.
	for range 50 {
		if _, err := os.Lstat(filepath.Join(r.gitDir, "index.lock")); err != nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	_, err = call{dir: r.top, input: input}.run("update-index", "-z", "--index-info")
	return err
}
