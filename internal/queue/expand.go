package queue

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Expand returns the files that a glob matches, sorted, with forward slashes, and relative to root if they
// are under it. It leaves out .git and .loophaus. To match nothing is an error.
func Expand(root, glob string) ([]string, error) {
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(glob)))
	folder := resolve(root, base)
	matches, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid glob: check its brackets and braces", glob)
	}
	var files []string
	for _, match := range matches {
		file := filepath.Join(folder, match)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if relative, err := filepath.Rel(root, file); err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(glob)) {
			file = relative
		}
		file = filepath.ToSlash(file)
		if parts := strings.Split(file, "/"); !slices.Contains(parts, ".git") && !slices.Contains(parts, ".loophaus") {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no file matches %q; a glob starts at the project root, and ** reaches into folders", glob)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
