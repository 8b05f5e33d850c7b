package project

import (
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/git"
)

// Files lists the files that git tracks or does not ignore, in which a nested repository is one name.
// Without git it lists all that are in no cache.
func Files(root string) []string {
	return listFiles(root, math.MaxInt, func(string) bool { return false })
}

// listFiles searches a folder without git until it has the most, and passes over those that skip names.
func listFiles(root string, most int, skip func(folder string) bool) []string {
	if names, err := git.In(root).Files(); err == nil && len(names) > 0 {
		return names
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(names) == most:
			return fs.SkipAll
		case !entry.IsDir():
			names = append(names, name)
		case IsCache(entry.Name()) || skip(entry.Name()) || HasCacheTag(filepath.Join(root, name)):
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// FilesOnDisk is Files with those of nested repositories, and without what is deleted or rewritten by any test run.
func FilesOnDisk(root string) (files []string) {
	for _, name := range Files(root) {
		name = path.Clean(name)
		info, err := os.Lstat(filepath.Join(root, name))
		switch {
		case err != nil || name == "." || IsRecord(name) || hasPart(name, testCaches):
		case info.IsDir():
			for _, nested := range FilesOnDisk(filepath.Join(root, name)) {
				files = append(files, name+"/"+nested)
			}
		default:
			files = append(files, name)
		}
	}
	return files
}

// ownFiles is Files without what is hidden, installed, or kept as data for tests.
func ownFiles(root string) []string {
	// A folder without git may be someone's whole home.
	const most = 200_000
	isForeign := func(name string) bool {
		return strings.Contains("/"+name, "/.") || hasPart(name, packages+" "+vendored+" "+notOwnCode)
	}
	names := listFiles(root, most, func(folder string) bool { return isForeign(folder) || hasPart(folder, outputs) })
	return slices.DeleteFunc(names, isForeign)
}
