package state

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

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

// pinnedRoot returns the project that a pin file is for, or "" if it cannot be read. A status line asks this of
// every project, so it decodes no more than it must.
func pinnedRoot(path string) string {
	file, err := disk.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	first, _ := bufio.NewReader(io.LimitReader(file, disk.MaxSize)).ReadString('\n')
	return gjson.Get(first, "root").Str
}
