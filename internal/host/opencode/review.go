package opencode

import "ralph-loop/internal/host"

// confine defines an agent that can only read.
func (f *Fork) confine(c *host.Confinement) error {
	config, err := f.configWith("agent.ralph-reviewer",
		`{"mode":"primary","permission":{"*":"deny","read":"allow","grep":"allow","glob":"allow"}}`)
	c.Env = []string{config, f.Prefix + "_DISABLE_PROJECT_CONFIG=1"}
	c.Add("--pure", "--agent", "ralph-reviewer", "--title", "ralph-loop review")
	c.AddModel()
	return err
}
