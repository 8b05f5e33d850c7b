package host

import "cmp"

// Confinement makes one start of a host a reviewer. That has a fresh context and can read the project, but
// cannot change it, fires no hook, and takes no instructions from the project's files.
type Confinement struct {
	// Guard gives the project's Root, and takes the Args, Env and scratch files.
	Guard
	// Worker is the way that the work went in this host, and Settings are what Headless.Provider found for it.
	Worker   Route
	Settings map[string]any
	// Model is empty for the host's usual one. Schema is the JSON Schema of the last message.
	Model, Schema string
	// Handout is a file that the reviewer must be able to read although git ignores it, named from Root.
	Handout string
	// Trial means that no start follows, so only a refusal matters.
	Trial bool

	// Dir is where the host starts, and Project where it reads. Both are Root unless the host changes them.
	Dir, Project string
	// LoginHint is what to do about a login error that only a reviewer would meet.
	LoginHint string
}

// Add appends arguments.
func (c *Confinement) Add(args ...string) { c.Args = append(c.Args, args...) }

// AddModel passes the model that was chosen, or else the first of the others. In one word, its name cannot be taken
// for a flag.
func (c *Confinement) AddModel(others ...string) {
	if model := cmp.Or(c.Model, cmp.Or(others...)); model != "" {
		c.Add("--model=" + model)
	}
}

// StartAside has the host start in the scratch folder. Hosts find a project's settings, skills and instructions
// from where they start, and no flag turns all of those off.
func (c *Confinement) StartAside() error {
	err := c.makeScratch()
	c.Dir = c.Scratch
	return err
}
