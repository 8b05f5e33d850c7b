package main

import (
	"fmt"
	"strings"

	"ralph-loop/internal/config"
	"ralph-loop/internal/text"
)

// command is one word after ralph-loop.
type command struct {
	name string
	// group starts a heading in the overview. A command with no summary is left out of it, and of completion.
	group, summary string
	usage, about   string
	// longAbout replaces about where that takes time to write, which every other command would spend too.
	longAbout func() string
	// rare commands are only named in the overview, which has to fit a screen.
	rare bool
	// loopFlags adds all of a loop's flags to the help.
	loopFlags bool
	// onLoop means that it is about a loop that exists, so --loop ID may say which.
	onLoop bool
	run    func(argv []string) error
}

func commands() []command {
	return []command{
		{group: "Set up", name: "install", summary: "register with every agent host that is found", run: install,
			usage: "[--host H] [--project] [--raise-block-cap]", about: installHelp},
		{name: "init", summary: "save this project's checks in .ralph-loop.toml", run: initSettings, about: initHelp},
		{name: "uninstall", summary: "take back what install did", run: uninstall, rare: true,
			usage: "[--host H] [--project]", about: uninstallHelp},
		{name: "doctor", summary: "find out why a loop would not work", run: examine,
			usage: "[--host H] [--project]", about: doctorHelp},
		{name: "demo", summary: "watch a loop, with a scripted agent and no key", run: showDemo, about: demoHelp},
		{name: "completion", summary: "print a shell's completion script", run: completion, rare: true,
			usage: "bash | zsh | fish", about: completionHelp},

		{group: "Run", name: "start", summary: "start a loop for a host's session", run: start, rare: true,
			usage: "TASK [flags]", about: startHelp, loopFlags: true},
		{name: "run", summary: "run a loop unattended, with a fresh context for each pass", run: runUnattended,
			usage: "TASK [flags] [-- HOST ARGS]", longAbout: runHelp},
		{name: "merge", summary: "merge and check the results of run --shard", run: merge, rare: true,
			usage: "[BUNDLE...] [flags]", about: mergeHelp},
		{name: "status", summary: "show where the loop stands", run: status, onLoop: true,
			usage: "[--json | --line | --watch]", about: statusHelp},
		{name: "cancel", summary: "end the loop", run: cancel, onLoop: true, about: cancelHelp},
		{name: "pause", summary: "stop the loop for now", run: pause, onLoop: true, about: pauseHelp},
		{name: "resume", summary: "carry on with the same count", run: resume, onLoop: true,
			usage: "[ANSWER] [limits] [--session ID]", about: resumeHelp},
		{name: "tell", summary: "say something to the agent, for its next pass", run: tell, onLoop: true,
			usage: "TEXT", about: tellHelp},
		{name: "list", summary: "show your loops in every project", run: listAll,
			usage: "[--json]", about: listHelp},
		{name: "allow", summary: "approve settings, commands and changed terms that wait", run: allow,
			usage: "[--yes] [--loop ID]", about: allowHelp},

		{group: "Look back", name: "log", summary: "list the passes", run: showLog, onLoop: true,
			usage: "[LOOP] [PASS] [--json]", about: logHelp},
		{name: "diff", summary: "show what a pass, an item or the loop changed", run: showDiff, onLoop: true,
			usage: "[PASS | ITEM] [--stat]", about: diffHelp},
		{name: "report", summary: "print the final report", run: showReport, onLoop: true,
			usage: "[LOOP] [--html | --pr] [-o FILE] | --list", about: reportHelp},
		{name: "rollback", summary: "restore the files as they were after a pass", run: rollback, onLoop: true,
			usage: "[PASS | --item ID]", about: rollbackHelp},

		{name: "queue", summary: "show how a list of work is read", run: showQueue, rare: true,
			usage: "FILE [--json]", about: queueHelp},
		{name: "plan", summary: "write or check a loop plan", run: plan, rare: true,
			usage: "init [FILE] | check FILE", about: planHelp},
		{name: "decide", summary: "apply the decision table to your own facts", run: decide, rare: true,
			usage: "--iteration N [facts]", about: decideHelp},
		{name: "hook", summary: "answer one hook event (hosts call this)", rare: true,
			run: func([]string) error { return config.ErrHelp }, usage: "[--host H] [--via NAME]", about: hookHelp},
		{name: "version", summary: "print the version", run: version, rare: true,
			about: "Prints the version.\n\nExample:\n  ralph-loop version"},
		{name: "help", summary: "explain a command", run: help, rare: true,
			usage: "[COMMAND]", about: "Explains a command.\n\nExample:\n  ralph-loop help start"},
		{name: "probe", run: probe, usage: "NAME", about: probeHelp},
	}
}

// explanation is what `help` says of the command.
func (c command) explanation() string {
	if c.longAbout != nil {
		return c.longAbout()
	}
	return c.about
}

// synopsis is the command with the arguments that it takes.
func (c command) synopsis() string {
	line := strings.TrimSpace(c.name + " " + c.usage)
	if c.onLoop {
		line += " [--loop ID]"
	}
	return line
}

func lookup(name string) (command, error) {
	switch name {
	case "-h", "--help":
		name = "help"
	case "-v", "--version":
		name = "version"
	}
	var names []string
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, nil
		}
		names = append(names, cmd.name)
	}
	hint := "`ralph-loop help` lists them, and `ralph-loop start \"task\"` starts a loop"
	if closest := text.Closest(strings.TrimLeft(name, "-"), names); closest != "" {
		hint = "Did you mean `ralph-loop " + closest + "`?"
	}
	return command{}, misuse(fmt.Sprintf("there is no command %.60q", name), hint)
}

func help(argv []string) error {
	words, err := parseFlags(argv, 2, nil)
	if err != nil {
		return err
	}
	if len(words) > 0 {
		cmd, err := lookup(words[0])
		if err != nil {
			return err
		}
		cmd.about = cmd.explanation()
		if cmd.loopFlags {
			cmd.about += "\n\n" + config.Usage(true)
		}
		if cmd.onLoop {
			cmd.about += "\n\n" + loopIDHelp
		}
		return say("Usage: ralph-loop " + cmd.synopsis() + "\n\n" + withHosts(cmd.about))
	}
	text := withHosts(overview) + "\n\n" + strings.TrimRight(config.Usage(false), "\n") + "\n"
	var rare []string
	for _, cmd := range commands() {
		if cmd.group != "" {
			text += "\n" + cmd.group + ":\n"
		}
		if cmd.rare {
			rare = append(rare, cmd.name)
		} else if cmd.summary != "" {
			text += fmt.Sprintf("  %-10s %s\n", cmd.name, cmd.summary)
		}
	}
	text += "\nAlso: " + strings.Join(rare, ", ")
	return say(text + "\n`ralph-loop help COMMAND` has examples, and `ralph-loop help start` all the flags.")
}
