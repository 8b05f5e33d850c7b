package opencode

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed plugin/*.js
var pluginModules embed.FS

// loopPlugin joins the plugin's modules, since OpenCode takes each file in its folder for a plugin of its own.
// They end up in one scope, so two that need the same module of Node's must import it with the same line.
func loopPlugin() string {
	const entry = "plugin/main.js"
	others, _ := fs.Glob(pluginModules, "plugin/*.js")
	others = slices.DeleteFunc(others, func(name string) bool { return name == entry })
	var joined strings.Builder
	imported := map[string]bool{}
	for _, name := range append([]string{entry}, others...) {
		source, _ := pluginModules.ReadFile(name)
		for line := range strings.Lines(string(source)) {
			if strings.Contains(line, ` from "./`) || strings.HasPrefix(line, "export {}") || imported[line] {
				continue
			}
			imported[line] = strings.HasPrefix(line, "import ")
			if name != entry {
				line = strings.TrimPrefix(line, "export ")
			}
			joined.WriteString(line)
		}
		joined.WriteString("\n")
	}
	return joined.String()
}
