package criteria

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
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
	for _, name := range []string{"pre" + script, "post" + script, script} {
		commands := scriptCommands(pkg.scripts[name])
		for i, words := range commands {
			r := pkg.fixForCommand(words, callers)
			// Arguments reach only the last command, and of the managers only npm can be made to hand on a "--".
			refusesFlags := runsSeveral(words) || strings.HasPrefix(strings.Join(words, " ")+" ", "pnpm test ")
			reached := name == script && i == len(commands)-1 && !refusesFlags
			if len(r.args) > 0 && (!reached || r.args[0] == "--" && manager != "npm") {
				r.endless = strings.Join(words, " ")
			}
			all = watchFix{r.args, all.needsCI || r.needsCI, cmp.Or(all.endless, r.endless)}
		}
	}
	return all
}

func (pkg nodePackage) fixForCommand(words, callers []string) watchFix {
	r := pkg.fixForTool(words)
	manager := ""
	if i := slices.IndexFunc(words, isNodeManager); i >= 0 {
		manager = words[i]
	}
	for _, script := range pkg.calls(words) {
		inner := pkg.runOnce(manager, script, callers)
		if len(words) > slices.Index(words, script)+1 && manager != "" && !runsSeveral(words) {
			// The arguments given here may turn watching on or off.
			inner = pkg.withArgs(script, words[slices.Index(words, script)+1:]).runOnce(manager, script, callers)
			r = watchFix{}
		}
		if len(inner.args) > 0 && manager == "npm" && !slices.Contains(words, "--") {
			inner.args = append([]string{"--"}, inner.args...)
		}
		r = watchFix{append(r.args, inner.args...), r.needsCI || inner.needsCI, cmp.Or(r.endless, inner.endless)}
	}
	return r
}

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

// scriptCommands splits a script into commands and words. It looks into quotes, since runners take commands in them.
func scriptCommands(script string) [][]string {
	var commands [][]string
	script = strings.NewReplacer(`"`, " ", "'", " ", "(", " ", ")", " ", "2>&1", " ").Replace(script)
	for _, command := range strings.FieldsFunc(script, func(r rune) bool { return strings.ContainsRune("&|;\n", r) }) {
		if words := strings.Fields(command); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// runsSeveral reports a command that runs others, and keeps any further arguments to itself.
func runsSeveral(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return isOneOf(word, "concurrently", "npm-run-all", "run-s", "run-p", "sh", "bash")
	})
}

// calls lists the package's own scripts that a command runs.
func (pkg nodePackage) calls(words []string) []string {
	if reachesMembers(words) {
		return nil
	}
	var called []string
	takesNames := runsSeveral(words) && !isOneOf(words[0], "concurrently", "sh", "bash")
	for i, word := range words {
		before := slices.DeleteFunc(slices.Clone(words[:i]), func(word string) bool {
			return isOneOf(word, "run", "run-script", "-s", "--silent")
		})
		prefix, name, _ := strings.Cut(word, ":")
		if takesNames || len(before) > 0 && isNodeManager(before[len(before)-1]) {
			name = word
		} else if !isNodeManager(prefix) {
			continue
		}
		for _, script := range slices.Sorted(maps.Keys(pkg.scripts)) {
			// In a runner's pattern, a star stops at a colon.
			if matchesFolder(strings.ReplaceAll(name, ":", "/"), strings.ReplaceAll(script, ":", "/")) {
				called = append(called, script)
			}
		}
	}
	return called
}
