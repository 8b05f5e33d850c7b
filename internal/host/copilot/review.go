package copilot

import (
	"context"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// confine leaves Copilot CLI only the tools that read. No flag turns hooks off, but the settings of the folder where
// it starts do, once it is told to read that folder's hooks.
func confine(ctx context.Context, c *host.Confinement) error {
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
	// It may read only where it starts, so it gets a copy: with --add-dir it would run the project's hooks.
	c.Add("--available-tools=view,grep,rg,glob", "--deny-tool=write", "--deny-tool=shell", "--disallow-temp-dir",
		"--no-custom-instructions", "--no-experimental", "--disable-builtin-mcps")
	// Their tools are left out, but they would still start.
	servers, _ := host.ReadSettings(filepath.Join(configDir(c.Worker.Args), "mcp-config.json")).Get("mcpServers")
	for name := range servers.Map() {
		c.Add("--disable-mcp-server=" + name)
	}
	if err := followWorker(c); err != nil {
		return err
	}
	return c.ReadCopy(ctx)
}

// ownProvider is what the transcript calls a provider that the user has set up on this machine.
const ownProvider = "local_user"

func provider(root string, _ []string) host.ProviderSettings {
	return projectSettings(root).Pick("model")
}

// followWorker picks the worker's account and model, whose name has the provider's in it.
func followWorker(c *host.Confinement) error {
	if dir := host.LastValue(c.Worker.Args, "--config-dir"); dir != "" {
		c.Add("--config-dir", disk.Resolve(c.Root, dir))
	}
	model := host.LastValue(c.Worker.Args, "--model")
	if c.Worker.Provider == ownProvider {
		if model = listedModel(c.Worker.Model); model == "" {
			return text.Error("the work went to the provider in COPILOT_PROVIDER_*, which Copilot CLI keeps from its "+
				"hooks, so the review would go to GitHub",
				"Name it in providers.json, or use `ralph-loop run --resume`")
		}
	}
	inProject, _ := c.Settings["model"].(string)
	c.AddModel(model, os.Getenv("COPILOT_MODEL"), inProject)
	return nil
}

// listedModel returns the full name of a model in providers.json, or "".
func listedModel(used string) string {
	models, _ := host.ReadSettings(filepath.Join(configDir(nil), "providers.json")).Get("models")
	for _, model := range models.Array() {
		if name := model.Get("provider").Str + "/" + model.Get("id").Str; used == name {
			return name
		}
	}
	return ""
}
