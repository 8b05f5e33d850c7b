package claude

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

// install describes a plugin in the skills folder, which Claude Code loads with no change to any settings.
// It holds commands and no SKILL.md, because OpenCode would offer those to its model.
func install(p host.Place) host.Installation {
	in := p.Installation(userDir(), ".claude")
	root := filepath.Join(in.Dir, "skills", "ralph-loop")
	in.HooksFile, in.CapFile = filepath.Join(root, "hooks", "hooks.json"), filepath.Join(in.Dir, "settings.json")
	in.Hooks = slices.Concat(
		p.Hooks("claude", host.LongSeconds, "Stop", "UserPromptExpansion"),
		p.Hooks("claude", host.ShortSeconds, "StopFailure", "UserPromptSubmit", "PreToolUse"),
		p.Hooks("claude", host.ShortSeconds, "SessionStart", "SessionEnd"))
	events := map[string][]host.Group{}
	for i := range in.Hooks {
		hook := &in.Hooks[i]
		if hook.Event == "UserPromptExpansion" {
			hook.Matcher = "^(.*:)?(ralph-loop|cancel-ralph)$"
		}
		if runtime.GOOS == "windows" {
			// There the shell may be Git Bash or PowerShell. With its arguments dropped, the binary is still the hook.
			hook.Command, hook.Args = p.Binary, p.HookArgs("claude")
		}
		events[hook.Event] = []host.Group{hook.Group()}
	}
	for _, command := range p.Commands {
		path := filepath.Join(root, "commands", command.Field("name")+".md")
		in.Files = append(in.Files, host.File{Path: path, Content: string(command)})
	}
	hooks := host.ToJSON(map[string]any{"description": host.Mark, "hooks": events}, "  ") + "\n"
	// The manifest comes last, so that a half-written plugin never loads.
	in.Files = append(in.Files, host.File{Path: in.HooksFile, Content: hooks},
		host.File{Path: filepath.Join(root, manifestFile), Content: fmt.Sprintf(manifest, p.Version)})
	return in
}

const manifestFile = ".claude-plugin/plugin.json"

// The plugin is not called ralph-loop, because the official one is. Claude Code would load that in its
// place, or nothing at all if that one is disabled. Nor does its name start with "ralph": Tab would complete
// /ralph to the shortest of the commands that have the plugin's name in front, which is loop-plan.
const manifest = `{
  "name": "local-ralph-loop",
  "version": %q,
  "description": "Keeps the agent working until a task is really done. ` + host.Mark + `",
  "author": {"name": "The ralph-loop authors"},
  "license": "MIT"
}
`

// Claude Code's ids for our plugin, as Install writes it and as the marketplace serves it.
const (
	installedID   = "local-ralph-loop@skills-dir"
	marketplaceID = "ralph-loop@ralph-loop"
)

// marketplace returns the plugin that Claude Code installed from our marketplace, if there is one.
func marketplace(c host.Checkup) []host.Setup {
	record := host.ReadSettings(filepath.Join(c.User.Dir, "plugins", "installed_plugins.json"))
	installs, _ := record.Get("plugins." + gjson.Escape(marketplaceID))
	for _, install := range installs.Array() {
		if project := install.Get("projectPath").Str; project == "" || disk.Same(project, c.Root) {
			dir := filepath.Join(install.Get("installPath").Str, "plugin", "claude")
			return []host.Setup{{
				Host: "claude", Entry: filepath.Join(dir, "hooks.json"),
				Command: []string{"sh", filepath.Join(dir, "launch.sh"), "stop"},
			}}
		}
	}
	return nil
}

func doctor(c host.Checkup) {
	managed := managedSettings(c.System)
	all := slices.Concat(managed, projectSettings(c.Root, nil), host.ReadSettings(settingsIn(c.User.Dir)))
	c.Readable(all)
	c.Fail(host.DisableAllHooks(all), "remove that setting")
	c.Fail(managedHooksOnly(managed), host.AskAdministrator)
	checkPluginOn(c, all, managed)
	checkRivals(c, all)
	set, _ := all.Get("env." + BlockCapVariable)
	if limit := cmp.Or(set.String(), os.Getenv(BlockCapVariable), strconv.Itoa(defaultBlockCap)); limit != "0" {
		c.Note("Claude Code's block cap pauses a loop after "+limit+" continuations in a row with no tool call",
			"to lift it, run `ralph-loop install --host claude --raise-block-cap`")
	}
}

// checkPluginOn is content if any one of our registrations would load.
func checkPluginOn(c host.Checkup, all, managed host.Settings) {
	var fault, fix string
	for _, setup := range c.Installed {
		id := installedID
		if setup.Binary == "" {
			id = marketplaceID
		}
		const scan = `#(source=="skills-dir")`
		allowed, allowPath := managed.Get("strictKnownMarketplaces")
		blocked, blockPath := managed.Get("blockedMarketplaces." + scan)
		switch on, path := all.Get("enabledPlugins." + gjson.Escape(id)); {
		case on.Type == gjson.False:
			fault = "the plugin " + id + " is disabled in " + path
			fix = "run `claude plugin enable " + id + "`, or remove that setting"
		case id == installedID && (blocked.Exists() || allowed.IsArray() && !allowed.Get(scan).Exists()):
			fault = "plugins in the skills folder are disabled by " + cmp.Or(blockPath, allowPath)
			fix = "ask your administrator to allow the source skills-dir"
		default:
			return
		}
	}
	c.Fail(fault, fix)
}

func checkRivals(c host.Checkup, all host.Settings) {
	var ids []string
	for _, settings := range all {
		for _, id := range settings.JSON.Get("enabledPlugins.@keys").Array() {
			ids = append(ids, id.Str)
		}
	}
	// A plugin in a skills folder is on unless a setting says otherwise.
	for _, dir := range host.FilesIn(filepath.Join(c.User.Dir, "skills"), filepath.Join(c.Project.Dir, "skills")) {
		if name, _ := host.ReadSettings(filepath.Join(dir, manifestFile)).Get("name"); name.Exists() {
			ids = append(ids, name.Str+"@skills-dir")
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		name, _, _ := strings.Cut(id, "@")
		on, _ := all.Get("enabledPlugins." + gjson.Escape(id))
		if on.Type != gjson.False && host.IsRival(name) && id != installedID && id != marketplaceID {
			c.Fail("the rival loop plugin "+id+" is on, and competes for the same commands and stops",
				"run `claude plugin disable "+id+"`")
		}
	}
	c.RivalHooks(all, "Stop")
}
