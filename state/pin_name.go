package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
)

const (
	pinExtension    = ".jsonl"
	runnerExtension = ".run"
)

// pinStem returns the path, less its extension, of the files that are kept for the project at a real path, or "" if
// there is no place for them. It is the same in every letter case that the volume takes for root.
func pinStem(root string) string {
	folder := UserFolder()
	if folder == "" {
		return ""
	}
	if disk.MayIgnoreCase {
		root = disk.Key(root)
	}
	return filepath.Join(folder, Hash([]byte(root)))
}

// keptForUser lists the paths in UserFolder that have some ending.
func keptForUser(ending string) (paths []string) {
	folder := UserFolder()
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ending) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// pinnedRoot returns the project that a pin file is for, or "" if it cannot be read.
func pinnedRoot(path string) string {
	var first struct {
		Root string `json:"root"`
	}
	if file, err := disk.Open(path); err == nil {
		_ = json.NewDecoder(file).Decode(&first)
		_ = file.Close()
	}
	return first.Root
}
