package fork

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// localSettings are carried even where git does not ignore them. Any other untracked file is work, which a check
// must not come to rely on.
const localSettings = "AGENTS.md AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md QWEN.md " +
	".agents .claude .codex .cursor .gemini .kilo .opencode .qwen .mcp.json .husky"

// Fill gives a worktree what the checkout has beside its commits. With setUp, a command installs the packages, and
// they are left out. spares is a folder that Spare may have filled, or empty. Seal comes next.
func (f *Fork) Fill(ctx context.Context, setUp bool, spares string) error {
	w := f.newWalk(ctx)
	w.noPackages, w.spares, w.filled = setUp, spares, modified(spares)
	f.Carried, f.Lacks = nil, nil
	if err := w.fill("."); err != nil {
		return err
	}
	f.Sites = w.sites()
	return f.Save()
}

// Lacking tells the user what Fill could not bring, or is empty.
func (f *Fork) Lacking() string {
	if len(f.Lacks) == 0 {
		return ""
	}
	return "the worktree lacks " + loop.List(f.Lacks) + ": what git ignores is copied up to 256 MB each, and a " +
		"submodule only if your checkout has its commit; --setup can bring the rest"
}

// fill fills the work tree or submodule in a folder.
func (w *walk) fill(folder string) error {
	tracked, err := index(filepath.Join(w.Top, folder))
	if err != nil {
		return err
	}
	names, err := besideCommits(filepath.Join(w.From, folder), tracked)
	if err != nil {
		return err
	}
	if folder == "." {
		w.tracked = tracked
	}
	for _, name := range names {
		if err := w.carry(path.Join(folder, name)); err != nil {
			return err
		}
	}
	for _, e := range tracked {
		name := path.Join(folder, e.name)
		if e.mode != submoduleMode || !disk.Exists(filepath.Join(w.From, name, ".git")) {
			continue
		}
		if checkOutSubmodule(filepath.Join(w.From, name), filepath.Join(w.Top, name), e.id) != nil {
			w.Lacks = append(w.Lacks, name)
		} else if err := w.fill(name); err != nil {
			return err
		}
	}
	return nil
}

// besideCommits lists what git ignores in a work tree, and the packages and local settings that it does not.
// A folder of packages is one name, unless the fork's commit has files in it.
func besideCommits(top string, tracked []indexEntry) ([]string, error) {
	status, err := git.In(top).Status("--ignored=matching", "--ignore-submodules=all")
	found := map[string]bool{}
	for _, file := range status.Files {
		name := strings.TrimSuffix(file.Path, "/")
		if file.Kind != git.Ignored && file.Kind != git.Untracked {
			continue
		}
		if folder := packagesAround(top, name, found); folder != "" && !inTheWay(tracked, folder) {
			found[folder] = true
		} else if (file.Kind == git.Ignored || isLocalSetting(file.Path)) && !inTheWay(tracked, name) {
			found[name] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), err
}

// packagesAround returns the folder of installed packages that a file is or lies in, or "".
func packagesAround(top, name string, known map[string]bool) (folder string) {
	for part := range strings.SplitSeq(name, "/") {
		folder = path.Join(folder, part)
		if known[folder] || part == "node_modules" || project.IsPythonEnvironment(filepath.Join(top, folder)) {
			return folder
		}
	}
	return ""
}

func isLocalSetting(name string) bool {
	isOne := func(part string) bool { return shell.Among(part, localSettings) }
	// A slash ends the name of a repository, such as a host's own worktree.
	return !strings.HasSuffix(name, "/") &&
		(strings.HasPrefix(path.Base(name), ".env") || slices.ContainsFunc(strings.Split(name, "/"), isOne))
}

// inTheWay reports whether a commit has a file at a path, below it, or in place of one of its folders.
func inTheWay(tracked []indexEntry, name string) bool {
	for above := name; above != "."; above = path.Dir(above) {
		if firstFrom(tracked, above) == above {
			return true
		}
	}
	return strings.HasPrefix(firstFrom(tracked, name+"/"), name+"/")
}

// firstFrom returns the first tracked name that does not sort before name, or "".
func firstFrom(tracked []indexEntry, name string) string {
	i, _ := slices.BinarySearchFunc(tracked, name, func(e indexEntry, name string) int {
		return strings.Compare(e.name, name)
	})
	if i == len(tracked) {
		return ""
	}
	return tracked[i].name
}

// carry brings one file or folder over, if the bounds allow.
func (w *walk) carry(name string) error {
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if w.isStranger(above) || project.IsRecord(above) {
			return nil
		}
	}
	info, err := os.Lstat(filepath.Join(w.From, name))
	if err != nil {
		return nil
	}
	target, before := filepath.Join(w.Top, name), w.project
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	reused := w.spares != "" && os.Rename(filepath.Join(w.spares, name), target) == nil
	wanted, err := w.entry(place{name: name, here: info, there: lstat(target), ignored: true}, false)
	switch {
	case errors.Is(err, errPackagesTooLarge):
		return text.Hint(err, "Give --setup a command that installs them, such as \"npm ci\"")
	case errors.Is(err, errTooLarge):
		w.project, w.Lacks = before, append(w.Lacks, name)
		return removeAll(target)
	case wanted:
		w.Carried = append(w.Carried, name)
	case reused:
		return removeAll(target)
	default:
		// An empty folder is a package to Python.
		removeEmptyFolders(filepath.Dir(target), w.Top)
	}
	return err
}

// isHandWrittenLoop reports the file that would make a loop of the checkout's one of the fork's too.
func isHandWrittenLoop(name string) bool { return strings.HasSuffix("/"+name, "/"+state.OfficialName) }
