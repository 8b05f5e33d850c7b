package isolate

import (
	"cmp"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
)

// SharedCaches returns those outside the work tree at top that commands in dir use, by the variable that moves each.
func SharedCaches(top, dir string) map[string]string {
	caches, _ := os.UserCacheDir()
	folders := map[string]string{
		// It keeps a finding with the path where it was first seen, and applies exclusions to that path.
		"GOLANGCI_LINT_CACHE": cmp.Or(os.Getenv("GOLANGCI_LINT_CACHE"), filepath.Join(caches, "golangci-lint")),
		// Cargo runs the binary of whichever copy was built last. The target folder stays, since checks name its files.
		"CARGO_BUILD_BUILD_DIR": CargoFoldersOf(dir).Build,
	}
	for variable, folder := range folders {
		if !filepath.IsAbs(folder) || disk.Within(top, folder) {
			delete(folders, variable)
		}
	}
	return folders
}
