package copilot

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

func userDir() string { return host.Folder("COPILOT_HOME", host.InHome(".copilot")) }

// install writes a file of hooks, and a skill for each command.
func install(p host.Place) host.Installation {
	in := p.Installation(userDir(), ".github")
	in.HooksFile = filepath.Join(in.Dir, "hooks", "ralph-loop.json")
	in.Sign = in.HooksFile
	in.Hooks = slices.Concat(
		p.Hooks("copilot", host.LongSeconds, "Stop", "UserPromptSubmit"),
		p.Hooks("copilot", host.ShortSeconds, "SessionStart", "SessionEnd"),
		// Any exit status but 0 refuses the call.
		[]host.Hook{p.Hooks("copilot", host.ShortSeconds, "PreToolUse")[0].NeverFailing()})
	for _, command := range p.Commands {
		skill := command.Skill(in.Dir, "disable-model-invocation: true\n", command.Body()+midTurnAdvice(command))
		in.Files = append(in.Files, skill)
	}
	in.Files = append(in.Files, host.File{Path: in.HooksFile, Content: hooksFile(in.Hooks...)})
	return in
}

// midTurnAdvice is for a command that is typed during a turn, which can reach the model and not the hook.
func midTurnAdvice(command host.CommandFile) string {
	const exception = "\nThe exception is a command that arrives in the middle of a [ralph-loop] pass: "
	switch command.Field("name") {
	case host.CancelCommand:
		return exception + "the loop is cancelled as soon as you end your turn, so stop working, " +
			"and say in one line where things stand."
	case host.LoopCommand:
		return exception + "tell the user that `ralph-loop status` works in a second terminal, and carry on."
	}
	return ""
}

func hooksFile(hooks ...host.Hook) string {
	events := map[string][]map[string]any{}
	for _, hook := range hooks {
		entry := map[string]any{"type": "command", "command": hook.Command, "timeoutSec": hook.Timeout}
		if hook.Matcher != "" {
			entry["matcher"] = hook.Matcher
		}
		events[hook.Event] = append(events[hook.Event], entry)
	}
	return host.ToJSON(map[string]any{"version": 1, "description": host.Mark, "hooks": events}, "  ") + "\n"
}

// readSettings returns the project's and then the user's, who keeps them in dir.
func readSettings(root, dir string) host.Settings {
	return append(projectSettings(root), host.ReadSettings(filepath.Join(dir, "settings.json"))...)
}

func projectSettings(root string) host.Settings {
	return host.ReadSettings(
		filepath.Join(root, ".github", "copilot", "settings.local.json"),
		filepath.Join(root, ".github", "copilot", "settings.json"),
		filepath.Join(root, ".claude", "settings.local.json"),
		filepath.Join(root, ".claude", "settings.json"))
}

func doctor(c host.Checkup) {
	all := readSettings(c.Root, c.User.Dir)
	c.Readable(all)
	c.Fail(host.DisableAllHooks(all), "remove that setting")
	checkRivals(c, all)
	if !c.User.Present && !isTrusted(c) {
		c.Note("this folder is not trusted yet, and its hooks do not run until it is",
			"start copilot here, and trust the folder when it asks")
	}
	c.Note("Copilot CLI's block cap pauses a loop after "+strconv.Itoa(blockCap+1)+" passes in a row; "+
		"/ralph-loop --resume carries on", "for a longer loop, use `ralph-loop run --host copilot`")
}

func checkRivals(c host.Checkup, all host.Settings) {
	plugins, path := all.Get("enabledPlugins")
	plugins.ForEach(func(id, on gjson.Result) bool {
		if on.Bool() && host.IsRival(id.Str) && id.Str != "ralph-loop@ralph-loop" {
			c.Fail("the rival loop plugin "+id.Str+" is on in "+path, "run `copilot plugin uninstall "+id.Str+"`")
		}
		return true
	})
	files := slices.DeleteFunc(host.FilesIn(filepath.Join(c.Project.Dir, "hooks"), filepath.Join(c.User.Dir, "hooks")),
		func(path string) bool { return filepath.Ext(path) != ".json" })
	for _, event := range []string{"Stop", "agentStop"} {
		c.RivalHooks(slices.Concat(all, host.ReadSettings(files...)), event)
	}
}

func isTrusted(c host.Checkup) bool {
	folders, _ := host.ReadSettings(filepath.Join(c.User.Dir, "config.json")).Get("trustedFolders")
	return os.Getenv("COPILOT_ALLOW_ALL") == "true" || slices.ContainsFunc(folders.Array(), func(f gjson.Result) bool {
		return disk.Within(disk.RealPath(f.Str), disk.RealPath(c.Root))
	})
}
