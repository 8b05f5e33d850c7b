package git

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/disk"
)

// Repo is a work tree, seen from one of its folders. Its commands run at its top, which is Dir.
type Repo struct {
	Command
	// Prefix leads from the top to that folder. It is empty, or ends with a slash.
	Prefix string
	// GitDir is this work tree's own, and CommonDir the one that all work trees share.
	GitDir, CommonDir string
}

// Open finds the work tree that a folder is in.
func Open(dir string) (Repo, error) {
	lines, err := In(dir).Lines("rev-parse", "--show-toplevel", "--show-prefix", "--absolute-git-dir",
		"--git-common-dir")
	if err != nil {
		return Repo{}, err
	}
	if len(lines) != 4 {
		return Repo{}, errors.New("its path has a line break")
	}
	r := Repo{In(lines[0]), lines[1], filepath.Clean(lines[2]), filepath.Clean(lines[3])}
	r.CommonDir = disk.Resolve(filepath.Join(r.Dir, r.Prefix), r.CommonDir)
	return r, nil
}

// Distrusted returns err if git would not open a repository that is someone else's, and otherwise nil.
// Git's own words, in any language, name the setting that lets it.
func Distrusted(err error) error {
	if err != nil && strings.Contains(err.Error(), "safe.directory") {
		return err
	}
	return nil
}

// Resolve returns the id of a revision, such as HEAD or COMMIT:PATH. If there is none, SaidNo holds for the error.
func (c Command) Resolve(revision string) (string, error) {
	return c.Run("rev-parse", "--quiet", "--verify", revision)
}

// Contains reports whether a commit is in the history of head.
func (c Command) Contains(head, commit string) bool {
	return c.Do("merge-base", "--is-ancestor", "--end-of-options", commit, head) == nil
}

// Changed lists the files that differ between two commits.
func (c Command) Changed(from, to string) ([]string, error) {
	if from == to {
		return nil, nil
	}
	return c.List("diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to)
}

// Files lists the files below the folder that git tracks or does not ignore.
func (c Command) Files() ([]string, error) {
	return c.List("ls-files", "-z", "--cached", "--others", "--exclude-standard")
}

// Ignored lists the topmost files and folders below the folder that git ignores. A folder's name ends with a slash.
func (c Command) Ignored() ([]string, error) {
	return c.List("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// lockPatience is how long a git that outlived a killed run gets to finish.
var lockPatience = 3 * time.Second

// ClearTreeLocks is ClearLocks for all that changing the work tree and its branch locks.
func (c Command) ClearTreeLocks() {
	branch, _ := c.Lines("symbolic-ref", "-q", "HEAD")
	c.ClearLocks(append([]string{"index", "HEAD", "ORIG_HEAD"}, branch...)...)
}

// ClearLocks waits for the locks on some of git's files to go, and removes those that stay: their git was killed.
func (c Command) ClearLocks(names ...string) {
	deadline := time.Now().Add(lockPatience)
	for _, name := range names {
		lock, err := c.Run("rev-parse", "--git-path", name+".lock")
		if !filepath.IsAbs(lock) {
			// Not cleaned: git's ".." starts from the real folder, which a link to it would lose.
			lock = cmp.Or(c.Dir, ".") + "/" + lock
		}
		if err == nil && !AwaitUnlock(lock, deadline) {
			// If it stays, git's next error names it.
			_ = os.Remove(lock)
		}
	}
}

// AwaitUnlock reports whether a lock file is gone by the deadline.
func AwaitUnlock(lock string, deadline time.Time) bool {
	for disk.Exists(lock) && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
	return !disk.Exists(lock)
}

// HasFile reports whether a revision, or else HEAD, has a file, which is named from the command's folder.
func (c Command) HasFile(revision, name string) bool {
	_, err := c.Resolve(cmp.Or(revision, "HEAD") + ":./" + name)
	return err == nil
}
