package suite

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// reach is what a check's command leads to, by the files as they were.
type reach struct {
	*project
	// tools are the programs that it runs, and languages those whose test runners are among them.
	tools, languages map[string]bool
	// opaque means that it runs something that may read any test or setting.
	opaque   bool
	installs bool
	coverage bool
	// scripts, expected and named are files: those that it runs, compares with, and has on a command line.
	scripts, expected, named map[string]bool
	// makefiles maps a makefile to the run of make that reads it, and packages a package.json to its scripts.
	makefiles map[string][]*makeRun
	packages  map[string][]string
	// lints are its commands that only find fault, as they are spelled.
	lints []string
	// written are the files in which the agent supplied a script or rule that the command needs.
	written []string
	// read has every script, makefile and manifest that was followed.
	read, seen map[string]bool
}

// site is where a command stands.
type site struct {
	// folders are those that it may run in, the likeliest last.
	folders []string
	// exercises means that the programs here are being tried out, unless they are plainly checks.
	exercises bool
	// judging means a rule or package script that is named for a check, as "test" is.
	judging bool
}

func (s site) in(folder string) site {
	s.folders = append(slices.Clip(s.folders), path.Join(s.folders[len(s.folders)-1], folder))
	return s
}

func (p *project) follow(command string) *reach {
	r := &reach{
		project: p, tools: map[string]bool{}, languages: map[string]bool{}, seen: map[string]bool{},
		scripts: map[string]bool{}, expected: map[string]bool{}, named: map[string]bool{}, read: map[string]bool{},
		makefiles: map[string][]*makeRun{}, packages: map[string][]string{},
	}
	r.shellText(command, site{folders: []string{"."}})
	return r
}

func (r *reach) runsTests() bool { return r.opaque || len(r.languages) > 0 }

// first reports whether this is the first visit, so that scripts which call each other end.
func (r *reach) first(key ...string) bool {
	const most = 2000
	joined := strings.Join(key, "\x00")
	was := r.seen[joined]
	r.seen[joined] = true
	return !was && len(r.seen) < most
}

func (r *reach) shellText(text string, at site) {
	commands := shell.Invocations(text)
	at.exercises = at.exercises || compares(commands)
	r.coverage = r.coverage || containsAny(text, "cover --cov tarpaulin llvm-cov gcov")
	for i, outermost := 0, 0; i < len(commands); i++ {
		words := commands[i]
		if i == 0 || !wraps(commands[i-1], words) {
			outermost = i
		}
		if onlyFindsFault(words) {
			r.lints = append(r.lints, strings.Join(commands[outermost], " "))
		}
		if shell.Among(words[0], "cd pushd") && len(words) > 1 {
			at = r.enter(at, words[1])
			continue
		}
		for _, word := range words {
			if name := r.find(at.folders, strings.Split(word, "::")[0]); name != "" {
				r.named[name] = true
			}
		}
		isWrapper := i+1 < len(commands) && wraps(words, commands[i+1])
		if r.command(words, at, isWrapper) && isWrapper {
			i++
		}
	}
}

func wraps(outer, inner []string) bool {
	return len(inner) < len(outer) && slices.Equal(inner, outer[len(outer)-len(inner):])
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

func (r *reach) enter(at site, folder string) site {
	if relative, err := filepath.Rel(r.Root, folder); err == nil && filepath.IsAbs(folder) {
		at.folders = []string{filepath.ToSlash(relative)}
		return at
	}
	if strings.Contains(folder, "$") {
		return at
	}
	return at.in(folder)
}

func compares(commands [][]string) bool {
	for i, words := range commands {
		// The "test" of `yarn test` is no comparison.
		if shell.Among(words[0], comparers) && (i == 0 || !shell.Among(commands[i-1][0], "yarn pnpm bun")) {
			return true
		}
	}
	return false
}

// command follows one command. It reports whether that has dealt with the command which this one wraps.
func (r *reach) command(words []string, at site, wraps bool) bool {
	program, args := shell.Program(words[0]), words[1:]
	r.tools[program] = true
	r.installs = r.installs || installs(program, args)
	r.coverage = r.coverage || shell.Among(program, "c8 nyc")
	file := r.find(at.folders, words[0])
	switch {
	case file != "" && !isInstalled(file) && (strings.ContainsAny(words[0], "/.") || !isKnown(program)):
		r.script(file, at)
	case shell.Among(program, "make gmake"):
		r.make(args, at)
	case shell.Among(program, "npm pnpm yarn bun npm-run-all run-s run-p concurrently turbo lerna nx"),
		program == "node" && slices.Contains(args, "--run"):
		return r.packageManager(program, args, at, wraps)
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
		if file := r.find(at.folders, arg); language(file) != "" && !isTest(file) && language(file) != "c" {
			r.script(file, at)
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
		likely := hasWord(name, "answer answers baseline ref reference correct ok") ||
			slices.Contains(args, "-") && hasWord(name, "out output")
		if name != "" && (likely || isTest(name)) {
			r.expected[name] = true
		}
	}
}

// script decides whether a file that is run is part of the check, or the program that the check tries out.
func (r *reach) script(name string, at site) {
	text := r.text(name)
	r.read[name] = !strings.Contains(text, "\x00")
	firstLine, _, _ := strings.Cut(text, "\n")
	isShell := language(name) == "sh" || language(name) == "" && !strings.Contains(text, "\x00") &&
		(!strings.HasPrefix(text, "#!") || strings.Contains(firstLine, "sh"))
	var commands [][]string
	if isShell {
		commands = shell.Invocations(text)
	}
	plainly := hasWord(name, judgeNames) || slices.ContainsFunc(commands, runsChecker)
	likely := hasWord(name, weakerJudgeNames) || compares(commands) ||
		at.judging && isShell && (hasWord(name, "run runner") || inFolder(name, "script scripts tools hack ci .ci"))
	judges := isTest(name) || !inFolder(name, "src lib app cmd internal pkg") && (plainly || likely && !at.exercises)
	if !judges || !isShell {
		r.opaque = true
	}
	if !judges || !r.first("script", name) {
		return
	}
	if !r.existed(name) {
		r.written = append(r.written, name)
	} else if isShell || !isTest(name) {
		r.scripts[name] = true
	}
	if isShell {
		r.shellText(text, site{folders: slices.Concat([]string{path.Dir(name)}, at.folders), exercises: true})
	}
}

func runsChecker(words []string) bool {
	program := shell.Program(words[0])
	if shell.Among(program, "go cargo make npm pnpm yarn node") {
		return slices.ContainsFunc(words[1:], func(word string) bool {
			return shell.Among(word, "test --test check lint vet clippy")
		})
	}
	return runnerLanguage(program) != "" || shell.Among(program, linters) && program != "tsc"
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

// containsAny looks for any of some parts, which have spaces between them.
func containsAny(text, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
}
