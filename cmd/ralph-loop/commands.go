package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/text"
)

// The overview lists the commands of these categories. It only names the others, since it has to fit a screen.
const (
	settingUp   = "Set up"
	running     = "Run"
	lookingBack = "Look back"
)

func commands() []*cli.Command {
	return []*cli.Command{
		installCommand(), initCommand(), uninstallCommand(), doctorCommand(), demoCommand(), completionCommand(),
		startCommand(), runCommand(), verifyCommand(), mergeCommand(), statusCommand(), cancelCommand(),
		pauseCommand(), resumeCommand(), tellCommand(), listCommand(), allowCommand(),
		logCommand(), diffCommand(), reportCommand(), rollbackCommand(),
		queueCommand(), planCommand(), decideCommand(), hookCommand(), versionCommand(), helpCommand(), probeCommand(),
	}
}

func lookup(name string) (*cli.Command, error) {
	var names []string
	for _, cmd := range commands() {
		if cmd.HasName(name) {
			return cmd, nil
		}
		names = append(names, cmd.Name)
	}
	hint := "`ralph-loop help` lists them, and `ralph-loop start \"task\"` starts a loop"
	if closest := text.Closest(strings.TrimLeft(name, "-"), names); closest != "" {
		hint = "Did you mean `ralph-loop " + closest + "`?"
	}
	return nil, misuse(fmt.Sprintf("there is no command %.60q", name), hint)
}

// execute runs the command with a name.
func execute(name string, argv ...string) error {
	if name == "status" && len(argv) == 1 && argv[0] == "--line" {
		// A status line asks many times a minute, so it does not wait for the commands to be built.
		return statusView{line: true}.pickAndShow("")
	}
	cmd, err := lookup(name)
	if err == nil {
		argv, err = flagsFirst(cmd, argv)
	}
	if err != nil {
		return err
	}
	cli.HelpPrinter = printHelp
	cmd.CustomRootCommandHelpTemplate, cmd.HideHelpCommand = commandLayout, true
	cmd.OnUsageError = func(_ context.Context, _ *cli.Command, err error, _ bool) error {
		cause := strings.Replace(err.Error(), " for flag -", " for --", 1)
		return misuse(cause, "Add --help to see what the command takes")
	}
	// The library would exit by itself on any error that has an exit code, such as git's.
	cmd.ExitErrHandler = func(context.Context, *cli.Command, error) {}
	return cmd.Run(context.Background(), append([]string{name}, argv...))
}
