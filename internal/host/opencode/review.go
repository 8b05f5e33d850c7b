package opencode

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
)

// confine defines an agent that can only read. It starts aside, because reading a file under its own folder
// brings in each AGENTS.md above that file, even with the project's configuration off.
func (f *Fork) confine(_ context.Context, c *host.Confinement) error {
	// Settings for an agent of the same name would be merged with ours.
	name := "ralph-reviewer-" + rand.Text()
	values := map[string]any{
		"agent." + name: json.RawMessage(`{"mode":"primary","permission":` + readOnly(c.Root) + `}`),
		"default_agent": name, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
	}
	for _, server := range f.servers() {
		values["mcp."+gjson.Escape(server)+".enabled"] = false
	}
	config, err := f.configWith(values)
	c.Env = append([]string{config, f.Prefix + "_DISABLE_PROJECT_CONFIG=1"}, f.RunEnv...)
	c.Add("--pure", "--agent", name, "--title", "ralph-loop review", "--print-logs", "--log-level", "ERROR")
	c.AddModel()
	return cmp.Or(err, c.StartAside())
}

// readOnly is written out because the last rule that matches wins. OpenCode usually asks before it reads .env.
func readOnly(root string) string {
	folders := map[string]string{}
	for _, dir := range []string{root, disk.RealPath(root)} {
		folders[filepath.ToSlash(filepath.Join(dir, "*"))] = "allow"
	}
	return `{"*":"deny","grep":"allow","glob":"allow","external_directory":` + host.ToJSON(folders, "") +
		`,"read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}`
}

// servers names the user's MCP servers. Their tools are denied, but --pure would still start them.
func (f *Fork) servers() (names []string) {
	home, _ := os.UserHomeDir()
	paths := f.settingsIn(f.usualDir(home), os.Getenv(f.Prefix+"_CONFIG_DIR"),
		filepath.Join(home, "."+f.Name), filepath.Join(home, "."+cmp.Or(f.OtherFolder, f.Name)))
	paths = append(paths, os.Getenv(f.Prefix+"_CONFIG"), filepath.Join(f.usualDir(home), "config.json"))
	carried := host.SettingsFile{JSON: gjson.Parse(os.Getenv(f.Prefix + "_CONFIG_CONTENT"))}
	for _, file := range append(host.ReadSettings(paths...), carried) {
		names = slices.AppendSeq(names, maps.Keys(file.JSON.Get("mcp").Map()))
	}
	return names
}
