package main

import (
	"fmt"
	"strings"

	"ralph-loop/internal/options"
	"ralph-loop/internal/text"
)

// command is one word after ralph-loop.
type command struct {
	name string
	// group starts a heading in the overview. A command with no summary is left out of it.
	group, summary string
	usage, about   string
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
		{name: "uninstall", summary: "take that back", run: uninstall,
			usage: "[--host H] [--project]", about: uninstallHelp},
		{name: "doctor", summary: "find out why a loop would not work", run: examine,
			usage: "[--host H] [--project]", about: doctorHelp},
		{name: "demo", summary: "watch a loop, with a scripted agent and no key", run: showDemo, about: demoHelp},

		{group: "Run", name: "start", summary: "start a loop for a host's session", run: start,
			usage: "TASK [flags]", about: startHelp, loopFlags: true},
		{name: "run", summary: "run a loop unattended, with a fresh context for each pass", run: runUnattended,
			usage: "TASK [flags] [-- HOST ARGS]", about: runHelp()},
		{name: "merge", summary: "merge and check the results of run --shard", run: merge,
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
		{name: "allow", summary: "approve commands and changed terms that wait", run: allow, onLoop: true,
			usage: "[--yes]", about: allowHelp},

		{group: "Look back", name: "log", summary: "list the passes", run: showLog, onLoop: true,
			usage: "[LOOP] [PASS] [--json]", about: logHelp},
		{name: "diff", summary: "show what a pass, an item or the loop changed", run: showDiff, onLoop: true,
			usage: "[PASS | ITEM] [--stat]", about: diffHelp},
		{name: "report", summary: "print the final report", run: showReport, onLoop: true,
			usage: "[LOOP] [--html | --pr] [-o FILE] | --list", about: reportHelp},
		{name: "rollback", summary: "restore the files as they were after a pass", run: rollback, onLoop: true,
			usage: "[PASS | --item ID]", about: rollbackHelp},

		{group: "Plan and script", name: "queue", summary: "show how a list of work is read", run: showQueue,
			usage: "FILE [--json]", about: queueHelp},
		{name: "plan", summary: "write or check a loop plan", run: plan,
			usage: "init [FILE] | check FILE", about: planHelp},
		{name: "decide", summary: "apply the decision table to your own facts", run: decide,
			usage: "--iteration N [facts]", about: decideHelp},
		{name: "hook", summary: "answer one hook event (hosts call this)",
			run: func([]string) error { return options.ErrHelp }, usage: "[--host H] [--via NAME]", about: hookHelp},
		{name: "version", summary: "print the version", run: version,
			about: "Prints the version.\n\nExample:\n  ralph-loop version"},
		{name: "help", summary: "explain a command", run: help,
			usage: "[COMMAND]", about: "Explains a command.\n\nExample:\n  ralph-loop help start"},
		{name: "probe", run: probe, usage: "NAME", about: probeHelp},
	}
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
		if cmd.loopFlags {
			cmd.about += "\n\n" + options.Usage(true)
		}
		return say(strings.TrimSpace("Usage: ralph-loop "+cmd.name+" "+cmd.usage) + "\n\n" + withHosts(cmd.about))
	}
	text := withHosts(overview) + "\n\n" + strings.TrimRight(options.Usage(false), "\n") + "\n"
	for _, cmd := range commands() {
		if cmd.group != "" {
			text += "\n" + cmd.group + ":\n"
		}
		if cmd.summary != "" {
			text += fmt.Sprintf("  %-10s %s\n", cmd.name, cmd.summary)
		}
	}
	return say(text + "\n`ralph-loop help COMMAND` has examples, and `ralph-loop help start` all the flags.")
}
