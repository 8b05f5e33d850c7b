package migrate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/work"
)

// refRoot is where release 0.1.0 kept its checkpoints, as commits, which `git push --mirror` would publish.
const refRoot = "refs/ralph-loop/"

// importRefs moves those of every project in the repository to its store. The refs go last, so it can be repeated.
func importRefs(repo git.Repo, project *work.Repo) error {
	// A commit's message has the lines of a record, but for these two.
	const format = "--format=%(refname)%00tree %(tree)%0aparent %(parent)%0a%(contents)%00"
	listing, err := repo.Run("for-each-ref", "--sort=committerdate", format, refRoot)
	if err != nil {
		return err
	}
	var deletions strings.Builder
	fields, now := strings.Split(listing, "\x00"), time.Now()
	for ; len(fields) >= 2; fields = fields[2:] {
		ref, record := strings.TrimSpace(fields[0]), fields[1]
		name, worktree := strings.TrimPrefix(ref, refRoot), valueOf(record, "worktree")
		if !strings.Contains(record, "\nralph-loop checkpoint\n") || strings.Count(name, "/") != 1 ||
			strings.ContainsAny(worktree, `/\`) {
			continue
		}
		// The time keeps their order, and gives an undo its 30 days from now.
		record += fmt.Sprintf("\nsaved %d\n", now.UnixNano()-int64(len(fields)))
		if err := importRecord(repo, project.Of(worktree, valueOf(record, "root")), name, record); err != nil {
			return err
		}
		deletions.WriteString("delete " + ref + "\n")
		// A git that was killed may have left its lock.
		_ = os.Remove(filepath.Join(repo.CommonDir, ref+".lock"))
	}
	if deletions.Len() == 0 {
		return nil
	}
	return repo.WithInput(deletions.String()).Do("update-ref", "--stdin")
}

// importRecord stores a record as LOOP/NAME, after its objects.
func importRecord(repo git.Repo, owner *work.Repo, name, record string) error {
	path := filepath.Join(owner.Records(), name)
	if disk.Exists(path) {
		return nil
	}
	wanted := valueOf(record, "tree") + "\n"
	if head := valueOf(record, "parent"); head != "" && repo.Contains("HEAD", head) {
		// What a checkpoint's own commit has stays borrowed, as it does for a new checkpoint.
		wanted += "^" + head + "^{tree}\n"
	}
	ids, err := repo.WithInput(wanted).Lines("rev-list", "--objects", "--no-object-names", "--stdin")
	if err = errors.Join(err, owner.KeepObjects(ids), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return disk.Replace(path, []byte(record))
}

// valueOf returns what the last line with a key says in a record, without its quotes.
func valueOf(record, key string) (value string) {
	for line := range strings.SplitSeq(record, "\n") {
		if rest, found := strings.CutPrefix(line, key+" "); found {
			value = rest
		}
	}
	if unquoted, err := strconv.Unquote(value); err == nil {
		return unquoted
	}
	return value
}
