package fork

import (
	"cmp"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
)

// sharedCaches returns those outside the work tree at top that commands in dir use, by the variable that moves each.
func sharedCaches(top, dir string) map[string]string {
	caches, _ := os.UserCacheDir()
	folders := map[string]string{
		// It keeps a finding with the path where it was first seen, and applies exclusions to that path.
		"GOLANGCI_LINT_CACHE": cmp.Or(os.Getenv("GOLANGCI_LINT_CACHE"), filepath.Join(caches, "golangci-lint")),
		// Cargo runs the binary of whichever copy was built last. The target folder stays, since checks name its files.
		"CARGO_BUILD_BUILD_DIR": cargoFoldersOf(dir).Build,
	}
	for variable, folder := range folders {
		if !filepath.IsAbs(folder) || disk.Within(top, folder) {
			delete(folders, variable)
		}
	}
	return folders
}

// cacheEnv gives the fork its own in place of each shared cache.
func (f *Fork) cacheEnv() (env []string) {
	for variable, shared := range sharedCaches(f.Top, f.Dir) {
		env = append(env, variable+"="+f.ownCache(shared))
	}
	return env
}

// removeCaches needs the fork to be there still, since its settings may say where they are.
func (f *Fork) removeCaches() {
	for _, shared := range sharedCaches(f.Top, f.Dir) {
		folder := f.ownCache(shared)
		_ = os.RemoveAll(folder)
		// This fails while another fork has a folder there.
		_ = os.Remove(filepath.Dir(folder))
	}
}

// ownCache lies inside the shared one, since an agent's sandbox may allow that and little else.
func (f *Fork) ownCache(shared string) string {
	return filepath.Join(shared, "ralph-loop", filepath.Base(f.Top))
}
