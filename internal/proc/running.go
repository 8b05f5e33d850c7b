package proc

import (
	"os/exec"
	"slices"
	"sync"
	"time"
)

// running lists the commands under way. Its lock is held throughout a suspension, so that none starts then, and
// nobody reads the clock before it is put right.
var running struct {
	sync.Mutex
	trees     []*tree
	suspended time.Duration
}

func startListed(cmd *exec.Cmd) (*tree, error) {
	running.Lock()
	defer running.Unlock()
	t, err := startTree(cmd)
	if err == nil {
		running.trees = append(running.trees, t)
	}
	return t, err
}

func unlist(t *tree) {
	running.Lock()
	defer running.Unlock()
	running.trees = slices.DeleteFunc(running.trees, func(other *tree) bool { return other == t })
}
