// Package plugin holds what the agent hosts load (hooks, commands and the OpenCode shim), and installs
// and removes it.
package plugin

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Version is the release that this source builds.
const Version = "0.1.0"

// Options say what to install or remove.
type Options struct {
	// Host is claude, opencode, codex or gemini. Empty means every host that is found.
	Host string
	// Project is the root of the one project to set up. Empty means all of this user's projects.
	Project string
	// RaiseBlockCap lifts Claude Code's cap on continuations in a row that have no tool call.
	RaiseBlockCap bool
}

// Install copies the running binary to a stable place and registers it with the hosts. It lists what
// it changed on out. A host whose settings cannot be read is left as it was, and the others go ahead.
func Install(options Options, out io.Writer) error {
	place, hosts, err := choose(options)
	if err != nil {
		return err
	}
	if options.Host == "" {
		hosts = slices.DeleteFunc(hosts, func(h host) bool { return !h.found() })
	}
	if len(hosts) == 0 {
		return errors.New("found none of Claude Code, OpenCode, Codex and Gemini CLI; install one, or name it with --host")
	}
	if options.RaiseBlockCap && hosts[0].name != claudeName {
		return errors.New("only Claude Code has a block cap; drop --raise-block-cap, or use --host claude")
	}
	job, err := newJob(place, out)
	if err != nil {
		return err
	}
	defer job.unlock()
	var failures []error
	var advice []string
	for _, h := range hosts {
		if err := job.install(h, options.RaiseBlockCap); err != nil {
			failures = append(failures, fmt.Errorf("%s was not set up: %w", h.title, err))
			continue
		}
		advice = append(advice, h.title+": "+h.advice)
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
	place, hosts, err := choose(options)
	if err != nil {
		return err
	}
	job, err := newJob(place, out)
	if err != nil {
		return err
	}
	defer job.unlock()
	var failures []error
	for _, h := range hosts {
		if err := job.uninstall(h); err != nil {
			failures = append(failures, fmt.Errorf("%s was not cleaned up: %w", h.title, err))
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
func choose(options Options) (place, []host, error) {
	p, err := newPlace(options.Project)
	if err != nil {
		return p, nil, err
	}
	hosts := p.hosts()
	if options.Host == "" {
		return p, hosts, nil
	}
	i := slices.IndexFunc(hosts, func(h host) bool { return h.name == options.Host })
	if i < 0 {
		return p, nil, fmt.Errorf("unknown host %q; use claude, opencode, codex or gemini", options.Host)
	}
	return p, hosts[i : i+1], nil
}
