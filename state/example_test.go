package state_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ralph-loop/state"
)

// A program can find a project's loop, and see where it stands.
func Example() {
	project, _ := os.MkdirTemp("", "project")
	defer func() { _ = os.RemoveAll(project) }()
	_ = os.Mkdir(filepath.Join(project, ".loophaus"), 0o755)
	_ = os.WriteFile(state.At(project).Path(), []byte(`{"active": true, "prompt": "Fix the tests", "maxIterations": 20}`), 0o644)

	store := state.Find(filepath.Join(project, "src"))
	loop, err := store.Read()
	if err != nil {
		log.Print(err)
		return
	}
	show(loop)
	// Output: Fix the tests: running, 0 of 20 passes done
}

func show(loop state.State) {
	if loop.Status != state.None {
		fmt.Printf("%s: %s, %d of %d passes done\n", loop.Terms.Task, loop.Status, loop.Pass, loop.Limit.Max)
	}
}
