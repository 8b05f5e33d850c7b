package plugin

import "path/filepath"

// gemini adds hooks to settings.json, which unlike an extension works for one project too.
func gemini(p place) host {
	h := host{name: "gemini", title: "Gemini CLI", userDir: filepath.Join(folder("GEMINI_CLI_HOME", p.home), ".gemini")}
	h.dir = p.settingsDir(h.userDir, ".gemini")
	h.hooksFile = filepath.Join(h.dir, "settings.json")
	line := shellLine(p.binary, hookArgs(h.name, p.via()))
	on := func(event string, seconds int) hook {
		return hook{event: event, handler: handler{Name: "ralph-loop", Type: "command", Command: line, Timeout: seconds * 1000}}
	}
	h.hooks = []hook{
		on("AfterAgent", longSeconds),
		on("BeforeAgent", longSeconds),
		on("BeforeTool", shortSeconds),
		on("SessionStart", shortSeconds),
		on("SessionEnd", shortSeconds),
	}
	// With no {{args}} in a prompt, Gemini appends the line as it was typed, but only if it has
	// arguments. So the hook knows a command by the tag.
	h.files = []asset{
		geminiCommand(h.dir, loopCommand, "[ralph-loop]\n"),
		geminiCommand(h.dir, cancelCommand, "[cancel-ralph]\n"),
		geminiCommand(h.dir, planCommand, ""),
	}
	h.advice = `start a new session in a folder that you trust, and type /ralph-loop "your task"`
	return h
}

func geminiCommand(dir string, c command, prefix string) asset {
	return asset{
		path: filepath.Join(dir, "commands", c.field("name")+".toml"),
		// A JSON string is also a TOML string.
		content:  "# " + mark + "\ndescription = " + toJSON(c.field("description"), "") + "\nprompt = " + toJSON(prefix+c.body(), "") + "\n",
		optional: c == planCommand,
	}
}
