package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/loop"
)

const (
	refRoot   = "refs/ralph-loop/"
	loopsKept = 5
)

// record is a checkpoint as its ref holds it: a commit of the tree, whose parent is HEAD and whose message has the rest.
type record struct {
	loop.Checkpoint
	// worktree and root say whose it is, since linked work trees share their refs.
	worktree, root string
	excluded       []string
	// staged holds the index's entries that differed from HEAD, as "MODE ID\tPATH".
	staged []string
}

func (rec record) message() string {
	var text strings.Builder
	fmt.Fprintf(&text, "ralph-loop checkpoint\n\nworktree %q\nroot %q\nbranch %q\n", rec.worktree, rec.root, rec.Branch)
	for _, name := range rec.excluded {
		fmt.Fprintf(&text, "excluded %q\n", name)
	}
	for _, line := range rec.staged {
		fmt.Fprintf(&text, "staged %q\n", line)
	}
	return text.String()
}

func (r *Repo) readRecord(ref string) (record, error) {
	out, err := r.git("cat-file", "commit", ref)
	var rec record
	for _, line := range strings.Split(out, "\n") {
		key, value, _ := strings.Cut(line, " ")
		text, _ := strconv.Unquote(value)
		switch key {
		case "tree":
			rec.Tree = value
		case "parent":
			rec.Head = value
		case "branch":
			rec.Branch = text
		case "worktree":
			rec.worktree = text
		case "root":
			rec.root = text
		case "excluded":
			rec.excluded = append(rec.excluded, text)
		case "staged":
			rec.staged = append(rec.staged, text)
		}
	}
	return rec, err
}

// worktree is the name of a linked work tree, and empty for the main one.
func (r *Repo) worktree() string {
	if _, err := os.Stat(filepath.Join(r.gitDir, "commondir")); err != nil {
		return ""
	}
	return filepath.Base(r.gitDir)
}

func refName(loopID, name string) (string, error) {
	for _, part := range []string{loopID, name} {
		if part == "" || part[0] == '.' || strings.ContainsAny(part, "/\\~^:?*[{ ") {
			return "", fmt.Errorf("%w: %q cannot name one", ErrNotFound, part)
		}
	}
	return refRoot + loopID + "/" + name, nil
}

// Save stores the project's files under a name, which replaces an earlier checkpoint of that name.
// It leaves out .loophaus, ignored files, untracked .env* files and untracked files over 10 MB.
func (r *Repo) Save(loopID string, name string) (loop.Checkpoint, error) {
	s, err := r.status()
	if err != nil {
		return loop.Checkpoint{}, err
	}
	return r.save(loopID, name, &s)
}

func (r *Repo) save(loopID, name string, s *status) (loop.Checkpoint, error) {
	ref, err := refName(loopID, name)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	tree, err := r.writeTree(s)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	rec := record{Checkpoint: loop.Checkpoint{Tree: tree, Head: s.head, Branch: s.branch}, worktree: r.worktree(), root: r.prefix, excluded: s.excluded}
	for _, d := range s.staged {
		rec.staged = append(rec.staged, string(d.to)+"\t"+d.path)
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if s.head != "" {
		args = append(args, "-p", s.head)
	}
	commit, err := call{dir: r.top, env: ownIdentity(), input: strings.NewReader(rec.message())}.run(args...)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	if _, err = r.git("update-ref", ref, commit); err != nil && r.breakLock(ref) {
		_, err = r.git("update-ref", ref, commit)
	}
	if err != nil {
		return loop.Checkpoint{}, err
	}
	return rec.Checkpoint, nil
}

// breakLock removes what a killed git left on one of our refs. Git has waited for the lock already.
func (r *Repo) breakLock(ref string) bool {
	return os.Remove(filepath.Join(r.commonDir, ref+".lock")) == nil
}

// Find returns a saved checkpoint, or ErrNotFound.
func (r *Repo) Find(loopID, name string) (loop.Checkpoint, error) {
	ref, err := refName(loopID, name)
	if err != nil {
		return loop.Checkpoint{}, err
	}
	rec, err := r.readRecord(ref)
	if err != nil {
		return loop.Checkpoint{}, fmt.Errorf("%w: %s", ErrNotFound, name)
	}
	return rec.Checkpoint, nil
}

// listing is what one line of for-each-ref tells of a checkpoint.
type listing struct {
	ref, loopID, name, tree, head string
}

// list returns the checkpoints under a ref prefix, oldest first.
func (r *Repo) list(prefix string) ([]listing, error) {
	out, err := r.git("for-each-ref", "--sort=committerdate", "--format=%(refname) %(tree) %(parent)", prefix)
	var all []listing
	for _, line := range strings.Split(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 3 {
			loopID, name, _ := strings.Cut(strings.TrimPrefix(f[0], refRoot), "/")
			all = append(all, listing{f[0], loopID, name, f[1], f[2]})
		}
	}
	return all, err
}

// Prune keeps the checkpoints of this project's last five loops, keepLoopID among them.
// Other work trees keep theirs for as long as they exist.
func (r *Repo) Prune(keepLoopID string) error {
	all, err := r.list(refRoot)
	if err != nil {
		return err
	}
	refs := map[string][]string{}
	for _, l := range all {
		if l.loopID != keepLoopID {
			refs[l.loopID] = append(refs[l.loopID], l.ref)
		}
	}
	if len(refs) < loopsKept {
		return nil
	}
	var commands strings.Builder
	kept := 1
	for _, loopID := range slices.Backward(slices.Sorted(maps.Keys(refs))) {
		rec, err := r.readRecord(refs[loopID][0])
		if err != nil {
			continue
		}
		ours := rec.worktree == r.worktree() && rec.root == r.prefix
		if ours {
			kept++
		}
		if (ours && kept > loopsKept) || r.worktreeIsGone(rec.worktree) {
			for _, ref := range refs[loopID] {
				r.breakLock(ref)
				commands.WriteString("delete " + ref + "\n")
			}
		}
	}
	_, err = call{dir: r.top, input: strings.NewReader(commands.String())}.run("update-ref", "--stdin")
	return err
}

func (r *Repo) worktreeIsGone(name string) bool {
	_, err := os.Stat(filepath.Join(r.commonDir, "worktrees", name))
	return name != "" && errors.Is(err, fs.ErrNotExist)
}
