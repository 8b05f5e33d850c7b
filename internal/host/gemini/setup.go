package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

func userDir() string { return filepath.Join(host.Folder("GEMINI_CLI_HOME", host.InHome()), ".gemini") }

func systemDir(root string) string {
	return host.SystemDir(root, "gemini-cli", "GeminiCli", `C:\ProgramData\gemini-cli`)
}

// settingsFiles lists them, the one that wins first, for a start in dir.
func settingsFiles(systemRoot, dir string) []string {
	system := systemDir(systemRoot)
	return []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json")),
		filepath.Join(dir, ".gemini", "settings.json"),
		filepath.Join(userDir(), "settings.json"),
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(system, "system-defaults.json")),
	}
}

// install adds hooks to settings.json, which unlike an extension works for one project too.
func install(p host.Place) host.Installation {
	in := p.Installation(userDir(), ".gemini")
	in.HooksFile = filepath.Join(in.Dir, "settings.json")
	in.Hooks = slices.Concat(
		p.Hooks("gemini", host.LongSeconds*1000, stopEvent, promptEvent),
		p.Hooks("gemini", host.ShortSeconds*1000, toolEvent, "SessionStart", "SessionEnd"))
	for i := range in.Hooks {
		in.Hooks[i].Name = "ralph-loop"
	}
	for _, command := range p.Commands {
		name, prompt := command.Field("name"), command.Body()
		if name != host.PlanCommand {
			// With no {{args}} in a prompt, Gemini appends the line as it was typed, but only if it has
			// arguments. So the hook knows a command by the tag.
			prompt = "[" + name + "]\n" + prompt
		}
		in.Files = append(in.Files, host.File{
			Path: filepath.Join(in.Dir, "commands", name+".toml"),
			// A JSON string is also a TOML string.
			Content: "# " + host.Mark + "\ndescription = " + host.ToJSON(command.Field("description"), "") +
				"\nprompt = " + host.ToJSON(prompt, "") + "\n",
			Optional: name == host.PlanCommand,
		})
	}
	in.Advice = `start a new session in a folder that you trust, and type /ralph-loop "your task"`
	return in
}

func doctor(c host.Checkup) {
	all := host.ReadSettings(settingsFiles(c.System, c.Root)...)
	c.Readable(all)
	if on, path := all.Get("hooksConfig.enabled"); on.Type == gjson.False {
		c.Fail("hooks are disabled by hooksConfig.enabled in "+path, "remove that setting")
	}
	for _, settings := range all {
		for _, name := range settings.JSON.Get("hooksConfig.disabled").Array() {
			if name.Str == "ralph-loop" || host.IsOwnHook(name.Str) {
				c.Fail("our hooks are disabled by hooksConfig.disabled in "+settings.Path,
					"type /hooks enable ralph-loop in Gemini CLI")
			}
		}
	}
	c.RivalHooks(all, "AfterAgent")
	for _, dir := range host.FilesIn(filepath.Join(c.User.Dir, "extensions")) {
		if name := filepath.Base(dir); name == "ralph" || host.IsRival(name) {
			c.Note("the extension "+name+" is a rival loop, unless you have disabled it",
				"run `gemini extensions uninstall "+name+"`")
		}
	}
	if on, _ := all.Get("security.folderTrust.enabled"); on.Type != gjson.False {
		checkTrust(c)
	}
	if off, _ := all.Get("model.disableLoopDetection"); !off.Bool() {
		c.Note("Gemini CLI's own loop detection ends a run silently after five identical tool calls or replies; "+
			"/ralph-loop --resume carries on",
			`to turn it off, set "model": {"disableLoopDetection": true} in `+c.User.Entry)
	}
}

// checkTrust applies Gemini's rule: the longest path that covers the project decides.
func checkTrust(c host.Checkup) {
	switch os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") {
	case "true":
		return
	case "false":
		c.Fail("GEMINI_CLI_TRUST_WORKSPACE makes this folder untrusted, so no hook runs", "unset that variable")
		return
	}
	rulesFile := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(c.User.Dir, "trustedFolders.json"))
	rules, _ := host.ReadSettings(rulesFile).Get("@this")
	longest, trust := "", ""
	for path, level := range rules.Map() {
		covers := path
		if level.Str == "TRUST_PARENT" {
			covers = filepath.Dir(path)
		}
		if disk.Within(disk.RealPath(covers), disk.RealPath(c.Root)) && len(path) > len(longest) {
			longest, trust = path, level.Str
		}
	}
	switch trust {
	case "":
		c.Note("this folder is not trusted yet, and no hook runs until it is",
			"start gemini here, and trust the folder when it asks")
	case "DO_NOT_TRUST":
		c.Fail(rulesFile+" makes this folder untrusted, so no hook runs",
			"type /permissions in Gemini CLI, and trust the folder")
	}
}
