package queue

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// Expand returns the files that a glob matches, sorted, with forward slashes, and relative to root if they
// are under it. It leaves out .git and .loophaus. To match nothing is an error.
func Expand(root, glob string) ([]string, error) {
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(glob)))
	folder := disk.Resolve(root, base)
	matches, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithNoFollow())
	if err != nil {
		return nil, text.Hint(fmt.Errorf("%q is not a valid glob", glob), "Check its brackets and braces")
	}
	var files []string
	for _, match := range matches {
		file := filepath.Join(folder, match)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		relative, err := filepath.Rel(root, file)
		if err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(glob)) {
			file = relative
		}
		file = filepath.ToSlash(file)
		parts := strings.Split(file, "/")
		if !slices.Contains(parts, ".git") && !slices.Contains(parts, ".loophaus") {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, text.Hint(fmt.Errorf("no file matches %q", glob),
			"A glob starts at the project root, and ** reaches into folders")
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
