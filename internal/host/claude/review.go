package claude

import (
	"context"
	"os"

	"ralph-loop/internal/host"
)

// confine leaves three tools that read. --safe-mode drops hooks, plugins and CLAUDE.md, and unlike --bare it
// keeps the login. The project's settings are left out because they can name commands and another server.
func confine(_ context.Context, c *host.Confinement) error {
	c.Add("--safe-mode", "--setting-sources", "user", "--strict-mcp-config", "--tools", "Read,Grep,Glob",
		"--permission-mode", "dontAsk", "--no-session-persistence", "--json-schema", c.Schema)
	c.AddModel()
	if os.Getenv(sessionVariable) != "" {
		c.LoginHint = "Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from its hooks, so use /login or `ralph-loop run`"
	}
	return nil
}
