package state

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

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

// pinPaths lists the pin files of all projects.
func pinPaths(folder string) []string {
	names, _ := fs.Glob(os.DirFS(folder), "*"+pinExtension)
	for i, name := range names {
		names[i] = filepath.Join(folder, name)
	}
	return names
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
