package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"ralph-loop/internal/criteria"
	"ralph-loop/internal/doctor"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
	"ralph-loop/plugin"
	"ralph-loop/state"
)

// setupOptions reads the flags that install, uninstall and doctor share.
func setupOptions(argv []string, installing bool) (options plugin.Options, err error) {
	var project bool
	if _, err := parseFlags(argv, 0, func(flags *flag.FlagSet) {
		flags.StringVar(&options.Host, "host", "", "")
		flags.BoolVar(&project, "project", false, "")
		if installing {
			flags.BoolVar(&options.RaiseBlockCap, "raise-block-cap", false, "")
		}
	}); err != nil {
		return options, err
	}
	if options.Host != "" && !slices.Contains(hosts.Names(), options.Host) {
		hint := "Use one of " + strings.Join(hosts.Names(), ", ")
		return options, usageError{text.Error(fmt.Sprintf("there is no host %q", options.Host), hint)}
	}
	if project {
		c := caller()
		options.Project = state.RootOf(c.Dir, c.Project)
	}
	return options, nil
}

func install(argv []string) error {
	options, err := setupOptions(argv, true)
	if err != nil {
		return err
	}
	err = plugin.Install(options, os.Stdout)
	doctor.WarnOfOldVersions(options, os.Stdout)
	return err
}

func uninstall(argv []string) error {
	options, err := setupOptions(argv, false)
	if err != nil {
		return err
	}
	return plugin.Uninstall(options, os.Stdout)
}

func examine(argv []string) error {
	options, err := setupOptions(argv, false)
	if err == nil && !doctor.Run(options, caller().Dir, os.Stdout) {
		return exitStatus(exitFailure)
	}
	return err
}

func showDemo(argv []string) error {
	if _, err := parseFlags(argv, 0, nil); err != nil {
		return err
	}
	return runDemo(os.Stdout)
}

func version(argv []string) error {
	if _, err := parseFlags(argv, 0, nil); err != nil {
		return err
	}
	return say("ralph-loop " + plugin.Version)
}

func probe(argv []string) error {
	words, err := parseFlags(argv, 1, nil)
	if err != nil {
		return err
	}
	return exitStatus(criteria.Probe(strings.Join(words, ""), os.Stdout))
}
