package fork

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ralph-loop/internal/disk"
)

// Some tools confuse two copies of a project that share a cache. Golangci-lint keeps a finding with the path where it
// was first seen, and cargo runs the binary of whichever copy was built last.
const lintCache, cargoTarget, cargoBuild = "GOLANGCI_LINT_CACHE", "CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"

// findCaches gives the fork its own in place of each that it would share with the checkout.
func (f *Fork) findCaches() {
	checkout := cmp.Or(f.checkout, f.Top)
	root := filepath.Join(checkout, f.prefix)
	isRust := disk.Exists(filepath.Join(root, "Cargo.toml")) || disk.Exists(filepath.Join(checkout, "Cargo.toml"))
	f.caches = sharedCaches(checkout, root)
	target := f.caches[cargoTarget]
	for variable, shared := range f.caches {
		switch moved := f.Relocate(shared); {
		case moved != shared && !f.holdsHome():
			f.caches[variable] = moved
		case filepath.Base(filepath.Dir(f.Top)) == copyFolder:
			f.caches[variable] = filepath.Join(f.Top+"-caches", variable)
		default:
			// An agent's sandbox may allow the shared one and little else.
			f.caches[variable] = filepath.Join(shared, "ralph-loop", filepath.Base(f.Top))
		}
	}
	// A check may name a binary in the target folder. In a project without Rust, that is one of the user's tools.
	if isRust && target != "" && !disk.Within(target, checkout) {
		f.aliases = append(aliasesOf(target, f.caches[cargoTarget]), f.aliases...)
	}
}

func (f *Fork) cacheEnv() (env []string) {
	for variable, own := range f.caches {
		env = append(env, variable+"="+own)
	}
	return env
}

func (f *Fork) removeCaches() {
	for _, own := range f.caches {
		if !disk.Within(f.Top, own) {
			_ = os.RemoveAll(own)
			// This fails while another fork has a folder there.
			_ = os.Remove(filepath.Dir(own))
		}
	}
}

// sharedCaches returns those that commands in dir would use from any copy of the work tree at top, by the variable
// that moves each. The environment wins, then the nearest settings.
func sharedCaches(top, dir string) map[string]string {
	home, _ := os.UserHomeDir()
	cargoHome := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	folders, isSet := map[string]string{}, map[string]bool{}
	take := func(variable, base, value string) {
		value = strings.ReplaceAll(value, "{cargo-cache-home}", cargoHome)
		folder := disk.Resolve(base, value)
		goesAlong := !filepath.IsAbs(value) && disk.Within(top, base) && disk.Within(top, folder)
		if value != "" && !isSet[variable] && !goesAlong && !strings.Contains(value, "{workspace-") {
			folders[variable] = folder
		}
		isSet[variable] = isSet[variable] || value != ""
	}
	caches, _ := os.UserCacheDir()
	take(lintCache, dir, cmp.Or(os.Getenv(lintCache), filepath.Join(caches, "golangci-lint")))
	take(cargoTarget, dir, cmp.Or(os.Getenv(cargoTarget), os.Getenv("CARGO_BUILD_TARGET_DIR")))
	take(cargoBuild, dir, os.Getenv(cargoBuild))
	var places []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		places = append(places, filepath.Join(dir, ".cargo"))
	}
	seen := map[string]bool{}
	for _, folder := range append(places, cargoHome) {
		readCargoSettings(filepath.Join(folder, "config"), seen, take)
		readCargoSettings(filepath.Join(folder, "config.toml"), seen, take)
	}
	return folders
}

// readCargoSettings offers a file's folders, then those of what it includes. One that is wrong is cargo's to report.
func readCargoSettings(file string, seen map[string]bool, take func(variable, base, value string)) {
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
	take(cargoTarget, filepath.Dir(folder), settings.Build.TargetDir)
	take(cargoBuild, filepath.Dir(folder), settings.Build.BuildDir)
	for _, included := range slices.Backward(settings.Include) {
		if table, isTable := included.(map[string]any); isTable {
			included = table["path"]
		}
		if name, isText := included.(string); isText {
			readCargoSettings(disk.Resolve(folder, name), seen, take)
		}
	}
}
