package fork

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/project"
)

// Unpatched returns the checkout's version of each file that has been edited in an installed package, by its path from
// the project's root. No commit has such an edit, and no install would bring it back. A nil Fork has none.
func (f *Fork) Unpatched() (map[string]File, error) {
	files := map[string]File{}
	if f == nil {
		return files, nil
	}
	names, err := f.uncommitted(true)
	for _, name := range f.patched(names) {
		var original File
		if info, err := os.Stat(filepath.Join(f.From, name)); err == nil {
			content, _ := disk.Read(filepath.Join(f.From, name))
			original = File{string(content), info.Mode().Perm()}
		}
		name, _ = filepath.Rel(f.Dir, filepath.Join(f.Top, name))
		files[filepath.ToSlash(name)] = original
	}
	return files, err
}

// patched is Patched since Seal, for the files that differ from the checkout's.
func (f *Fork) patched(folders []string) []string {
	return slices.DeleteFunc(Patched(f.Top, folders, modified(f.Top+stampsExtension)), func(name string) bool {
		return sameContent(filepath.Join(f.From, name), filepath.Join(f.Top, name))
	})
}

// Patched finds, in some folders below top, the files of packages that were written since some time, but not by an
// installer.
func Patched(top string, folders []string, since time.Time) (names []string) {
	packages := map[string]func(string) bool{}
	for _, folder := range folders {
		for name, info := range filesIn(top, folder, isToolsCache) {
			if !info.Mode().IsRegular() || !info.ModTime().After(since) || !disk.Changed(info).After(since) {
				continue
			}
			around := packageAround(name)
			if around != "" && packages[around] == nil {
				packages[around] = installedSince(filepath.Join(top, around), since)
			}
			if around != "" && !packages[around](name[len(around)+1:]) {
				names = append(names, name)
			}
		}
	}
	return names
}

func isToolsCache(folder string) bool {
	return path.Base(folder) == "__pycache__" || project.IsPackageCache(path.Base(folder))
}

// packageAround returns the folder of the installed package that a file is in, or "". Python's share one.
func packageAround(name string) string {
	for name = path.Dir(name); name != "." && path.Base(name) != "node_modules"; name = path.Dir(name) {
		base, parent := path.Base(name), path.Base(path.Dir(name))
		isComposers := path.Base(path.Dir(path.Dir(name))) == "vendor" && parent != "bundle"
		if base == "site-packages" || base[0] != '.' && parent != "site-packages" &&
			(isPackage(name) || isComposers || parent == "gems") {
			return name
		}
	}
	return ""
}

// installedSince returns a test for the files that an installer has put in a package's folder since some time. It
// replaces the whole folder or, for Python, lists what it wrote.
func installedSince(folder string, since time.Time) func(name string) bool {
	isNew := func(info fs.FileInfo) bool { return info != nil && disk.Changed(info).After(since) }
	allNew, listed := isNew(lstat(folder)), map[string]bool{}
	entries, _ := list(folder)
	for name, info := range entries {
		allNew = allNew && isNew(info)
		if record := filepath.Join(folder, name, "RECORD"); isNew(lstat(record)) {
			content, _ := disk.ReadText(record)
			for line := range strings.Lines(content) {
				file, _, _ := strings.Cut(line, ",")
				listed[file] = true
			}
		}
	}
	return func(name string) bool { return allNew || listed[name] }
}
