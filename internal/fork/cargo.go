package fork

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

// cargoFolders are where cargo is told to put what it finishes, and its work towards that.
// Either is empty if each copy of a project has its own by default.
type cargoFolders struct{ Target, Build string }

// cargoFoldersOf reads them for commands in dir. The environment wins, then the nearest settings.
func cargoFoldersOf(dir string) cargoFolders {
	home, _ := os.UserHomeDir()
	cargoHome := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	var found cargoFolders
	take := func(base, target, build string) {
		if found.Target == "" && target != "" {
			found.Target = disk.Resolve(base, target)
		}
		if found.Build == "" && build != "" {
			found.Build = disk.Resolve(base, strings.ReplaceAll(build, "{cargo-cache-home}", cargoHome))
		}
	}
	target := cmp.Or(os.Getenv("CARGO_TARGET_DIR"), os.Getenv("CARGO_BUILD_TARGET_DIR"))
	take(dir, target, os.Getenv("CARGO_BUILD_BUILD_DIR"))
	var folders []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	seen := map[string]bool{}
	for _, folder := range append(folders, cargoHome) {
		readCargoSettings(filepath.Join(folder, "config"), seen, take)
		readCargoSettings(filepath.Join(folder, "config.toml"), seen, take)
	}
	if found.Build = cmp.Or(found.Build, found.Target); strings.Contains(found.Build, "{workspace-") {
		found.Build = ""
	}
	return found
}

// readCargoSettings offers a file's folders, then those of what it includes. One that is wrong is cargo's to report.
func readCargoSettings(file string, seen map[string]bool, take func(base, target, build string)) {
	content, err := disk.Read(file)
	if err != nil || seen[file] {
		return
	}
	seen[file] = true
	var settings struct {
		Include []any `toml:"include"`
		Build   struct {
			TargetDir string `toml:"target-dir"`
			BuildDir  string `toml:"build-dir"`
		} `toml:"build"`
	}
	_ = toml.Unmarshal(content, &settings)
	folder := filepath.Dir(file)
	take(filepath.Dir(folder), settings.Build.TargetDir, settings.Build.BuildDir)
	for _, included := range slices.Backward(settings.Include) {
		if table, isTable := included.(map[string]any); isTable {
			included = table["path"]
		}
		if name, isText := included.(string); isText {
			readCargoSettings(disk.Resolve(folder, name), seen, take)
		}
	}
}

// cargoHasBuildFolder reports whether the cargo that runs in dir can build apart from its target folder.
func cargoHasBuildFolder(dir string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var said strings.Builder
	cmd := exec.Command("cargo", "--version")
	cmd.Dir, cmd.Stdout = dir, &said
	_ = proc.Run(ctx, cmd)
	return !text.IsOlder(text.VersionIn(said.String()), "1.91")
}
