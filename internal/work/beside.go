package work

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
)

// Listing names a loop's first checkpoint, with the files in the folders that git ignores listed one by one.
const Listing = "listing"

// mostListed bounds the files that are listed of one ignored folder.
const mostListed = 5000

// ListIgnored saves the Listing, so that a new file in an ignored folder can be told from the others.
func (r *Repo) ListIgnored(s loop.State, first string) error {
	whole, found, err := r.widest(s.ID, first)
	if err != nil {
		return err
	}
	var listed []string
	for _, name := range found.excluded {
		listed = append(listed, whole.filesIn(name, mostListed)...)
	}
	found.Name, found.excluded = Listing, listed
	return whole.store.write(found)
}

// filesIn lists a folder's files. A folder that tools fill, or one with too many, stands for all of its own.
func (r *Repo) filesIn(folder string, most int) (names []string) {
	_ = filepath.WalkDir(r.onDisk(folder), func(file string, e fs.DirEntry, err error) error {
		name, _ := disk.Below(r.onDisk(""), file)
		switch name = filepath.ToSlash(name); {
		case len(names) > most:
			names = []string{folder}
			return fs.SkipAll
		case err != nil:
		case !e.IsDir():
			names = append(names, name)
		case IsInstalled(file, name) || project.IsBuild(file, false) || disk.Exists(filepath.Join(file, ".git")):
			names = append(names, name)
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// IsInstalled reports whether a file, or folder, with some name in the project is a cache's or a package's.
func IsInstalled(file, name string) bool {
	return project.IsInstalled(name+"/") || project.IsPythonEnvironment(file)
}

// Beside is what a clone of HEAD would not have as the work tree has it.
type Beside struct {
	// Files may be folders too. Left out are installed packages, what git ignored at the loop's start, and the
	// untracked files that were prepared for it.
	Files []string
	// Added are those of them that are new in one of the Folders, which git ignored at the start.
	Added, Folders []string
}

// BesideCommits looks in the whole work tree.
func (r *Repo) BesideCommits(s loop.State) (beside Beside, err error) {
	whole, start, readErr := r.widest(s.ID, "0")
	found, _ := whole.store.read(s.ID, Listing)
	now, err := whole.status()
	wasIgnored, wasThere, listed := newPathSet(start.excluded), newPathSet(found.excluded), pathSet{}
	for _, name := range found.excluded {
		for ; name != "."; name = path.Dir(name) {
			listed[path.Dir(name)] = true
		}
	}
	add := func(list *[]string, name string) {
		if name = strings.TrimSuffix(name, "/"); !IsInstalled(whole.onDisk(name), name) {
			*list = append(*list, r.fromRoot(whole, name))
		}
	}
	for _, name := range now.dirty {
		if start.owners[name] != Setup || !slices.Contains(now.untracked, name) {
			add(&beside.Files, name)
		}
		if wasIgnored.covers(name) && !wasThere.covers(name) {
			add(&beside.Added, name)
		}
	}
	for _, name := range now.excluded {
		switch {
		case !wasIgnored.covers(name):
			add(&beside.Files, name)
		case listed[name] || !wasIgnored[name]:
			for _, file := range slices.DeleteFunc(whole.filesIn(name, mostListed), wasThere.covers) {
				// One that has grown too large to list is not new for that.
				if !listed[file] {
					add(&beside.Files, file)
					add(&beside.Added, file)
					add(&beside.Folders, name)
				}
			}
		}
	}
	return beside, errors.Join(readErr, err)
}
