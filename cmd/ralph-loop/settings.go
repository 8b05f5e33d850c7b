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

const initHelp = `Writes .ralph-loop.toml, with the project's own checks, and a branch and a review for each run,
and approves it. In a monorepo's folder it takes that folder's checks. It asks nothing, overwrites
nothing and widens no permission.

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
	folder, inside := disk.Below(root, c.Dir)
	if !inside {
		folder = "."
	}
	checks, notes := project.Checks(root, filepath.ToSlash(folder))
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
	lines = append(lines, "Branch:   `ralph-loop run` works on a branch, and commits what is accepted")
	if len(installed) > 0 {
		lines = append(lines, "Review:   in a run, a second agent judges each claim of done, at the cost of one more "+
			"model session; review = false turns it off")
	} else {
		notes = slices.Insert(notes, 0, "No host is on PATH. Install "+hosts.Choices()+
			", or give `ralph-loop run` --acp or --agent-cmd.")
	}
	if asking := askingHosts(installed); asking != "" {
		lines = append(lines,
			"Sandbox:  give `ralph-loop run` --sandbox, to let "+asking+" edit files and run commands")
	}
	if len(checks) == 0 {
		notes = append(notes, "A loop needs a check, and none was detected. Add yours as verify, "+
			"or it ends on the agent's word.")
	}
	for _, note := range notes {
		lines = append(lines, "Warning:  "+text.OneLine(note, 0))
	}
	return say(strings.Join(lines, "\n"))
}

// askingHosts names those that will do nothing while nobody is there to ask.
func askingHosts(installed []host.Spec) string {
	var asking []string
	for _, spec := range installed {
		if spec.Headless.EditArgs != "" {
			asking = append(asking, spec.Traits().Title)
		}
	}
	return strings.Join(asking, " or ")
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
