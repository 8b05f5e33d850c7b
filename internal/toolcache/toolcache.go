// Package toolcache keeps our copies of a project out of the caches that would take one copy for another.
//
// golangci-lint remembers a finding with the path where it was first seen, and applies exclusions to that path.
// Cargo, with one build folder for all projects, runs the binary of whichever copy was built last.
package toolcache

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ralph-loop/internal/disk"
	"ralph-loop/state"
)

// Env gives commands in dir a folder of their own in each shared cache. It is empty in the user's own checkout.
func Env(dir string) (env []string) {
	for variable, folder := range ownFolders(dir) {
		env = append(env, variable+"="+folder)
	}
	return env
}

// Remove deletes those folders. The tree must still be there, since its settings may say where they are.
func Remove(dir string) {
	for _, folder := range ownFolders(dir) {
		_ = os.RemoveAll(folder)
		// This fails while another tree has a folder there.
		_ = os.Remove(filepath.Dir(folder))
	}
}

// ownFolders lie inside the shared caches, since an agent's sandbox may allow those and little else.
func ownFolders(dir string) map[string]string {
	top := state.OwnTree(dir)
	if top == "" {
		return nil
	}
	folders := Shared(top, dir)
	for variable, folder := range folders {
		folders[variable] = filepath.Join(folder, "ralph-loop", state.Hash([]byte(disk.Key(top))))
	}
	return folders
}

// Shared returns the caches outside the work tree at top that commands in dir use, by the variable that moves each.
func Shared(top, dir string) map[string]string {
	target, build := cargoFolders(dir)
	folders := map[string]string{
		"GOLANGCI_LINT_CACHE": golangciFolder(), "CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": build,
	}
	for variable, folder := range folders {
		if !filepath.IsAbs(folder) || disk.Within(top, folder) {
			delete(folders, variable)
		}
	}
	return folders
}

func golangciFolder() string {
	caches, _ := os.UserCacheDir()
	return cmp.Or(os.Getenv("GOLANGCI_LINT_CACHE"), filepath.Join(caches, "golangci-lint"))
}

// cargoFolders returns the folders that cargo is told to build in. The environment wins, then the nearest settings.
func cargoFolders(dir string) (target, build string) {
	home, _ := os.UserHomeDir()
	cargoHome := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	resolve := func(base, folder string) string {
		if folder == "" {
			return ""
		}
		return disk.Resolve(base, strings.ReplaceAll(folder, "{cargo-cache-home}", cargoHome))
	}
	target = resolve(dir, cmp.Or(os.Getenv("CARGO_TARGET_DIR"), os.Getenv("CARGO_BUILD_TARGET_DIR")))
	build = resolve(dir, os.Getenv("CARGO_BUILD_BUILD_DIR"))
	var folders []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	for _, folder := range append(folders, cargoHome) {
		settings := readCargoSettings(folder)
		target = cmp.Or(target, resolve(filepath.Dir(folder), settings.Build.TargetDir))
		build = cmp.Or(build, resolve(filepath.Dir(folder), settings.Build.BuildDir))
	}
	if strings.Contains(build, "{workspace-") {
		// With such a placeholder, each copy has its own already.
		build = ""
	}
	return target, build
}

type cargoSettings struct {
	Build struct {
		TargetDir string `toml:"target-dir"`
		BuildDir  string `toml:"build-dir"`
	} `toml:"build"`
}

// readCargoSettings leaves a file that is wrong for cargo to report.
func readCargoSettings(folder string) (settings cargoSettings) {
	content, err := disk.ReadText(filepath.Join(folder, "config"))
	if err != nil {
		content, _ = disk.ReadText(filepath.Join(folder, "config.toml"))
	}
	_ = toml.Unmarshal([]byte(content), &settings)
	return settings
}
