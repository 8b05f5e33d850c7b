package fork

import (
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
)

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
	return append(env, c.ownCaches()...)
}

// ownCaches gives the copy one beside it in place of each shared cache, since no sandbox binds its checks.
func (c *Copy) ownCaches() (env []string) {
	caches := sharedCaches(c.Top, c.Dir)
	// A check may name a file in cargo's target folder, so that moves only if it must.
	target := cargoFoldersOf(c.Dir).Target
	isShared := target != "" && !disk.Within(c.Top, target)
	if isShared && (c.Relocate(target) != target || !cargoHasBuildFolder(c.Dir)) {
		caches["CARGO_TARGET_DIR"] = target
	}
	for variable, shared := range caches {
		own := c.Relocate(shared)
		if own == shared {
			own = filepath.Join(c.Top+"-caches", variable)
		}
		env = append(env, variable+"="+own)
	}
	return env
}
