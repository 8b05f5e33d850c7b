package state

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/disk"
)

const pinExtension = ".jsonl"

func stemFor(folder, project string) string { return filepath.Join(folder, Hash([]byte(project))) }

// findStem returns the path, less its extension, of the files in folder that are kept for the project at root.
// It is the same in every letter case that the volume takes for root.
func findStem(folder, root string) string {
	if !disk.MayIgnoreCase {
		return stemFor(folder, root)
	}
	key := disk.Key(root)
	stem := stemFor(folder, key)
	if disk.Exists(stem + pinExtension) {
		return stem
	}
	// Release 0.1.0 went by the spelling that it was given. Its files stay where they are, as it may still be running.
	if asSpelled := stemFor(folder, root); disk.Exists(asSpelled + toldNotes) {
		stem = asSpelled
	}
	var latest time.Time
	for _, path := range pinPaths(folder) {
		if other := pinnedRoot(path); !strings.EqualFold(other, root) || disk.Key(other) != key {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			stem, latest = strings.TrimSuffix(path, pinExtension), info.ModTime()
		}
	}
	return stem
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
