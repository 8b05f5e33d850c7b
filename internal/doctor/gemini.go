package doctor

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"ralph-loop/plugin"
)

func (e *exam) gemini(l levels) {
	system := e.systemDir("gemini-cli", "GeminiCli", `C:\ProgramData\gemini-cli`)
	userFile := l.user.Entry
	all := readLayers(
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json")),
		l.project.Entry,
		userFile,
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(system, "system-defaults.json")),
	)
	e.readable(all)
	if on, path := all.get("hooksConfig.enabled"); on.Type == gjson.False {
		e.fail("hooks are disabled by hooksConfig.enabled in "+path, "remove that setting")
	}
	for _, settings := range all {
		for _, name := range settings.json.Get("hooksConfig.disabled").Array() {
			if name.Str == "ralph-loop" || plugin.IsOwnHook(name.Str) {
				e.fail("our hooks are disabled by hooksConfig.disabled in "+settings.path, "type /hooks enable ralph-loop in Gemini CLI")
			}
		}
	}
	e.rivalHooks(all, "AfterAgent")
	for _, dir := range filesIn(filepath.Join(l.user.Dir, "extensions")) {
		if name := filepath.Base(dir); name == "ralph" || isRival(name) {
			e.note("the extension "+name+" is a rival loop, unless you have disabled it", "run `gemini extensions uninstall "+name+"`")
		}
	}
	if on, _ := all.get("security.folderTrust.enabled"); on.Type != gjson.False {
		e.geminiTrust(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(l.user.Dir, "trustedFolders.json")))
	}
	if off, _ := all.get("model.disableLoopDetection"); !off.Bool() {
		e.note("Gemini CLI's own loop detection ends a run silently after five identical tool calls or replies; /ralph-loop --resume carries on",
			`to turn it off, set "model": {"disableLoopDetection": true} in `+userFile)
	}
}

// geminiTrust applies Gemini's rule: the longest path that covers the project decides.
func (e *exam) geminiTrust(rulesFile string) {
	switch os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") {
	case "true":
		return
	case "false":
		e.fail("GEMINI_CLI_TRUST_WORKSPACE makes this folder untrusted, so no hook runs", "unset that variable")
		return
	}
	rules, _ := readLayers(rulesFile).get("@this")
	longest, trust := "", ""
	for path, level := range rules.Map() {
		covers := path
		if level.Str == "TRUST_PARENT" {
			covers = filepath.Dir(path)
		}
		if inside, err := filepath.Rel(realPath(covers), realPath(e.project)); err == nil && filepath.IsLocal(inside) && len(path) > len(longest) {
			longest, trust = path, level.Str
		}
	}
	switch trust {
	case "":
		e.note("this folder is not trusted yet, and no hook runs until it is", "start gemini here, and trust the folder when it asks")
	case "DO_NOT_TRUST":
		e.fail(rulesFile+" makes this folder untrusted, so no hook runs", "type /permissions in Gemini CLI, and trust the folder")
	}
}
