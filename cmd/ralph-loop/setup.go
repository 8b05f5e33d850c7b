package main

import (
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/doctor"
	"ralph-loop/internal/hosts"
	"ralph-loop/plugin"
	"ralph-loop/state"
)

const installHelp = `Copies this binary to a stable place, and registers it with each of these that is found:
{host titles}.
It lists what it changed, and is safe to repeat.

Examples:
  ralph-loop install
  ralph-loop install --host {a host} --project`

func installCommand() *cli.Command {
	var s setup
	return &cli.Command{
		Name: "install", Category: settingUp, Usage: "register with every agent host that is found",
		ArgsUsage: "[flags]", Description: installHelp,
		Flags: append(s.flags(), &cli.BoolFlag{Name: "raise-block-cap", Destination: &s.RaiseBlockCap,
			Usage: "lift {block caps} passes in a row without a tool call"}),
		Action: noWords(s.install),
	}
}

const uninstallHelp = `Takes back what install did, and leaves the settings as they were. Loops' records stay.

Examples:
  ralph-loop uninstall
  ralph-loop uninstall --host {a host} --project`

func uninstallCommand() *cli.Command {
	var s setup
	return &cli.Command{
		Name: "uninstall", Usage: "take back what install did",
		ArgsUsage: "[flags]", Description: uninstallHelp, Flags: s.flags(),
		Action: noWords(func() error { return plugin.Uninstall(s.options(), os.Stdout) }),
	}
}

const doctorHelp = `Fires the installed hooks in a scratch folder, and names the fix for whatever would stop a
loop here. It changes nothing, and exits with 1 if it found a fault.

Example:
  ralph-loop doctor --host {a host}`

func doctorCommand() *cli.Command {
	var s setup
	return &cli.Command{
		Name: "doctor", Category: settingUp, Usage: "find out why a loop would not work",
		ArgsUsage: "[flags]", Description: doctorHelp, Flags: s.flags(),
		Action: noWords(s.examine),
	}
}

// setup has the flags that install, uninstall and doctor share.
type setup struct {
	plugin.Options
	inProject bool
}

func (s *setup) flags() []cli.Flag {
	known := func(name string) error {
		if name != "" && !slices.Contains(hosts.Names(), name) {
			return errors.New("use " + hosts.Choices())
		}
		return nil
	}
	return []cli.Flag{
		&cli.StringFlag{Name: "host", Destination: &s.Host, Validator: known, Usage: "only `H`: {host names}"},
		&cli.BoolFlag{Name: "project", Destination: &s.inProject, Usage: "for this project alone"},
	}
}

func (s *setup) options() plugin.Options {
	if s.inProject {
		c := caller()
		s.Project = state.RootOf(c.Dir, c.Project)
	}
	return s.Options
}

func (s *setup) install() error {
	options := s.options()
	err := plugin.Install(options, os.Stdout)
	doctor.WarnOfOldVersions(options, os.Stdout)
	return err
}

func (s *setup) examine() error {
	if !doctor.Run(s.options(), caller().Dir, os.Stdout) {
		return exitStatus(exitFailure)
	}
	return nil
}

const versionHelp = "Prints the version.\n\nExample:\n  ralph-loop version"

func versionCommand() *cli.Command {
	return &cli.Command{
		Name: "version", Usage: "print the version",
		Description: versionHelp, Aliases: []string{"--version", "-v"},
		Action: noWords(func() error { return say("ralph-loop " + plugin.Version) }),
	}
}
