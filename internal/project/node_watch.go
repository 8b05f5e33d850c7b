package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// watchFix says what a package's script needs to end by itself, where it would watch for changes.
type watchFix struct {
	// args go after the script, and needsCI sets CI=true.
	args    []string
	needsCI bool
	// endless is a command of the script that nothing from outside can end.
	endless string
}

func (r watchFix) isPlain() bool { return len(r.args) == 0 && !r.needsCI && r.endless == "" }

// runOnce looks through a script that manager runs, and through those that it calls. callers are those above it.
func (pkg nodePackage) runOnce(manager, script string, callers []string) watchFix {
	if slices.Contains(callers, script) {
		return watchFix{}
	}
	callers = append(slices.Clone(callers), script)
	var all watchFix
	for _, name := range ScriptSteps(script) {
		commands := scriptCommands(pkg.scripts[name])
		for i, words := range commands {
			r := pkg.fixForCommand(words, callers)
			// Arguments reach only the last command, and of the managers only some can be made to hand on a "--".
			refusesFlags := runsSeveral(words) || strings.HasPrefix(strings.Join(words, " ")+" ", "pnpm test ")
			reached := name == script && i == len(commands)-1 && !refusesFlags
			if len(r.args) > 0 && (!reached || r.args[0] == "--" && !takesDashes(manager)) {
				r.endless = strings.Join(words, " ")
			}
			if reached {
				all.args = r.args
			}
			all.needsCI, all.endless = all.needsCI || r.needsCI, cmp.Or(all.endless, r.endless)
		}
	}
	return all
}

func (pkg nodePackage) fixForCommand(words, callers []string) watchFix {
	r, call := pkg.fixForTool(words), scriptCallIn(words)
	for _, script := range pkg.calledBy(call) {
		called := pkg
		if len(call.Args) > 0 {
			// The arguments given here may turn watching on or off.
			called, r = pkg.withArgs(script, call.Args), watchFix{}
		}
		inner := called.runOnce(call.Program, script, callers)
		if len(inner.args) > 0 && takesDashes(call.Program) && !slices.Contains(words, "--") {
			inner.args = append([]string{"--"}, inner.args...)
		}
		r = watchFix{append(r.args, inner.args...), r.needsCI || inner.needsCI, cmp.Or(r.endless, inner.endless)}
	}
	return r
}

// takesDashes reports a program that needs a "--" before a script's arguments.
func takesDashes(program string) bool { return program == "npm" || program == "node" }

func (pkg nodePackage) withArgs(script string, args []string) nodePackage {
	pkg.scripts = maps.Clone(pkg.scripts)
	pkg.scripts[script] += " " + strings.Join(args, " ")
	return pkg
}

// fixForTool knows when the common tools watch, and how each is told not to.
func (pkg nodePackage) fixForTool(words []string) watchFix {
	has := func(choices ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, choices...) })
	}
	runs := func(tools ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return isOneOf(strings.TrimSuffix(path.Base(word), ".js"), tools...)
		})
	}
	line := strings.Join(words, " ")
	flag := func(text string) watchFix { return watchFix{args: strings.Fields(text)} }
	// In npm, jest and others, -w means something else.
	watch := has("--watch", "--watch=true") ||
		has("-w") && runs("mocha", "vitest", "tsc", "ava", "rollup", "webpack", "vite", "babel", "sass")
	switch {
	case has("--watch=false", "--watchAll=false", "--no-watch", "--no-watchAll", "--single-run", "--singleRun"),
		strings.Contains(line, "--watch false"), runs("vitest") && has("--run"):
		return watchFix{}
	case has("--watchAll", "--watchAll=true"):
		return flag("--watchAll=false")
	case runs("vitest") && (watch || has("watch", "dev")):
		return flag("--run")
	case runs("tsc") && watch:
		return flag("--watch false")
	case runs("jest", "mocha", "ng") && watch, runs("ng") && has("test") && !pkg.karmaRunsOnce:
		return flag("--watch=false")
	case runs("karma") && has("start") && !pkg.karmaRunsOnce:
		return flag("--single-run")
	case watch, runs("nodemon", "chokidar", "onchange", "tsc-watch"), runs("tsx") && has("watch"),
		runs("cypress") && has("open"):
		return watchFix{endless: line}
	}
	// These watch unless they think that they are in CI.
	byDefault := runs("vitest") && !has("run") || runs("react-scripts", "react-app-rewired", "craco") && has("test")
	return watchFix{needsCI: byDefault && !has("CI=true", "CI=1")}
}

// scriptCommands lists a script's commands. Runners take commands in quotes, and those come before their runner.
func scriptCommands(script string) (commands [][]string) {
	for _, words := range shell.Commands(script) {
		for _, word := range words {
			if strings.Contains(word, " ") && len(word) < len(script) {
				commands = append(commands, scriptCommands(word)...)
			}
		}
		commands = append(commands, words)
	}
	return commands
}

// runsSeveral reports a command that runs others, and keeps any further arguments to itself.
func runsSeveral(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, scriptRunners+" sh bash") })
}

// scriptCallIn finds the call of package scripts in a command, behind whatever wraps it. It may be empty.
func scriptCallIn(words []string) (call ScriptCall) {
	for i, word := range words {
		inner, is := ScriptCallOf(words[i:])
		// A package manager may only be starting a runner, as in `yarn turbo run test`.
		isStarted := shell.Among(call.Program, packageManagers) && !call.InMembers &&
			shell.Among(word, scriptRunners+" "+workspaceRunners)
		if is && (i == 0 || call.Program == "" && word == inner.Program || isStarted) {
			call = inner
		}
	}
	return call
}

// calledBy lists the package's own scripts that a call runs.
func (pkg nodePackage) calledBy(call ScriptCall) []string {
	if call.InMembers || len(call.Folders) > 0 || call.AtRoot && pkg.folder != "." {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(pkg.scripts)), func(name string) bool { return !call.Runs(name) })
}
