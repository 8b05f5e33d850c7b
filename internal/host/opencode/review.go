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
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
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
	if flag := (&host.Guard{Given: c.Worker.Args}).Flag("--attach"); flag != "" {
		return text.Error("with "+flag+" the work goes to a server's provider, which a reviewer cannot be confined in",
			"Name a reviewer with --review-with or --review-cmd")
	}
	maps.Copy(values, c.Settings)
	for _, server := range f.servers() {
		values["mcp."+gjson.Escape(server)+".enabled"] = false
	}
	config, err := f.configWith(values)
	c.Env = append([]string{config, f.Prefix + "_DISABLE_PROJECT_CONFIG=1"}, f.RunEnv...)
	c.Add("--pure", "--agent", name, "--title", "ralph-loop review", "--print-logs", "--log-level", "ERROR")
	// A model's name has its provider's in it.
	c.AddModel(c.Worker.Model, host.LastValue(c.Worker.Args, "-m", "--model"))
	return cmp.Or(err, c.StartAside())
}

// provider reads the settings in root and above it, as far as the repository goes. What the environment carries wins.
func (f *Fork) provider(root string, _ []string) host.ProviderSettings {
	keys := []string{"provider", "model", "small_model", "enabled_providers", "disabled_providers"}
	if off := os.Getenv(f.Prefix + "_DISABLE_PROJECT_CONFIG"); off == "1" || off == "true" {
		return host.ProviderSettings{}
	}
	var hidden, plain []string
	for dir := root; ; dir = filepath.Dir(dir) {
		hidden = append(hidden, filepath.Join(dir, "."+f.Name), filepath.Join(dir, "."+cmp.Or(f.OtherFolder, f.Name)))
		plain = append(plain, dir)
		if dir == filepath.Dir(dir) || disk.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	all := host.ReadSettings(f.settingsIn(slices.Concat(hidden, plain)...)...)
	for i, file := range all {
		all[i].JSON = gjson.Parse(withFullPaths(file))
	}
	found := all.Pick(keys...)
	carried := gjson.ParseBytes(jsonc.ToJSON([]byte(os.Getenv(f.Prefix + "_CONFIG_CONTENT"))))
	for key, value := range found.Values {
		if upper := carried.Get(key); upper.Exists() {
			found.Values[key] = host.LaidOver(upper.Value(), value)
		}
	}
	return found
}

var relativeFile = text.Pattern(`\{file:([^/~}][^:}]*)\}`)

// withFullPaths keeps each {file:PATH} true in a reviewer's folder.
func withFullPaths(file host.SettingsFile) string {
	return relativeFile().ReplaceAllStringFunc(file.JSON.Raw, func(reference string) string {
		quoted := host.ToJSON(filepath.ToSlash(filepath.Dir(file.Path)), "")
		return "{file:" + quoted[1:len(quoted)-1] + "/" + strings.TrimPrefix(reference, "{file:")
	})
}

// readOnly is written out because the last rule that matches wins. OpenCode usually asks before it reads .env.
func readOnly(root string) string {
	// Kilo does not take the first "*" to cover other folders.
	folders := map[string]string{"*": "deny"}
	for _, dir := range []string{root, disk.RealPath(root)} {
		folders[filepath.ToSlash(filepath.Join(dir, "*"))] = "allow"
	}
	return `{"*":"deny","grep":"allow","glob":"allow","external_directory":` + host.ToJSON(folders, "") +
		`,"read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}`
}

// servers names the user's MCP servers. Their tools are denied, but --pure would still start them.
func (f *Fork) servers() (names []string) {
	paths := f.settingsIn(f.usualDir(), os.Getenv(f.Prefix+"_CONFIG_DIR"),
		host.InHome("."+f.Name), host.InHome("."+cmp.Or(f.OtherFolder, f.Name)))
	paths = append(paths, os.Getenv(f.Prefix+"_CONFIG"), filepath.Join(f.usualDir(), "config.json"))
	carried := host.SettingsFile{JSON: gjson.Parse(os.Getenv(f.Prefix + "_CONFIG_CONTENT"))}
	for _, file := range append(host.ReadSettings(paths...), carried) {
		names = slices.AppendSeq(names, maps.Keys(file.JSON.Get("mcp").Map()))
	}
	return names
}
