package checkpoint

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/git"
)

// refRoot is where release 0.1.0 kept its checkpoints, as commits, which `git push --mirror` would publish.
const refRoot = "refs/ralph-loop/"

// importRefs moves those of every project in the repository to its store. The refs go last, so it can be repeated.
func (r *Repo) importRefs() error {
	repository := git.In(r.top)
	refs, err := repository.Lines("for-each-ref", "--sort=committerdate", "--format=%(refname)", refRoot)
	if err != nil || len(refs) == 0 {
		return err
	}
	byStore := map[store][]Checkpoint{}
	var deletions strings.Builder
	now := time.Now()
	err = readObjects(repository, refs, func(i int, _ string, _ int64, content io.Reader) error {
		commit, err := io.ReadAll(content)
		c := decode(string(commit))
		c.Loop, c.Name, _ = strings.Cut(strings.TrimPrefix(refs[i], refRoot), "/")
		// The time keeps their order, and gives an undo its 30 days from now.
		c.saved = now.Add(time.Duration(i - len(refs)))
		owner := storeOf(r.commonDir, c.worktree, c.root)
		_, unfit := owner.recordPath(c.Loop, c.Name)
		ours := strings.Contains(string(commit), "\nralph-loop checkpoint\n")
		if ours && unfit == nil && !strings.ContainsAny(c.worktree, `/\`) {
			byStore[owner] = append(byStore[owner], c)
			deletions.WriteString("delete " + refs[i] + "\n")
			// A git that was killed may have left its lock.
			_ = os.Remove(filepath.Join(r.commonDir, refs[i]+".lock"))
		}
		return err
	})
	for owner, checkpoints := range byStore {
		err = errors.Join(err, r.importInto(owner, checkpoints))
	}
	if err == nil {
		err = repository.WithInput(deletions.String()).Do("update-ref", "--stdin")
	}
	return err
}

func (r *Repo) importInto(owner store, checkpoints []Checkpoint) error {
	if err := owner.create(); err != nil {
		return err
	}
	// What a checkpoint's own commit has stays borrowed, as it does for a new checkpoint.
	var wanted strings.Builder
	for _, c := range checkpoints {
		wanted.WriteString(c.Tree + "\n")
		if c.Head != "" && r.Contains("HEAD", c.Head) {
			wanted.WriteString("^" + c.Head + "^{tree}\n")
		}
	}
	ids, err := git.In(r.top).WithInput(wanted.String()).Lines("rev-list", "--objects", "--no-object-names", "--stdin")
	if err != nil {
		return err
	}
	err = owner.copyObjects(git.In(r.top), ids, true)
	for _, c := range checkpoints {
		if _, missing := owner.read(c.Loop, c.Name); err == nil && missing != nil {
			err = owner.write(c)
		}
	}
	return err
}
