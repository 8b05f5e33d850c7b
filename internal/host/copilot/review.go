package copilot

import (
	"context"
	"os"
	"path/filepath"

	"ralph-loop/internal/host"
)

// confine leaves Copilot CLI only the tools that read. No flag turns hooks off, but the settings of the folder where
// it starts do, once it is told to read that folder's hooks.
func confine(_ context.Context, c *host.Confinement) error {
	// It looks for settings at the root of a repository, and the temporary folder may lie within one.
	for name, content := range map[string]string{
		".github/copilot/settings.json": `{"disableAllHooks": true}`,
		".git/HEAD":                     "ref: refs/heads/main\n",
		".git/objects/info/packs":       "",
		".git/refs/heads/.keep":         "",
	} {
		if _, err := c.Write(name, content); err != nil {
			return err
		}
	}
	c.Env = []string{
		"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true", "GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS=false",
		"GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=false", "COPILOT_PLUGIN_DIR_ONLY=true", "COPILOT_ALLOW_ALL=false",
	}
	// With --add-dir in place of --allow-all-paths, it would run the project's hooks.
	c.Add("--available-tools=view,grep,rg,glob", "--deny-tool=write", "--deny-tool=shell", "--allow-all-paths",
		"--no-custom-instructions", "--no-experimental", "--disable-builtin-mcps")
	// Their tools are left out, but they would still start.
	home, _ := os.UserHomeDir()
	servers, _ := host.ReadSettings(filepath.Join(userDir(home), "mcp-config.json")).Get("mcpServers")
	for name := range servers.Map() {
		c.Add("--disable-mcp-server=" + name)
	}
	c.AddModel()
	c.LoginHint = "Copilot CLI keeps COPILOT_PROVIDER_* from its hooks, so name the provider in its providers.json"
	return c.StartAside()
}
