package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// conduct is what stands between a script and a check, which ends by itself and edits nothing.
type conduct struct {
	// args go after the script, and needsCI sets CI=true.
	args    []string
	needsCI bool
	// fault is what nothing from outside can mend.
	fault string
	// runs are the commands that the script comes down to.
	runs []string
}

// noFix keeps a linter from editing. Any other argument that we add ends a watcher.
const noFix = "--no-fix"

const mayEdit = "can edit files"

func (c conduct) isPlain() bool { return len(c.args) == 0 && !c.needsCI && c.fault == "" }

func (c *conduct) add(more conduct) {
	c.args, c.runs = append(c.args, more.args...), append(c.runs, more.runs...)
	c.needsCI, c.fault = c.needsCI || more.needsCI, cmp.Or(c.fault, more.fault)
}

// detection is a command line with this conduct, or what is wrong with the subject that it would run.
func (c conduct) detection(line, subject, folder string) Detection {
	if c.fault != "" {
		return Detection{Problems: []string{subject + " " + c.fault}}
	}
	if c.needsCI {
		line = asInCI(line)
	}
	return Detection{checks: []check{{line: inFolder(folder, line), runs: c.runs}}, folders: []string{folder}}
}

// withoutArgs is the conduct of a command that no argument can reach.
func (c conduct) withoutArgs(words []string) conduct {
	if slices.Contains(c.args, noFix) {
		c.fault = editsFiles(words)
	} else if len(c.args) > 0 {
		c.fault = neverEnds(words)
	}
	c.args = nil
	return c
}

func neverEnds(words []string) string  { return "never ends (" + brief(words) + ")" }
func editsFiles(words []string) string { return mayEdit + " (" + brief(words) + ")" }
func brief(words []string) string      { return text.OneLine(strings.Join(words, " "), 60) }

// conductOfScript looks through a script that manager runs, and through those that it calls. callers are above it.
func (pkg nodePackage) conductOfScript(manager, script string, callers []string) (all conduct) {
	if slices.Contains(callers, script) {
		return all
	}
	callers = append(slices.Clone(callers), script)
	for _, name := range ScriptSteps(script) {
		commands := scriptCommands(pkg.scripts[name])
		for i, words := range commands {
			c := pkg.conductOf(words, callers)
			// Arguments reach only the last command, and of the managers only some can be made to hand on a "--".
			refusesFlags := runsSeveral(words) || strings.HasPrefix(strings.Join(words, " ")+" ", "pnpm test ")
			reached := name == script && i == len(commands)-1 && !refusesFlags
			if !reached || len(c.args) > 0 && c.args[0] == "--" && !takesDashes(manager) {
				c = c.withoutArgs(words)
			}
			all.add(c)
		}
	}
	return all
}

// conductOf judges one command, with the package scripts that it calls.
func (pkg nodePackage) conductOf(words, callers []string) conduct {
	c, call := pkg.conductOfTool(words), scriptCallIn(words)
	called := pkg.calledBy(call)
	if len(called) == 0 {
		c.runs = []string{strings.Join(words, " ")}
	}
	for _, script := range called {
		owner := pkg
		if len(call.Args) > 0 {
			// The arguments given here may turn watching on or off.
			owner.scripts, c = maps.Clone(pkg.scripts), conduct{}
			owner.scripts[script] += " " + strings.Join(call.Args, " ")
		}
		inner := owner.conductOfScript(call.Program, script, callers)
		if len(inner.args) > 0 && takesDashes(call.Program) && !slices.Contains(words, "--") {
			inner.args = append([]string{"--"}, inner.args...)
		}
		c.add(inner)
	}
	if !call.InMembers {
		return c
	}
	for _, member := range pkg.members {
		for _, script := range call.Names {
			// A member that watches is one that the call leaves out, or the project's own CI would never end.
			inner := member.conductOfScript(call.Program, script, nil).withoutArgs(words)
			if c.needsCI = c.needsCI || inner.needsCI; strings.HasPrefix(inner.fault, mayEdit) {
				c.fault = inner.fault
			}
		}
	}
	return c
}

// takesDashes reports a program that needs a "--" before a script's arguments.
func takesDashes(program string) bool { return program == "npm" || program == "node" }

// commandWords is a simple command.
type commandWords []string

func (w commandWords) has(choices string) bool { return anyAmong(w, choices) }

