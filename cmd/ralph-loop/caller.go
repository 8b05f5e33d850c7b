package main

import (
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/engine"
)

// picked is the caller of a command about an existing loop, once that loop is chosen.
var picked *engine.Caller

// caller is whoever runs this command.
func caller() engine.Caller {
	if picked != nil {
		return *picked
	}
	// A folder that has been deleted has no name, and no loop either.
	dir, _ := filepath.Abs(".")
	return engine.FromShell(dir)
}

// pickLoop takes --loop ID out of the arguments, and chooses the loop that caller then means.
func pickLoop(argv []string) (rest []string, err error) {
	id := ""
	for i := 0; i < len(argv) && argv[i] != "--"; i++ {
		name, value, joined := strings.Cut(argv[i], "=")
		if name != "--loop" {
			continue
		}
		end := i + 1
		if !joined && end < len(argv) {
			value, end = argv[end], end+1
		}
		if value == "" {
			return nil, misuse("--loop needs a loop's id", "`ralph-loop list` shows them")
		}
		id, argv = value, slices.Delete(slices.Clone(argv), i, end)
		break
	}
	if wantsHelp(argv) {
		return argv, nil
	}
	c, err := caller().Pick(id)
	picked = &c
	if err != nil && slices.Contains(argv, "--line") && id == "" {
		// A status line cannot ask, so it shows one of them.
		err = nil
	}
	return argv, err
}
