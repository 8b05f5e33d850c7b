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
	if f.holdsHome() {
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

// holdsHome reports that the repository is the home folder, most of which is not copied.
func (f *Fork) holdsHome() bool {
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc(f.sources, func(top string) bool { return disk.Within(top, disk.RealPath(home)) })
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

// Env is what commands in the copy need on top of our environment, so that they neither read nor write the project.
// installs means that they install packages. It holds after Lay.
func (c *Copy) Env(installs bool) []string {
	_, env := c.Check("")
	env = append(env, "PWD="+c.Dir, "PYTHONDONTWRITEBYTECODE=1", "pnpm_config_verify_deps_before_run=false")
	if !installs && c.hasPython {
		env = append(env, "UV_NO_SYNC=1")
	}
	if installs {
		// An environment on PATH may be the user's, and `pip install -e .` would point it at the copy.
		env = append(env, "PIP_DRY_RUN=1")
		if active := os.Getenv("VIRTUAL_ENV"); active != "" && c.Relocate(active) == active {
			env = append(env, "VIRTUAL_ENV=")
		}
	}
	return append(env, c.cacheEnv()...)
}
