package plugin

import (
	"path/filepath"
	"strings"
)

// codexExitSeconds is the most that Codex allows a hook at an interrupt or an exit; more draws a warning.
const codexExitSeconds = 3

// codex adds hooks to hooks.json, and skills beside it. Codex also reads skills from .agents, but so
// do OpenCode and Gemini CLI, which would offer them to their models.
//
// Codex trusts a hook by its position and a hash of its fields. Rewriting an entry would silently turn
// the hook off for everyone who upgrades, so one that 0.1.0 wrote stays as it is.
func codex(p place) host {
	h := host{name: "codex", title: "Codex", userDir: folder("CODEX_HOME", filepath.Join(p.home, ".codex"))}
	h.dir = p.settingsDir(h.userDir, ".codex")
	h.hooksFile = filepath.Join(h.dir, "hooks.json")
	line := shellLine(p.binary, hookArgs(h.name, p.via()))
	on := func(event string, seconds int) hook {
		return hook{
			event:     event,
			handler:   handler{Type: "command", Command: line, Timeout: seconds},
			alsoRight: &handler{Type: "command", Command: withoutEnding(line), Timeout: seconds},
		}
	}
	h.hooks = []hook{
		on("Stop", longSeconds),
		on("UserPromptSubmit", longSeconds),
		on("PreToolUse", shortSeconds),
		on("SessionStart", shortSeconds),
		on("SessionEnd", codexExitSeconds),
		on("Interrupt", codexExitSeconds),
	}
	for _, c := range []command{loopCommand, cancelCommand, planCommand} {
		h.files = append(h.files, codexSkill(filepath.Join(h.dir, "skills", c.field("name")), c)...)
	}
	h.advice = `it skips hooks until you trust them. Start codex, trust the new hooks when it asks (or in /hooks), and type $ralph-loop "your task"`
	h.shiftWarning = "Codex trusts a hook by its position, so start it once and trust again the hooks that came after ours."
	return h
}

func codexSkill(dir string, c command) []asset {
	skill := asset{
		path: filepath.Join(dir, "SKILL.md"),
		content: "---\n# " + mark + "\nname: " + c.field("name") + "\ndescription: " + c.field("description") + "\n---\n" +
			strings.ReplaceAll(c.body(), "`/ralph-loop ", "`$ralph-loop ") + "\n",
		optional: c == planCommand,
	}
	if standing, _ := skill.standing(); standing == foreign {
		return []asset{skill} // Our policy file would change the other tool's skill.
	}
	policy := asset{
		path:    filepath.Join(dir, "agents", "openai.yaml"),
		content: "# " + mark + "\npolicy:\n  allow_implicit_invocation: false\n",
	}
	return []asset{policy, skill}
}
