package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// entryNames lists what projects call the entry point of a kind, the fullest first, as plainName spells them.
func entryNames(kind string) []string {
	return strings.Fields(map[string]string{
		"test":  "test tests testall testunit unittest unittests",
		"build": "build",
		"lint":  "lint",
		"types": "typecheck checktypes checktype typescheck testtypes testtypecheck linttypes mypy",
	}[kind])
}

// plainName makes one name of type-check, type:check and typeCheck.
func plainName(name string) string {
	return strings.ToLower(strings.Join(splitAt(path.Base(name), ":-_"), ""))
}

// chooseEntry returns the first wanted name that can be made fit, or else the first that there is, with its fault.
// A form such as test:ci or lint:check stands in for one that is not fit as it is.
func chooseEntry(wanted, names []string, examine func(name string) conduct) (chosen string, c conduct) {
	for _, want := range wanted {
		for _, suffix := range []string{"", "ci", "run", "once", "check", "nofix"} {
			i := slices.IndexFunc(names, func(name string) bool { return plainName(name) == want+suffix })
			if i < 0 {
				continue
			}
			other := examine(names[i])
			if other.isPlain() {
				return names[i], other
			} else if chosen == "" || c.fault != "" && other.fault == "" {
				chosen, c = names[i], other
			}
		}
		if chosen != "" && c.fault == "" {
			break
		}
	}
	return chosen, c
}

// task is a make target or its like: a script, and the tasks that run before it.
type task struct {
	needs  []string
	script string
}

// taskFile is a set of entry points. A task's name, after runner, is its command.
type taskFile struct {
	runner string
	tasks  map[string]task
}

// entryPointOr puts an entry point in the place of the usual commands: it is the project's own word on how it is done.
func (p *Project) entryPointOr(usual Detection, kind string) Detection {
	wanted := entryNames(kind)
	if !slices.ContainsFunc(toolchains(), func(t toolchain) bool { return t.isAt(p) }) {
		// Beside a manifest, these mean other things.
		wanted = append(wanted, commandOfKind(kind, "check", "all", ""))
	}
	for _, file := range []taskFile{p.makefile(), p.justfile(), p.taskfile(), p.scriptFolder()} {
		d := p.entryPoint(file, wanted)
		if len(d.checks) > 0 {
			missing := file.lacks(d.checks[0])
			if missing != "" {
				d.Problems = []string{"`" + d.checks[0].line + "` needs " + missing + ", which is not on PATH"}
			}
			// Tests give way only to others that can run.
			canRun := len(usual.checks) > 0 && missingFrom(linesOf(usual.checks)...) == ""
			if missing == "" || kind == "test" && !canRun {
				d.isWhole, d.covered = true, p.coveredBy(file)
				return d
			}
		}
		usual.Problems = append(usual.Problems, d.Problems...)
	}
	return usual
}

func (p *Project) entryPoint(file taskFile, wanted []string) Detection {
	pkg := p.nodeRoot()
	name, c := chooseEntry(wanted, slices.Sorted(maps.Keys(file.tasks)), func(name string) (all conduct) {
		for _, words := range file.commands(name, map[string]bool{}) {
			all.add(pkg.conductOf(words, nil).withoutArgs(words))
		}
		return all
	})
	if name == "" {
		return Detection{}
	}
	line := strings.TrimSpace(file.runner + " " + name)
	return c.detection(line, "`"+line+"`", ".")
}

// commands lists those of a task, and of the tasks that it needs or calls.
func (f taskFile) commands(name string, seen map[string]bool) (all [][]string) {
	if seen[name] {
		return nil
	}
	seen[name] = true
	for _, need := range f.tasks[name].needs {
		all = append(all, f.commands(need, seen)...)
	}
	for _, words := range scriptCommands(f.tasks[name].script) {
		all = append(all, words)
		if f.runner == "" {
			all = append(all, f.commands(path.Clean(words[0]), seen)...)
		} else if words[0] == f.runner && !slices.Contains(words, "-C") {
			for _, called := range words[1:] {
				all = append(all, f.commands(called, seen)...)
			}
		}
	}
	return all
}

// lacks names a program that an entry point starts and this machine does not have.
func (f taskFile) lacks(c check) string {
	commands := []string{c.line}
	// A script has functions and a PATH of its own, and a task that installs things looks after itself.
	if f.runner != "" && !mentions(strings.Join(c.runs, " "), "install activate path") {
		commands = append(commands, c.runs...)
	}
	return missingFrom(commands...)
}

var programName = text.Pattern(`^(?:\w+=\S* )*([a-z][a-z0-9-]*)(?: |$)`)

// missingFrom returns the first program of the commands that is not on PATH, as far as can be told.
func missingFrom(commands ...string) string {
	const builtIn = "cd command echo eval exec exit export false printf pushd popd read set shift source test " +
		"trap true type umask unset wait"
	for _, command := range commands {
		match := programName().FindStringSubmatch(command)
		if match != nil && !shell.Among(match[1], builtIn) && !installed(match[1]) {
			return match[1]
		}
	}
	return ""
}

// coveredBy guesses what a task file deals with: the parts whose folder or whose language's tools it names.
func (p *Project) coveredBy(file taskFile) []part {
	var scripts string
	for _, task := range file.tasks {
		scripts += task.script + "\n"
	}
	parts, words := p.parts(), splitAt(scripts, " \t\n\"'();=&")
	oneLanguage := !slices.ContainsFunc(parts, func(other part) bool { return other.language != parts[0].language })
	return slices.DeleteFunc(slices.Clone(parts), func(part part) bool {
		named := part.folder != p.folder && slices.ContainsFunc(words, func(word string) bool {
			return isWithin(path.Join(p.folder, word), part.folder)
		})
		return !oneLanguage && !named && !mentions(scripts, toolchainOf(part).tools)
	})
}
