package isolate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/shell"
	"ralph-loop/state"
)

// PythonPath puts a copy before the folders that editable installs lead to, in the active environment and those given.
// move leads a path to the copy. The result is empty if that changes nothing.
func PythonPath(environments []string, move func(string) string) string {
	var folders []string
	for _, env := range append([]string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}, environments...) {
		if env == "" {
			continue
		}
		sites, _ := filepath.Glob(filepath.Join(env, "lib", "*", "site-packages"))
		for _, site := range append(sites, filepath.Join(env, "Lib", "site-packages")) {
			entries, _ := os.ReadDir(site)
			for _, e := range entries {
				folders = append(folders, editableFolders(filepath.Join(site, e.Name()), move)...)
			}
		}
	}
	slices.Sort(folders)
	given := os.Getenv("PYTHONPATH")
	var paths []string
	for _, path := range filepath.SplitList(given) {
		paths = append(paths, move(path))
	}
	if all := strings.Join(append(paths, slices.Compact(folders)...), string(filepath.ListSeparator)); all != given {
		return all
	}
	return ""
}

// Into returns what leads a path in another checkout of the repository to the same place in our tree at dir.
// It leaves any other path as it is, and all of them if the tree is the user's.
func Into(dir string) func(string) string { return into(state.OwnTree(dir)) }

func into(top string) func(string) string {
	ours := sync.OnceValues(func() (git.Repo, error) { return git.Open(top) })
	return func(path string) string {
		if top == "" || !filepath.IsAbs(path) {
			return path
		}
		folder, name := path, ""
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			folder, name = filepath.Split(path)
		}
		theirs, err := git.Open(folder)
		if repo, ourErr := ours(); err != nil || ourErr != nil || !disk.Same(theirs.CommonDir, repo.CommonDir) {
			return path
		}
		return filepath.Join(top, theirs.Prefix, name)
	}
}

// editableFolders reads a .pth file, which lists folders, or setuptools' finder, which lists packages.
func editableFolders(file string, move func(string) string) (folders []string) {
	isFinder := shell.Wildcard("__editable__*finder.py", filepath.Base(file))
	if !isFinder && filepath.Ext(file) != ".pth" {
		return nil
	}
	content, _ := disk.ReadText(file)
	for line := range strings.Lines(content) {
		if isFinder && !strings.HasPrefix(line, "MAPPING") {
			continue
		} else if isFinder {
			// It is Python, which doubles the backslashes of a Windows path.
			line = strings.ReplaceAll(line, `\\`, `\`)
		}
		for name := range strings.SplitSeq(strings.TrimSpace(line), "'") {
			if !filepath.IsAbs(name) {
				continue
			}
			if moved := move(name); moved != name {
				if isFinder {
					moved = filepath.Dir(moved)
				}
				folders = append(folders, moved)
			}
		}
	}
	return folders
}
