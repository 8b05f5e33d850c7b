// Package plugin installs and removes what the agent hosts load: hooks, commands and plugins.
package plugin

import (
	_ "embed" // for go:embed
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
)

// Version is the release that this source builds.
const Version = "0.3.0"

// The command files that the marketplace serves are the one source of every host's command texts.
var (
	//go:embed claude/commands/ralph-loop.md
	loopCommand host.CommandFile
	//go:embed claude/commands/cancel-ralph.md
	cancelCommand host.CommandFile
	//go:embed claude/commands/loop-plan.md
	planCommand host.CommandFile
)

func commands() []host.CommandFile {
	return []host.CommandFile{loopCommand, cancelCommand, planCommand}
}

// PlanPrompt returns the instructions of /loop-plan, without the goal.
func PlanPrompt() string { return planCommand.Body() }

// Options say what to install or remove.
type Options struct {
	// Host is a value of --host. Empty means every host that is found.
	Host string
	// Project is the root of the one project to set up. Empty means all of this user's projects.
	Project string
	// RaiseBlockCap lifts a host's cap on continuations in a row that have no tool call.
	RaiseBlockCap bool
}

// Install copies the running binary to a stable place and registers it with the hosts. It lists what
// it changed on out. A host whose settings cannot be read is left as it was, and the others go ahead.
func Install(options Options, out io.Writer) error {
	place, targets, err := choose(options)
	if err != nil {
		return err
	}
	if options.Host == "" {
		targets = slices.DeleteFunc(targets, func(h target) bool { return !h.found() })
	}
	if len(targets) == 0 {
		return text.Error("found none of "+hosts.Titles(hosts.All()), "Install one, or name it with --host")
	}
	if options.RaiseBlockCap && !slices.ContainsFunc(targets, func(h target) bool { return h.capVariable != "" }) {
		capped := hosts.Capped()
		return text.Error("only "+hosts.Titles(capped)+" has a block cap",
			"Drop --raise-block-cap, or use --host "+capped[0].Traits().Name)
	}
	job, err := newJob(place, out)
	if err != nil {
		return err
	}
	defer job.unlock()
	var failures []error
	var advice []string
	for _, h := range targets {
		if err := job.install(h, options.RaiseBlockCap); err != nil {
			failures = append(failures, fmt.Errorf("%s was not set up: %w", h.Title, err))
			continue
		}
		advice = append(advice, h.Title+": "+h.Advice)
	}
	if len(advice) > 0 {
		if job.changes == 0 {
			job.say("Already installed; nothing changed.")
		}
		job.say("\n" + strings.Join(append(advice, place.advice()...), "\n"))
	}
	return errors.Join(failures...)
}

// Uninstall takes back what Install did, and lists it on out. The binary goes with the last host.
func Uninstall(options Options, out io.Writer) error {
	place, targets, err := choose(options)
	if err != nil {
		return err
	}
	job, err := newJob(place, out)
	if err != nil {
		return err
	}
	defer job.unlock()
	var failures []error
	for _, h := range targets {
		if err := job.uninstall(h); err != nil {
			failures = append(failures, fmt.Errorf("%s was not cleaned up: %w", h.Title, err))
		}
	}
	if err := errors.Join(append(failures, job.finishUninstall())...); err != nil {
		return err
	}
	if job.changes == 0 {
		job.say("Nothing to remove.")
	}
	return nil
}

// choose returns the host that options name, or all of them.
func choose(options Options) (place, []target, error) {
	p, err := newPlace(options.Project)
	switch spec, known := hosts.Named(options.Host); {
	case err != nil:
		return p, nil, err
	case known:
		return p, p.targets(spec), nil
	case options.Host != "":
		return p, nil, text.Error(fmt.Sprintf("unknown host %q", options.Host), "Use "+hosts.Choices())
	}
	return p, p.targets(hosts.All()...), nil
}
