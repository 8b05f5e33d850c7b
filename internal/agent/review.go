package agent

import (
	"context"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// OpenReviewer is Open for a reviewer. A host is confined to reading, and c then says where it starts and reads.
// A command is the user's own, and runs as it is. Close the agent even after an error.
func OpenReviewer(ctx context.Context, reviewer loop.Reviewer, c *host.Confinement) (a *Agent, err error) {
	a = &Agent{program: Program{Host: reviewer.Host, Command: reviewer.Command}}
	c.Dir, c.Project, c.Model = c.Root, c.Root, reviewer.Model
	if a.program.Check() != nil {
		err = text.Error("the reviewer "+text.Visible(reviewer.Host)+" is not on PATH",
			"Install it, or use --review-with "+hosts.Choices()+", or --review-cmd")
	} else if spec, _ := hosts.Named(reviewer.Host); reviewer.Command == "" {
		if spec.Headless.Provider != nil {
			c.Settings = spec.Headless.Provider(c.Root, c.Worker.Args).Values
		}
		a.headless, err = &spec.Headless, spec.Headless.Confine(ctx, c)
	}
	a.guard = c.Guard
	return a, err
}
