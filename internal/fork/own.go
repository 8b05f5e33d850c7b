package fork

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/project"
)

const stampsExtension = ".stamps"

// stamps has the size and time of the files that are beside a fork's commits, by their paths from its top.
type stamps map[string][2]int64

// Seal ends the making of a worktree. What is in it by now is nobody's work.
func (f *Fork) Seal() error {
	all := stamps{}
	names, err := f.uncommitted(false)
	for _, name := range names {
		maps.Copy(all, f.stampsOf(name))
	}
	if err := cmp.Or(err, writeJSON(f.Top+stampsExtension, all)); err != nil {
		return err
	}
	f.Unready = false
	return f.Save()
}

// Written lists what is new or changed since Seal among the files that were carried in or that git ignores. A folder
// that is all new has a slash at its end. Caches are left out, and what an installer wrote.
func (f *Fork) Written() ([]string, error) { return f.changedSinceSeal(true) }

// OnlyHere is Written for all that is uncommitted, outside submodules.
func (f *Fork) OnlyHere() ([]string, error) { return f.changedSinceSeal(false) }

func (f *Fork) changedSinceSeal(onlyIgnored bool) (written []string, err error) {
	sealed := f.sealed()
	names, err := f.uncommitted(onlyIgnored)
	for _, name := range names {
		var had bool
		var changed []string
		for file, stamp := range f.stampsOf(name) {
			before, known := sealed[file]
			if had = had || known; !known || before != stamp {
				changed = append(changed, file)
			}
		}
		if !had && len(changed) > 0 {
			changed = []string{name}
		}
		written = append(written, changed...)
	}
	written = append(written, f.patched(names)...)
	slices.Sort(written)
	return slices.Compact(written), err
}

// Brought returns a test for the files that came from the checkout, by their paths from the project's root.
func (f *Fork) Brought() func(name string) bool {
	if f == nil {
		return func(string) bool { return false }
	}
	sealed := f.sealed()
	return func(name string) bool {
		name = path.Join(f.prefix, name)
		return slices.ContainsFunc(f.Carried, func(carried string) bool {
			_, wasThere := sealed[name]
			return name == carried || strings.HasPrefix(name, carried+"/") && (wasThere || f.isNobodys(carried))
		})
	}
}

func (f *Fork) sealed() (all stamps) {
	// Without the list, everything counts as work, and nothing is lost.
	data, _ := disk.Read(f.Top + stampsExtension)
	_ = json.Unmarshal(data, &all)
	return all
}

func (f *Fork) uncommitted(onlyIgnored bool) ([]string, error) {
	status, err := git.In(f.Top).Status("--ignored=matching", "--ignore-submodules=all")
	names := slices.Clone(f.Carried)
	for _, file := range status.Files {
		isCarried := slices.ContainsFunc(f.Carried, func(carried string) bool {
			return strings.HasPrefix(file.Path+"/", carried+"/")
		})
		if !isCarried && (file.Kind == git.Ignored || !onlyIgnored) {
			names = append(names, file.Path)
		}
	}
	return names, err
}

// isNobodys reports a folder that tools fill.
func (f *Fork) isNobodys(name string) bool {
	folder := filepath.Join(f.Top, name)
	return project.IsCache(name) || project.HasCacheTag(folder) || project.IsPythonEnvironment(folder)
}

// stampsOf has those of a file, or of all in a folder.
func (f *Fork) stampsOf(name string) stamps {
	all := stamps{}
	for name, info := range filesIn(f.Top, name, f.isNobodys) {
		if !project.IsCache(name) {
			all[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return all
}
