package runner

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// fileHashes maps paths in a work tree to what they held, so that a later writer can be told from an earlier one.
type fileHashes map[string]string

// hashUncommitted covers what is uncommitted in a work tree, and the ignored .env files.
func hashUncommitted(dir string, args ...string) (fileHashes, error) {
	kinds, err := git.In(dir).Uncommitted(append([]string{"--ignored=matching"}, args...)...)
	found := fileHashes{}
	for name, kind := range kinds {
		if kind != git.Ignored || git.IsEnvFile(name) {
			found[strings.TrimSuffix(name, "/")] = hashOf(dir, name)
		}
	}
	return found, err
}

// hashOf stands for the content of a file, a link or a repository. It is empty if there is none.
func hashOf(dir, name string) string {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	hash := fnv.New128a()
	switch {
	case info.IsDir() && disk.Exists(filepath.Join(path, ".git")):
		head, _ := git.In(path).Run("rev-parse", "HEAD")
		inner, err := hashUncommitted(path)
		_, _ = fmt.Fprint(hash, head, inner, err)
	case info.Mode().IsRegular():
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file)
			_ = file.Close()
		}
	default:
		target, _ := os.Readlink(path)
		_, _ = io.WriteString(hash, target)
	}
	return fmt.Sprintf("%v %x", info.Mode(), hash.Sum(nil))
}
