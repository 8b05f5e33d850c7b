package suite

import (
	"slices"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// command follows one command. It reports whether that has dealt with the command which this one wraps.
func (r *reach) command(words []string, at site, wraps bool) bool {
	program, args := shell.Program(words[0]), words[1:]
	r.tools[program] = true
	r.installs = r.installs || installs(program, args)
	r.coverage = r.coverage || shell.Among(program, "c8 nyc")
	file := r.find(at.folders, words[0])
	if file == "" {
		r.outsideProgram(words[0], at.folders)
	}
	call, callsScripts := project.ScriptCallOf(words)
	switch {
	case file != "" && !project.IsInstalled(file) && (strings.ContainsAny(words[0], "/.") || !isKnown(program)):
		// Whatever its name, a program that is given an input and whose output is compared is the work.
		if at.compared && !project.IsTest(file) && len(shell.AfterFlags(args, "")) > 0 {
			r.opaque = true
		} else {
			r.script(file, at)
		}
	case shell.Among(program, "make gmake"):
		r.make(args, at)
	case callsScripts:
		return r.packageManager(call, args, at, wraps)
	case program == "node" && slices.Contains(args, "--test"):
		r.languages["js"] = true
		return true
	case shell.Among(program, "diff cmp"):
		r.comparison(args, at)
	case shell.Among(program, "go cargo"):
		r.toolchain(program, args, at)
	case runnerLanguage(program) != "":
		r.languages[runnerLanguage(program)] = true
	case program == "node" || strings.HasPrefix(program, "python"):
		r.opaque = r.opaque || !wraps
	case !isKnown(program):
		r.opaque = true
		r.launched(args, at)
	}
	return false
}

func isKnown(program string) bool {
	return shell.Among(program, readers+" "+launchers+" "+linters+" "+builders) || runnerLanguage(program) != ""
}

// launched looks among the arguments of a program that we do not know, such as tsx or c8, for what it may run.
func (r *reach) launched(args []string, at site) {
	at.exercises = true
	for _, arg := range args {
		r.tools[arg] = true
		file := r.find(at.folders, arg)
		if language := project.Language(file); language != "" && language != "c" && !project.IsTest(file) {
			r.script(file, at)
		} else if file == "" && project.Language(arg) != "" {
			r.outsideScript(arg, at.folders)
		}
	}
}

func (r *reach) toolchain(program string, args []string, at site) {
	args = slices.DeleteFunc(shell.AfterFlags(slices.Clone(args), "-C"), func(arg string) bool {
		return strings.HasPrefix(arg, "+")
	})
	switch {
	case len(args) == 0 || shell.Among(args[0], "vet build fmt clippy check doc mod list version"):
	case shell.Among(args[0], "test t nextest"):
		r.languages[runnerLanguage(program)] = true
	default:
		r.opaque = true
		r.launched(args[1:], at)
	}
}

func (r *reach) comparison(args []string, at site) {
	for _, arg := range args {
		name := r.find(at.folders, arg)
		// The other file may be the work, as a generated one that must be up to date is.
		likely := project.HasWord(name, "answer answers baseline ref reference correct ok") ||
			slices.Contains(args, "-") && project.HasWord(name, "out output")
		if name != "" && (likely || project.IsTest(name)) {
			r.expected[name] = true
		}
	}
}

// installs reports a command that may write into node_modules or a Python environment.
func installs(program string, args []string) bool {
	if program == "patch-package" || program == "venv" || program == "yarn" && len(shell.AfterFlags(args, "")) == 0 {
		return true
	}
	return shell.Among(program, "npm pnpm yarn bun pip pip3 uv poetry pdm pipenv prisma maturin") &&
		slices.ContainsFunc(args, func(arg string) bool {
			return shell.Among(arg, "install i ci add update rebuild prune sync venv generate develop")
		})
}

func onlyFindsFault(words []string) bool {
	switch program := shell.Program(words[0]); program {
	case "go", "cargo":
		return len(words) > 1 && shell.Among(words[1], "vet clippy fmt")
	case "tsc", "vue-tsc", "tsgo":
		return slices.Contains(words, "--noEmit")
	default:
		return shell.Among(program, linters)
	}
}
