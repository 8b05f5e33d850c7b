package work

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"

	"ralph-loop/internal/project"
)

// Fingerprint hashes the names, sizes and times of the files in a folder without git.
// It leaves out the root-relative paths in skip, and caches that running a check rewrites.
func Fingerprint(root string, skip []string) (string, error) {
	skipped := newPathSet(skip)
	hash := fnv.New64a()
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case e.IsDir() && (skipped[name] || project.IsCache(e.Name())):
			return fs.SkipDir
		case e.IsDir() || skipped[name]:
			return nil
		}
		if info, err := e.Info(); err == nil {
			_, _ = fmt.Fprintf(hash, "%s\x00%d %d %d\x00", name, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read %s: %w", root, err)
	}
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}
