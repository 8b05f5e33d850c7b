package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/plugin"
)

// Claude Code's ids for our plugin, as Install writes it and as the marketplace serves it.
const (
	installedID   = "ralph-loop-local@skills-dir"
	marketplaceID = "ralph-loop@ralph-loop"
)

// claudeSettings returns every level, and the administrator's alone.
func (e *exam) claudeSettings(l levels) (all, managed layers) {
	dir := e.systemDir("claude-code", "ClaudeCode", `C:\Program Files\ClaudeCode`)
	paths := slices.DeleteFunc(filesIn(filepath.Join(dir, "managed-settings.d")), func(path string) bool {
		return filepath.Ext(path) != ".json"
	})
	slices.Reverse(paths)
	managed = readLayers(append(paths, filepath.Join(dir, "managed-settings.json"))...)
	return slices.Concat(managed, readLayers(
		filepath.Join(l.project.Dir, "settings.local.json"),
		filepath.Join(l.project.Dir, "settings.json"),
		filepath.Join(l.user.Dir, "settings.json"),
	)), managed
}

// marketplace returns the plugin that Claude Code installed from our marketplace, if there is one.
func (e *exam) marketplace(l levels) []plugin.Setup {
	record := readLayers(filepath.Join(l.user.Dir, "plugins", "installed_plugins.json"))
	installs, _ := record.get("plugins." + gjson.Escape(marketplaceID))
	for _, install := range installs.Array() {
		if project := install.Get("projectPath").Str; project == "" || realPath(project) == realPath(e.project) {
			dir := filepath.Join(install.Get("installPath").Str, "plugin", "claude")
			return []plugin.Setup{{
				Host: "claude", Entry: filepath.Join(dir, "hooks.json"),
				Command: []string{"sh", filepath.Join(dir, "launch.sh"), "stop"},
			}}
		}
	}
	return nil
}

func (e *exam) claude(l levels) {
	all, managed := e.claudeSettings(l)
	e.readable(all)
	if off, path := all.get("disableAllHooks"); off.Bool() {
		e.fail("hooks are disabled by disableAllHooks in "+path, "remove that setting")
	}
	if only, path := managed.get("allowManagedHooksOnly"); only.Bool() {
		e.fail("our hooks are disabled by allowManagedHooksOnly in "+path, "ask your administrator, or use `ralph-loop run`")
	}
	e.claudePluginOn(l, all, managed)
	e.claudeRivals(l, all)
	limit, _ := all.get("env." + plugin.BlockCapVariable)
	if limit := cmp.Or(limit.String(), os.Getenv(plugin.BlockCapVariable), "8"); limit != "0" {
		e.note("Claude Code's block cap pauses a loop after "+limit+" continuations in a row with no tool call",
			"to lift it, run `ralph-loop install --host claude --raise-block-cap`")
	}
}

// claudePluginOn is content if any one of our registrations would load.
func (e *exam) claudePluginOn(l levels, all, managed layers) {
	var fault, fix string
	for _, setup := range l.installed {
		id := installedID
		if setup.Binary == "" {
			id = marketplaceID
		}
		const scan = `#(source=="skills-dir")`
		allowed, allowPath := managed.get("strictKnownMarketplaces")
		blocked, blockPath := managed.get("blockedMarketplaces." + scan)
		switch on, path := all.get("enabledPlugins." + gjson.Escape(id)); {
		case on.Type == gjson.False:
			fault, fix = "the plugin "+id+" is disabled in "+path, "run `claude plugin enable "+id+"`, or remove that setting"
		case id == installedID && (blocked.Exists() || allowed.IsArray() && !allowed.Get(scan).Exists()):
			fault, fix = "plugins in the skills folder are disabled by "+cmp.Or(blockPath, allowPath), "ask your administrator to allow the source skills-dir"
		default:
			return
		}
	}
	e.fail(fault, fix)
}

func (e *exam) claudeRivals(l levels, all layers) {
	var ids []string
	for _, settings := range all {
		for _, id := range settings.json.Get("enabledPlugins.@keys").Array() {
			ids = append(ids, id.Str)
		}
	}
	// A plugin in a skills folder is on unless a setting says otherwise.
	for _, dir := range append(filesIn(filepath.Join(l.user.Dir, "skills")), filesIn(filepath.Join(l.project.Dir, "skills"))...) {
		if name, _ := readLayers(filepath.Join(dir, ".claude-plugin", "plugin.json")).get("name"); name.Exists() {
			ids = append(ids, name.Str+"@skills-dir")
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		name, _, _ := strings.Cut(id, "@")
		if on, _ := all.get("enabledPlugins." + gjson.Escape(id)); on.Type != gjson.False && isRival(name) && id != installedID && id != marketplaceID {
			e.fail("the rival loop plugin "+id+" is on, and competes for the same commands and stops", "run `claude plugin disable "+id+"`")
		}
	}
	e.rivalHooks(all, "Stop")
}
