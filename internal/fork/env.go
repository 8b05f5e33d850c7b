package fork

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
)

// Environ is the environment of any process in the fork: env, what keeps tools from taking the fork for the checkout
// or for another fork, and then own. A nil Fork adds nothing.
func (f *Fork) Environ(env []string, own ...string) []string {
	if f == nil {
		return slices.Concat(env, own)
	}
	all := slices.Concat(env, f.cacheEnv(), f.pythonEnv(""), own)
	for i, entry := range all {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			all[i] = name + "=" + f.searchPath(value)
		}
	}
	return all
}

// searchPath leads the checkout's folders on a PATH to the fork, but for tools that were too large to come along.
func (f *Fork) searchPath(value string) string {
	if home, _ := os.UserHomeDir(); slices.ContainsFunc(f.sources, func(top string) bool {
		return disk.Within(top, disk.RealPath(home))
	}) {
		// The repository is the home folder, most of which is not copied.
		return value
	}
	folders := filepath.SplitList(value)
	for i, folder := range folders {
		moved := f.Relocate(folder)
		isLacked := func(name string) bool { return disk.Within(filepath.Join(f.Top, name), moved) }
		if !slices.ContainsFunc(f.Lacks, isLacked) {
			folders[i] = moved
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// Check returns a check's command as it must run in the fork, and what it needs on top of Environ. Unlike --setup,
// it must not even read the checkout.
func (f *Fork) Check(command string) (moved string, env []string) {
	if f == nil {
		return command, nil
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		ours := strings.HasPrefix(name, "RALPH_") || shell.Among(strings.ToUpper(name), "PATH HOME USERPROFILE")
		if moved := f.Relocate(entry); moved != entry && !ours {
			env = append(env, moved)
		}
	}
	return f.Relocate(command), append(env, f.pythonEnv(command)...)
}
