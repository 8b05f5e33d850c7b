package plugin

import "path/filepath"

const (
	claudeName = "claude"
	// BlockCapVariable is the setting, under "env", that holds Claude Code's block cap. 0 lifts it.
	BlockCapVariable = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"
)

// claude installs a plugin in the skills folder, which Claude Code loads with no change to any settings.
// It holds commands and no SKILL.md, because OpenCode would offer those to its model.
func claude(p place) host {
	h := host{name: claudeName, title: "Claude Code", userDir: folder("CLAUDE_CONFIG_DIR", filepath.Join(p.home, ".claude"))}
	h.dir = p.settingsDir(h.userDir, ".claude")
	root := filepath.Join(h.dir, "skills", "ralph-loop")
	h.hooksFile = filepath.Join(root, "hooks", "hooks.json")
	h.capFile = filepath.Join(h.dir, "settings.json")
	h.hooks = claudeHooks(p.binary, hookArgs(h.name, p.via()))
	h.files = []asset{
		{path: filepath.Join(root, "commands", "ralph-loop.md"), content: string(loopCommand)},
		{path: filepath.Join(root, "commands", "cancel-ralph.md"), content: string(cancelCommand)},
		{path: filepath.Join(root, "commands", "loop-plan.md"), content: string(planCommand)},
		{path: h.hooksFile, content: claudeHooksFile(h.hooks)},
		// The manifest comes last, so that a half-written plugin never loads.
		{path: filepath.Join(root, ".claude-plugin", "plugin.json"), content: claudeManifest},
	}
	h.advice = `start a new session and type /ralph-loop "your task"`
	if p.project != "" {
		h.advice = `start it in ` + p.project + `, trust the folder, and type /ralph-loop "your task"`
	}
	return h
}

func claudeHooks(program string, args []string) []hook {
	on := func(event, matcher string, seconds int) hook {
		entry := handler{Type: "command", Command: shellLine(program, args), Timeout: seconds}
		if windows {
			// There the shell may be Git Bash or PowerShell. With its arguments dropped, the binary is still the hook.
			entry.Command, entry.Args = program, args
		}
		return hook{event: event, matcher: matcher, handler: entry}
	}
	return []hook{
		on("Stop", "", longSeconds),
		on("StopFailure", "", shortSeconds),
		on("UserPromptExpansion", "^(.*:)?(ralph-loop|cancel-ralph)$", longSeconds),
		on("UserPromptSubmit", "", shortSeconds),
		on("PreToolUse", "", shortSeconds),
		on("SessionStart", "", shortSeconds),
		on("SessionEnd", "", shortSeconds),
	}
}

func claudeHooksFile(hooks []hook) string {
	events := map[string][]group{}
	for _, h := range hooks {
		events[h.event] = []group{h.group()}
	}
	return toJSON(map[string]any{"description": mark, "hooks": events}, "  ") + "\n"
}

// The plugin is not called ralph-loop, because the official one is. Claude Code would load that in its
// place, or nothing at all if that one is disabled.
const claudeManifest = `{
  "name": "ralph-loop-local",
  "version": "` + Version + `",
  "description": "Keeps the agent working until a task is really done. ` + mark + `",
  "author": {"name": "The ralph-loop authors"},
  "license": "MIT"
}
`

const (
	capKey    = "env." + BlockCapVariable
	liftedCap = `"0"`
)

// raiseCap records the value that it replaces, or "" for none.
func (s *settings) raiseCap() error {
	s.open("{}", "env")
	if old := s.get("env", BlockCapVariable); old.Raw() != liftedCap {
		s.before[capKey] = old.Raw()
		s.set(liftedCap, "env", BlockCapVariable)
	}
	return s.failure()
}

// restoreCap leaves alone a cap that the user has set since.
func (s *settings) restoreCap() error {
	switch old, raised := s.before[capKey]; {
	case !raised || s.get("env", BlockCapVariable).Raw() != liftedCap:
	case old == "":
		s.unset("env", BlockCapVariable)
	default:
		s.set(old, "env", BlockCapVariable)
	}
	s.close("env")
	s.close()
	return s.failure()
}
