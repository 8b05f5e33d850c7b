package gemini

import (
	"cmp"

	"ralph-loop/internal/host"
)

const readOnlyPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998
[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`

// confine starts in a scratch folder, since only a folder's own settings can turn hooks off.
func confine(c *host.Confinement) error {
	policy, errPolicy := c.Write("review.toml", readOnlyPolicy)
	_, errSettings := c.Write(".gemini/settings.json", `{"hooksConfig":{"enabled":false}}`)
	c.Dir, c.Env = c.Scratch, []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}
	c.Add("--include-directories", c.Root, "--admin-policy", policy, "--approval-mode", "default",
		"--extensions", "none", "--allowed-mcp-server-names", "none")
	c.AddModel()
	return cmp.Or(errPolicy, errSettings)
}
