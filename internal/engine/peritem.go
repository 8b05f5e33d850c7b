package engine

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/loop"
)

// largestScript keeps a data file that a command names from being searched.
const largestScript = 1 << 20

// perItemCommands picks the checks that ask about one item from inside a script: they name a file, or
// a task runner's file, that reads the item's variable.
func perItemCommands(root string, s loop.State) []string {
	var found []string
	for _, command := range append(append([]string(nil), s.Terms.Verify...), s.Work.Gates...) {
		for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|()<>", r) }) {
			if readsItem(root, scriptOf(word)) {
				found = append(found, command)
				break
			}
		}
	}
	return found
}

func scriptOf(word string) string {
	switch word {
	case "make":
		return "Makefile"
	case "just":
		return "justfile"
	}
	return os.ExpandEnv(word)
}

func readsItem(root, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return false
	}
	text, _ := os.ReadFile(path)
	return bytes.Contains(text, []byte(loop.ItemVariable))
}
