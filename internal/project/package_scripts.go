package project

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/shell"
)

// The programs that run package scripts: one of them, several of one package, or one in each member of a workspace.
const (
	packageManagers  = "npm pnpm yarn bun"
	scriptRunners    = "npm-run-all run-s run-p concurrently"
	workspaceRunners = "turbo lerna nx"
)

// Scripts reads those of a package.json. What `npm init` writes is none.
func Scripts(manifest string) map[string]string {
	scripts := map[string]string{}
	for name, script := range gjson.Get(manifest, "scripts").Map() {
		if !strings.Contains(script.Str, "no test specified") {
			scripts[name] = script.Str
		}
	}
	return scripts
}

// ScriptSteps names all that runs for a script, in order.
func ScriptSteps(name string) []string { return []string{"pre" + name, name, "post" + name} }

// ScriptCall is a command that may run package scripts.
type ScriptCall struct {
	Program string
	// Names are those of scripts, or patterns for them. Args follow the one name that a package manager takes.
	Names, Args []string
	// Commands are shell lines that it runs beside them.
	Commands []string
	// Folders are those that it goes to first, and AtRoot means that it goes to the workspace's root.
	Folders []string
	AtRoot  bool
	// InMembers means that it runs them in a workspace's members.
	InMembers bool
}

// ScriptCallOf reads a command's words, and reports false if its program runs no package scripts.
func ScriptCallOf(words []string) (call ScriptCall, is bool) {
	program, args := shell.Program(words[0]), words[1:]
	takesOne := shell.Among(program, packageManagers) || program == "node" && slices.Contains(args, "--run")
	call = ScriptCall{Program: program, InMembers: shell.Among(program, workspaceRunners)}
	if !takesOne && !call.InMembers && !shell.Among(program, scriptRunners) {
		return ScriptCall{}, false
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		isFolder := shell.Among(flag, "--prefix -C --dir --cwd")
		isFilter := shell.Among(flag, "--filter -F --scope --workspace workspace") || flag == "-w" && program == "npm"
		if (isFolder || isFilter) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case isFolder:
			call.Folders = append(call.Folders, value)
		case isFilter, shell.Among(flag, "--workspaces -ws workspaces"),
			shell.Among(flag, "-r --recursive") && program == "pnpm":
			call.InMembers = true
		case shell.Among(flag, "-w --workspace-root") && program == "pnpm":
			call.AtRoot = true
		case shell.IsFlag(flag) || shell.Among(flag, "run run-script foreach run-many"):
		case !takesOne:
			call.addOperand(args[i])
		case call.Names == nil && shell.Among(args[i], "t tst"):
			call.Names, call.Args = []string{"test"}, args[i+1:]
		case call.Names == nil:
			call.Names, call.Args = []string{args[i]}, args[i+1:]
		}
	}
	return call, true
}

// addOperand takes "build", "build -- --watch" and, from concurrently, "npm:build" or a whole command.
func (c *ScriptCall) addOperand(operand string) {
	name, _, hasArgs := strings.Cut(operand, " ")
	if manager, script, found := strings.Cut(name, ":"); found && shell.Among(manager, packageManagers) &&
		c.Program == "concurrently" {
		c.Names = append(c.Names, script)
	} else if hasArgs && c.Program == "concurrently" {
		c.Commands = append(c.Commands, operand)
	} else {
		c.Names = append(c.Names, name)
	}
}

// Runs reports whether the call names a script, in full or by a pattern.
func (c *ScriptCall) Runs(script string) bool {
	return slices.ContainsFunc(c.Names, func(pattern string) bool {
		if c.Program == "concurrently" {
			return shell.Wildcard(pattern, script)
		}
		// To npm-run-all, a star stops at a colon.
		return pattern == script ||
			matchesFolder(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(script, ":", "/"))
	})
}
