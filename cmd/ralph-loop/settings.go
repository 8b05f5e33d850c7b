package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/engine"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// withSettings completes a request from the settings. What it still lacks is a mistake on the command line.
func withSettings(c engine.Caller, request config.Request) (config.Request, error) {
	request, err := engine.WithSettings(c, request)
	if err != nil {
		return request, err
	}
	if err := request.Lacks(); err != nil {
		return request, usageError{err}
	}
	return request, nil
}

const initHelp = `Writes .ralph-loop.toml, with the checks that it detects and a branch for each run, and
approves it. It asks nothing, overwrites nothing and widens no permission.

Keys are the flags' names. [run] holds what applies only to ralph-loop run, and [hosts.NAME] a
host's args. A flag beats a plan, which beats this file, which beats ralph-loop/config.toml in
your config folder. After an edit, approve the file again with ralph-loop allow.

Example:
  ralph-loop init`

func initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Category: settingUp, Usage: "save this project's checks in .ralph-loop.toml",
		Description: initHelp,
		Action:      noWords(initSettings),
	}
}

func initSettings() error {
	c := caller()
	root := c.SettingsRoot()
	path := filepath.Join(root, config.SettingsName)
	checks, notes := project.Checks(root)
	installed := slices.DeleteFunc(hosts.All(), func(spec host.Spec) bool {
		return agent.Program{Host: spec.Traits().Name}.Check() != nil
	})
	content := config.SettingsTemplate(checks, installed)
	if err := createFile(path, content); errors.Is(err, fs.ErrExist) {
		return text.Error(path+" exists, and is left as it is",
			"Edit it and run `ralph-loop allow`, or delete it first")
	} else if err != nil {
		return text.Hint(fmt.Errorf("cannot write %s: %w", path, disk.Cause(err)), "Make the project's folder writable")
	}

	lines := []string{"Wrote " + path + ", and approved it. Commit it, to share it."}
	if c.Agent {
		lines[0] = "Wrote " + path + ". No loop starts until the user runs `ralph-loop allow` in a terminal."
	} else if err := state.ApprovalOf(path).Grant(content); err != nil {
		return fmt.Errorf("%s is written, but cannot be approved: %w", path, err)
	}
	for _, check := range checks {
		lines = append(lines, "Check:    "+text.Visible(check))
	}
	if len(checks) == 0 {
		lines = append(lines, "Check:    none was detected; add yours as verify, or a loop ends on the agent's word")
	}
	lines = append(lines, "Branch:   `ralph-loop run` works on a branch, and commits what is accepted", "")
	printWarnings(notes)
	return say(strings.Join(append(lines, permissionAdvice(installed)...), "\n"))
}

// permissionAdvice says how to let each host work when nobody is there to ask.
func permissionAdvice(installed []host.Spec) (lines []string) {
	if len(installed) == 0 {
		return []string{"No host is on PATH. Install " + hosts.Choices() +
			", or give `ralph-loop run` --acp or --agent-cmd."}
	}
	for _, spec := range installed {
		traits, headless := spec.Traits(), spec.Headless
		if headless.EditArgs == "" {
			lines = append(lines, traits.Title+" edits files unless its own settings forbid that.")
			continue
		}
		lines = append(lines, "To let "+traits.Title+" edit files in a run, put this in the file:",
			"  [hosts."+traits.Name+"]", "  "+config.ArgsLine(headless.EditArgs))
		if headless.CommandArgs != "" {
			lines = append(lines, "or, to let it run commands too:", "  "+config.ArgsLine(headless.CommandArgs))
		}
	}
	return append(lines, "", "No permission was widened. After an edit, run `ralph-loop allow`.")
}

// createFile writes a file, unless something has its name.
func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
