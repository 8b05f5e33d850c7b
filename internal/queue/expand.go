package queue

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
)

// Expand returns the files that a glob matches, sorted, with forward slashes, and relative to root if they
// are under it. It leaves out .git, .loophaus and what git ignores, unless the glob starts in an ignored folder.
// To match nothing is an error.
func Expand(root, glob string) ([]string, error) {
	base, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(glob)))
	folder := disk.Resolve(root, base)
	matches, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithNoFollow())
	if err != nil {
		return nil, text.Hint(fmt.Errorf("%q is not a valid glob", glob), "Check its brackets and braces")
	}
	if _, err := git.Open(folder); err == nil {
		own := slices.Sorted(slices.Values(project.FilesOnDisk(folder)))
		matches = slices.DeleteFunc(matches, func(match string) bool {
			_, found := slices.BinarySearch(own, match)
			return !found
		})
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
		if file = filepath.ToSlash(file); !project.IsRecord(file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, text.Hint(fmt.Errorf("no file matches %q", glob),
			"A glob starts at the project root, ** reaches into folders, and what git ignores is left out")
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
