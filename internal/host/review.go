package host

// Confinement makes one start of a host a reviewer. That has a fresh context and can read the project, but
// cannot change it, fires no hook, and takes no instructions from the project's files.
type Confinement struct {
	// Guard gives the project's Root, and takes the Args, Env and scratch files.
	Guard
	// Model is empty for the host's usual one. Schema is the JSON Schema of the last message.
	Model, Schema string
	// Dir is where the host starts. It is Root, unless the host changes it.
	Dir string
	// LoginHint is what to do about a login error that only a reviewer would meet.
	LoginHint string
}

// Add appends arguments.
func (c *Confinement) Add(args ...string) { c.Args = append(c.Args, args...) }

// AddModel passes the model, if one was chosen. In one word, its name cannot be taken for a flag.
func (c *Confinement) AddModel() {
	if c.Model != "" {
		c.Add("--model=" + c.Model)
	}
}
