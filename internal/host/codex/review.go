package codex

import "ralph-loop/internal/host"

// confine relies on the read-only sandbox, since Codex reads through its shell.
func confine(c *host.Confinement) error {
	schema, err := c.Write("schema.json", c.Schema)
	c.Add("--sandbox", "read-only", "--ignore-rules", "--disable", "hooks", "--ephemeral", "--output-schema", schema,
		"-c", "approval_policy=never", "-c", "notify=[]", "-c", "web_search=disabled", "-c", "project_doc_max_bytes=0")
	c.AddModel()
	return err
}