// runs finds a tool behind whatever starts it.
func (w commandWords) runs(tools string) bool {
	return slices.ContainsFunc(w, func(word string) bool {
		return shell.Among(strings.TrimSuffix(path.Base(word), ".js"), tools)
	})
}

// conductOfTool knows when the common tools watch or edit, and how each is told not to.
func (pkg nodePackage) conductOfTool(w commandWords) conduct {
	flag := func(text string) conduct { return conduct{args: strings.Fields(text)} }
	// In npm, jest and others, -w means something else.
	watch := w.has("--watch --watch=true") ||
		w.has("-w") && w.runs("mocha vitest tsc ava rollup webpack vite babel sass")
	switch {
	case shell.Among(w[0], "echo printf") || w.has("install add"):
		return conduct{}
	case (w.runs("eslint") && w.has("--fix") || w.runs("vue-cli-service") && w.has("lint")) && !w.has(noFix):
		return flag(noFix)
	case pkg.project.edits(w):
		return conduct{fault: editsFiles(w)}
	case w.has("--watch=false --watchAll=false --no-watch --no-watchAll --single-run --singleRun"),
		strings.Contains(strings.Join(w, " "), "--watch false"), w.runs("vitest") && w.has("--run"):
		return conduct{}
	case w.has("--watchAll --watchAll=true"):
		return flag("--watchAll=false")
	case w.runs("vitest") && (watch || w.has("watch dev")):
		return flag("--run")
	case w.runs("tsc") && watch:
		return flag("--watch false")
	case w.runs("jest mocha ng") && watch, w.runs("ng") && w.has("test") && !pkg.karmaRunsOnce():
		return flag("--watch=false")
	case w.runs("karma") && w.has("start") && !pkg.karmaRunsOnce():
		return flag("--single-run")
	case watch, w.runs("nodemon chokidar onchange tsc-watch watchexec"), w.runs("tsx cargo dotnet") && w.has("watch"),
		w.runs("cypress") && w.has("open"):
		return conduct{fault: neverEnds(w)}
	}
	// These watch unless they think that they are in CI.
	byDefault := w.runs("vitest") && !w.has("run") || w.runs("react-scripts react-app-rewired craco") && w.has("test")
	return conduct{needsCI: byDefault && !w.has("CI=true CI=1")}
}

func (pkg nodePackage) karmaRunsOnce() bool {
	settings := pkg.folder + "/karma.conf."
	karma := withoutComments(pkg.project.text(settings+"js", settings+"ts", settings+"cjs"), "//")
	return strings.Contains(strings.ReplaceAll(karma, " ", ""), "singleRun:true")
}

var ruffFixes = text.Pattern(`(?m)^fix *= *true`)

// edits reports a linter that mends what it finds, a formatter that is not just asked, or a test that saves its result.
func (p *Project) edits(w commandWords) bool {
	formats := w.runs("black isort pint phpcbf rector") || w.runs("php-cs-fixer") && w.has("fix") ||
		w.runs("ruff cargo go mix dotnet deno dprint") && w.has("fmt format")
	onlyAsks := w.has("--check --check-only -c --diff --dry-run --test --check-formatted --verify-no-changes")
	switch {
	case w.has(noFix), formats && onlyAsks:
		return false
	case w.runs("ruff") && w.has("check"):
		return w.has("--fix") || ruffFixes().MatchString(p.text("pyproject.toml", "ruff.toml", ".ruff.toml"))
	}
	return formats || w.has("--fix --fix-unsafely --write --apply --apply-unsafe --autocorrect --autocorrect-all") ||
		w.has("-w") && w.runs("gofmt gofumpt goimports prettier shfmt") || w.has("-a -A") && w.runs("rubocop") ||
		w.has("-u --update --updateSnapshot") && w.runs("jest vitest") ||
		strings.Contains(strings.Join(w, " "), "pre-commit run")
}

// scriptCommands lists a script's commands. Runners take commands in quotes, and those come before their runner.
func scriptCommands(script string) (commands [][]string) {
	for _, words := range shell.Commands(script) {
		for _, word := range words {
			if runsSeveral(words) && strings.Contains(word, " ") && len(word) < len(script) {
				commands = append(commands, scriptCommands(word)...)
			}
		}
		commands = append(commands, words)
	}
	return commands
}

// runsSeveral reports a command that runs others, and keeps any further arguments to itself.
func runsSeveral(words []string) bool { return anyAmong(words, scriptRunners+" sh bash") }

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
