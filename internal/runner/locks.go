package runner

import (
	"os"
	"time"

	"ralph-loop/internal/disk"
)

// lockPatience is how long a git that outlived a killed run gets to finish.
const lockPatience = 3 * time.Second

// freeTree frees the locks that changing a work tree and its branch takes.
func (r *repo) freeTree(dir string) {
	names := []string{"index", "HEAD", "ORIG_HEAD"}
	if branch, err := r.gitIn(dir, "", "symbolic-ref", "-q", "HEAD"); err == nil {
		names = append(names, branch)
	}
	r.free(dir, names)
}

// free waits for git's locks on these files to go, and removes those that stay: their git was killed.
func (r *repo) free(dir string, names []string) {
	deadline := time.Now().Add(lockPatience)
	for _, name := range names {
		lock, err := r.gitIn(dir, "", "rev-parse", "--path-format=absolute", "--git-path", name+".lock")
		if err != nil {
			return
		}
		for disk.Exists(lock) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		if time.Now().After(deadline) {
			// If it stays, git's next error names it.
			_ = os.Remove(lock)
		}
	}
}
