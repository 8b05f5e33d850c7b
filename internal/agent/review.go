package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
)

// ReviewRequest is one start of a reviewer. Its fields are those of host.Confinement and host.Request.
type ReviewRequest struct {
	Root, Handout, Schema, Item, Shell string
	Timeout, MaxWait                   time.Duration
	Worker                             host.Route
	// Prompt is given the folder in which the reviewer can read the project.
	Prompt func(project string) string
}

// Confinable says why a host could not be confined to reading the project at root. It starts nothing.
func Confinable(spec host.Spec, root string, worker host.Route) error {
	c := host.Confinement{Guard: host.Guard{Root: root}, Worker: worker, Trial: true}
	err := spec.Headless.Confine(context.Background(), &c)
	return errors.Join(err, os.RemoveAll(c.Scratch))
}

// Review starts a reviewer once. A host is confined to reading. A command is the user's own, and runs as it is.
func Review(ctx context.Context, reviewer loop.Reviewer, r ReviewRequest) host.Result {
	a := &Agent{program: Program{Host: reviewer.Host, Command: reviewer.Command}}
	c := host.Confinement{
		Guard: host.Guard{Root: r.Root}, Dir: r.Root, Project: r.Root,
		Model: reviewer.Model, Schema: r.Schema, Handout: r.Handout, Worker: r.Worker,
	}
	var err error
	if a.program.Check() != nil {
		err = text.Error(reviewer.Host+" is not on PATH", "Install it, or choose another with --review-with")
	} else if spec, known := hosts.Named(reviewer.Host); known && reviewer.Command == "" {
		if spec.Headless.Provider != nil {
			c.Settings = spec.Headless.Provider(r.Root, r.Worker.Args).Values
		}
		a.headless, err = &spec.Headless, spec.Headless.Confine(ctx, &c)
	}
	a.guard = c.Guard
	defer func() { _ = a.Close() }() // anything left is in the temporary folder, and the verdict stands
	if err != nil {
		return host.Result{Failure: host.NewFailure(host.NoStart, strings.ReplaceAll(err.Error(), "\n", ". "))}
	}
	result := a.Run(ctx, host.Request{
		Prompt: r.Prompt(c.Project), Dir: c.Dir, Item: r.Item, Shell: r.Shell, Timeout: r.Timeout, MaxWait: r.MaxWait,
	})
	if result.Failure == nil {
		result.Failure = blindness(result, c)
	} else if result.Failure.Kind == host.Login && c.LoginHint != "" {
		result.Failure.Detail += ". " + c.LoginHint
	}
	return result
}

// blindness is the failure of a reviewer that was refused a file of the project, and could read no other.
func blindness(result host.Result, c host.Confinement) *host.Failure {
	for _, unread := range result.Unread {
		path := disk.Resolve(c.Dir, unread.Path)
		_, inProject := disk.Below(c.Project, path)
		if result.Reads == 0 && inProject && disk.Exists(path) && !secret.IsEnvFile(filepath.Base(path)) {
			return host.NewFailure(host.Blind, unread.Cause)
		}
	}
	return nil
}
