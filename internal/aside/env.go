package aside

import (
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/isolate"
	"ralph-loop/internal/shell"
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
	into := isolate.Into(c.from)
	if paths := isolate.PythonPath(c.venvs, func(path string) string { return c.Relocate(into(path)) }); paths != "" {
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
	return append(env, c.cacheEnv()...)
}

// cacheEnv gives the copy its own in place of each shared cache.
func (c *Copy) cacheEnv() (env []string) {
	caches := isolate.SharedCaches(c.to, c.Dir)
	// A check may name a file in cargo's target folder, so that moves only if it must.
	target := isolate.CargoFoldersOf(c.Dir).Target
	isShared := target != "" && !disk.Within(c.to, target)
	if isShared && (c.Relocate(target) != target || !isolate.CargoHasBuildFolder(c.Dir)) {
		caches["CARGO_TARGET_DIR"] = target
	}
	for variable, shared := range caches {
		own := c.Relocate(shared)
		if own == shared {
			own = filepath.Join(c.to+"-caches", variable)
		}
		env = append(env, variable+"="+own)
	}
	return env
}
