package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/host"
)

func userDir() string { return host.Folder("CLAUDE_CONFIG_DIR", host.InHome(".claude")) }

func settingsIn(dir string) string { return filepath.Join(dir, "settings.json") }

// managedSettings are the administrator's, which lie under the folder system.
func managedSettings(system string) host.Settings {
	dir := host.SystemDir(system, "claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`)
	paths := slices.DeleteFunc(host.FilesIn(filepath.Join(dir, "managed-settings.d")), func(path string) bool {
		return filepath.Ext(path) != ".json"
	})
	slices.Reverse(paths)
	return host.ReadSettings(append(paths, filepath.Join(dir, "managed-settings.json"))...)
}

// reads reports whether a start with the user's arguments reads a level of the settings.
func reads(given []string, level string) bool {
	const flag = "--setting-sources"
	return len(host.Values(given, flag)) == 0 || strings.Contains(host.LastValue(given, flag), level)
}

// givenSettings are those of --settings, if the user passes it.
func givenSettings(root string, given []string) host.Settings {
	if value := host.LastValue(given, "--settings"); gjson.Valid(value) {
		return host.Settings{{Path: "--settings", JSON: gjson.Parse(value)}}
	} else if value != "" {
		return host.ReadSettings(disk.Resolve(root, value))
	}
	return nil
}

// projectSettings are those that a start in root lays over the user's own, --settings included.
func projectSettings(root string, given []string) host.Settings {
	all := givenSettings(root, given)
	if reads(given, "local") {
		all = append(all, host.ReadSettings(localSettings(root)...)...)
	}
	if reads(given, "project") {
		all = append(all, host.ReadSettings(settingsIn(filepath.Join(root, ".claude")))...)
	}
	return all
}

// localSettings lists the files that git ignores. In a worktree or a subfolder, the main checkout's counts too.
func localSettings(root string) []string {
	const name = ".claude/settings.local.json"
	paths := []string{filepath.Join(root, name)}
	if repo, err := git.Open(root); err == nil && !disk.Same(filepath.Dir(repo.CommonDir), root) {
		paths = append(paths, filepath.Join(filepath.Dir(repo.CommonDir), name))
	}
	return paths
}

func hooksOff(dir string, given []string) string {
	managed := managedSettings("/")
	all := slices.Concat(managed, projectSettings(dir, given))
	if reads(given, "user") {
		all = append(all, host.ReadSettings(settingsIn(userDir()))...)
	}
	return cmp.Or(host.DisableAllHooks(all), managedHooksOnly(managed))
}

func managedHooksOnly(managed host.Settings) string {
	if only, path := managed.Get("allowManagedHooksOnly"); only.Bool() {
		return "our hooks are disabled by allowManagedHooksOnly in " + path
	}
	return ""
}
