package plugin

import (
	_ "embed" // for go:embed
	"path/filepath"
	"strings"
)

//go:embed opencode/ralph-loop.js
var opencodeShim string

// opencode installs one JavaScript file, which registers its own commands.
func opencode(p place) host {
	usual := filepath.Join(folder("XDG_CONFIG_HOME", filepath.Join(p.home, ".config")), "opencode")
	h := host{name: "opencode", title: "OpenCode", userDir: folder("OPENCODE_CONFIG_DIR", usual)}
	h.dir = p.settingsDir(h.userDir, ".opencode")
	h.files = []asset{{
		path:    filepath.Join(h.dir, "plugins", "ralph-loop.js"),
		content: "// " + mark + "\n" + strings.ReplaceAll(opencodeShim, `"__RALPH_LOOP_BINARY__"`, toJSON(p.binary, "")),
	}}
	h.advice = `restart it and type /ralph-loop "your task"`
	return h
}
