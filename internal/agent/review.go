package agent

import (
	"context"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
)

// Review starts a reviewer once, for the project at root. A host is confined to reading, and is held to the
// schema if it can be. A command is the user's own, and runs as it is.
func Review(ctx context.Context, reviewer loop.Reviewer, root, schema string, request host.Request) host.Result {
	a := &Agent{program: Program{Host: reviewer.Host, Command: reviewer.Command}}
	c := host.Confinement{Guard: host.Guard{Root: root}, Model: reviewer.Model, Schema: schema, Dir: root}
	var err error
	if spec, known := hosts.Named(reviewer.Host); known && reviewer.Command == "" {
		a.headless, err = &spec.Headless, spec.Headless.Confine(&c)
	}
	a.guard, request.Dir = c.Guard, c.Dir
	defer func() { _ = a.Close() }() // what is left is in the temporary folder
	if err != nil {
		return host.Result{Failure: host.NewFailure(host.NoStart, err.Error())}
	}
	result := a.Run(ctx, request)
	if failure := result.Failure; failure != nil && failure.Kind == host.Login && c.LoginHint != "" {
		failure.Detail += ". " + c.LoginHint
	}
	return result
}
