package aside

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/toolcache"
)

// Env is what commands in the copy need on top of our environment, so that they neither read nor write the project.
// It holds after Lay, and leaves PATH alone.
func (c *Copy) Env() []string {
	var env []string
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		ours := strings.HasPrefix(name, "RALPH_") || shell.Among(strings.ToUpper(name), "PATH HOME USERPROFILE")
		if moved := c.Relocate(entry); moved != entry && !ours {
			env = append(env, moved)
		}
	}
	env = append(env, "PWD="+c.Dir, "PYTHONDONTWRITEBYTECODE=1", "pnpm_config_verify_deps_before_run=false")
	if paths := c.pythonPath(); paths != "" {
		env = append(env, "PYTHONPATH="+paths)
	}
	if !c.installs && len(c.venvs) > 0 {
		env = append(env, "UV_NO_SYNC=1")
	}
	if c.installs {
		// An environment on PATH is the user's, and `pip install -e .` would point it at the copy.
		env = append(env, "PIP_DRY_RUN=1")
		if active := os.Getenv("VIRTUAL_ENV"); active != "" && c.Relocate(active) == active {
			env = append(env, "VIRTUAL_ENV=")
		}
	}
	if shared := os.Getenv("UV_PROJECT_ENVIRONMENT"); filepath.IsAbs(shared) && c.Relocate(shared) == shared {
		env = append(env, "UV_PROJECT_ENVIRONMENT="+filepath.Join(c.Dir, ".venv"))
	}
	for variable, shared := range toolcache.Shared(c.to, c.Dir) {
		own := c.Relocate(shared)
		if own == shared {
			own = filepath.Join(c.to+"-caches", variable)
		}
		env = append(env, variable+"="+own)
	}
	return env
}

// pythonPath puts the copy before the folders that editable installs lead to. It is empty if there are none.
func (c *Copy) pythonPath() string {
	var folders []string
	for _, env := range append([]string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}, c.venvs...) {
		if env == "" {
			continue
		}
		sites, _ := filepath.Glob(filepath.Join(env, "lib", "*", "site-packages"))
		for _, site := range append(sites, filepath.Join(env, "Lib", "site-packages")) {
			entries, _ := os.ReadDir(site)
			for _, e := range entries {
				folders = append(folders, c.editableFolders(filepath.Join(site, e.Name()))...)
			}
		}
	}
	if len(folders) == 0 {
		return ""
	}
	slices.Sort(folders)
	folders = append(filepath.SplitList(c.Relocate(os.Getenv("PYTHONPATH"))), slices.Compact(folders)...)
	return strings.Join(folders, string(filepath.ListSeparator))
}

// editableFolders reads a .pth file, which lists folders, or setuptools' finder, which lists packages.
func (c *Copy) editableFolders(file string) (folders []string) {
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
			if moved := c.Relocate(name); moved != name && filepath.IsAbs(name) {
				if isFinder {
					moved = filepath.Dir(moved)
				}
				folders = append(folders, moved)
			}
		}
	}
	return folders
}
