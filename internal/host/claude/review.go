package claude

import (
	"context"
	"os"

	"ralph-loop/internal/host"
)

// provider takes all of env, since any variable may be part of a login.
func provider(root string, given []string) host.ProviderSettings {
	return projectSettings(root, given).Pick("env", "model", "modelOverrides", "forceLoginMethod", "forceLoginOrgUUID",
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")
}

// confine leaves three tools that read. --safe-mode drops hooks, plugins and CLAUDE.md, and unlike --bare it
// keeps the login. The project's other settings are left out, because the worker can edit them.
func confine(_ context.Context, c *host.Confinement) error {
	sources := ""
	if reads(c.Worker.Args, "user") {
		sources = "user"
	}
	c.Add("--safe-mode", "--setting-sources", sources, "--strict-mcp-config", "--tools", "Read,Grep,Glob",
		"--permission-mode", "dontAsk", "--no-session-persistence", "--json-schema", c.Schema)
	c.AddModel()
	if os.Getenv(sessionVariable) != "" {
		c.LoginHint = "Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from its hooks, so use /login or `ralph-loop run`"
	}
	if len(c.Settings) == 0 {
		return nil
	}
	settings, err := c.Write("settings.json", host.ToJSON(c.Settings, ""))
	c.Add("--settings", settings)
	return err
}
