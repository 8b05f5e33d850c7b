package codex

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ralph-loop/internal/host"
)

// unsandboxed are the features that act outside the sandbox, or reach beyond one turn.
const unsandboxed = "hooks plugins apps computer_use browser_use image_generation " +
	"multi_agent multi_agent_v2 memories goals"

// confine relies on the read-only sandbox, since Codex reads through its shell. Without --ignore-rules, a
// command that the user once allowed would run outside it.
func confine(_ context.Context, c *host.Confinement) error {
	schema, err := c.Write("schema.json", c.Schema)
	c.Add("--sandbox", "read-only", "--ignore-rules", "--ephemeral", "--skip-git-repo-check", "--output-schema", schema)
	c.AddModel()
	// notify is a hook too, by another name.
	settings := []string{
		"approval_policy=never", "notify=[]", "web_search=disabled", "project_doc_max_bytes=0",
		"project_root_markers=[]", "mcp_servers={" + strings.Join(serversOff(), ",") + "}",
	}
	// --disable would refuse a feature that this version lacks.
	for feature := range strings.FieldsSeq(unsandboxed) {
		settings = append(settings, "features."+feature+"=false")
	}
	for _, setting := range settings {
		c.Add("-c", setting)
	}
	return cmp.Or(err, c.StartAside())
}

// serversOff turns off each MCP server by its name, which is the only way. They run outside the sandbox.
func serversOff() (entries []string) {
	home, _ := os.UserHomeDir()
	servers := map[string]any{}
	system := "/etc/codex"
	if runtime.GOOS == "windows" {
		system = filepath.Join(os.Getenv("ProgramData"), "OpenAI", "Codex")
	}
	for _, dir := range []string{userDir(home), system} {
		named, _ := readConfig(filepath.Join(dir, "config.toml")).get("mcp_servers").(map[string]any)
		maps.Copy(servers, named)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		// A JSON string is also a TOML string.
		entries = append(entries, host.ToJSON(name, "")+"={enabled=false}")
	}
	return entries
}
