package work

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/git"
)

// Files are named from the project's root, even those that lie outside it, as in ../lib/a. Git names them from the
// top of the work tree.

// Top is the work tree's folder.
func (r *Repo) Top() string { return r.top }

// Prefix leads from the top of the work tree to the project. It is empty, or ends with a slash.
func (r *Repo) Prefix() string { return r.prefix }

// onDisk returns where a root-relative path is.
func (r *Repo) onDisk(path string) string { return filepath.Join(r.top, r.prefix, path) }

// FromTop gives our names for some of git's.
func (r *Repo) FromTop(paths ...string) (names []string) {
	for _, name := range paths {
		name, _ = filepath.Rel(filepath.Clean(r.prefix), name)
		names = append(names, filepath.ToSlash(name))
	}
	return names
}

// ToTop gives git's names for some of ours, and drops those outside the work tree.
func (r *Repo) ToTop(names ...string) (paths []string) {
	for _, name := range names {
		if full := path.Join(r.prefix, filepath.ToSlash(name)); filepath.IsLocal(full) && !filepath.IsAbs(name) {
			paths = append(paths, full)
		}
	}
	return paths
}

// fromRoot gives our name for a file of some view of the work tree.
func (r *Repo) fromRoot(view *Repo, name string) string { return r.FromTop(view.prefix + name)[0] }

func inStateFolder(path string) bool { return strings.Contains("/"+path, "/"+stateFolder+"/") }

func prefixed(prefix string, items []string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = prefix + item
	}
	return out
}

// pathSet holds files, and folders that stand for everything below them.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		set[filepath.ToSlash(filepath.Clean(name))] = true
	}
	return set
}

func (set pathSet) covers(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// intersect returns the names of the first list that are in the second too.
func intersect(first, second []string) []string {
	in := map[string]bool{}
	for _, name := range second {
		in[name] = true
	}
	return slices.DeleteFunc(slices.Clone(first), func(name string) bool { return !in[name] })
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// inRoot runs git where it takes our names.
func (r *Repo) inRoot() git.Command { return git.In(r.onDisk("")) }
