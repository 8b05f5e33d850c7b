package suite

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// reach is what a check's command leads to, by the files as they were.
type reach struct {
	*claimFiles
	// tools are the programs that it runs, and languages those whose test runners are among them.
	tools, languages map[string]bool
	// opaque means that it runs something that may read any test or setting.
	opaque   bool
	installs bool
	coverage bool
	// scripts are the shell scripts and makefiles that it is made of, and helpers the other scripts that those call.
	scripts, makefiles, helpers map[string]bool
	// expected are files that it compares with or that judge, named those on a command line, and given those that
	// follow a flag such as --config.
	expected, named, given map[string]bool
	// edits has the words that came or went in the scripts, rules and package scripts that it reaches.
	edits map[string][]string
	// lints are its commands that only find fault, as they are spelled.
	lints []string
	// written are the files in which the agent supplied a script or rule that the command needs.
	written []string
	// read has every script, makefile and manifest that was followed.
	read, seen map[string]bool
	// outside has the text of the scripts that it runs which are not among the project's files, by absolute path.
	outside map[string]string
}

// site is where a command stands.
type site struct {
	// folders are those that it may run in, the likeliest last.
	folders []string
	// exercises means that the programs here are being tried out, unless they are plainly checks.
	exercises bool
	// compared means that this very text compares what its commands print.
	compared bool
	// judging means a check's script, or a rule or package script that is named for a check, as "test" is.
	judging bool
}

func (s site) in(folder string) site {
	s.folders = append(slices.Clip(s.folders), path.Join(s.folders[len(s.folders)-1], folder))
	return s
}

func (p *claimFiles) follow(command string) *reach {
	r := &reach{
		claimFiles: p, tools: map[string]bool{}, languages: map[string]bool{}, seen: map[string]bool{},
		scripts: map[string]bool{}, expected: map[string]bool{}, named: map[string]bool{}, read: map[string]bool{},
		makefiles: map[string]bool{}, helpers: map[string]bool{}, given: map[string]bool{},
		edits: map[string][]string{}, outside: map[string]string{},
	}
	r.shellText(command, site{folders: []string{cmp.Or(p.start, ".")}})
	return r
}

func (r *reach) runsTests() bool { return r.opaque || len(r.languages) > 0 }

func (r *reach) runsCode() bool { return r.runsTests() || r.runs(linters+" "+builders+" go cargo") }

func (r *reach) runs(tools string) bool {
	return slices.ContainsFunc(strings.Fields(tools), func(tool string) bool { return r.tools[tool] })
}

// noteEdit takes the part of a file that the check runs, as it was and as it is.
func (r *reach) noteEdit(name, old, now string) {
	const separators = " \t\r\n\\\"'=+:"
	olds, news := splitAt(old, separators), splitAt(now, separators)
	if r.changed[name] == "" || r.exempt(name) || slices.Equal(olds, news) {
		return
	}
	// A word that was there before may be said again, as the compiler is in a new rule.
	came := minus(union(news, nil), olds)
	if words := slices.Concat(came, minus(olds, news)); len(words) > 0 {
		r.edits[name] = append(r.edits[name], words...)
	} else {
		r.edits[name] = append(r.edits[name], news...)
	}
}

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
	at.compared = compares(commands)
	at.exercises = at.exercises || at.compared
	r.coverage = r.coverage || showsCoverage(text)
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
		r.noteFiles(words, at)
		isWrapper := i+1 < len(commands) && wraps(words, commands[i+1])
		if r.command(words, at, isWrapper) && isWrapper {
			i++
		}
	}
}

func (r *reach) noteFiles(words []string, at site) {
	// The value of --config=FILE is a word too.
	words = splitAt(strings.Join(words, "="), "=")
	for i, word := range words {
		if name := r.find(at.folders, strings.Split(word, "::")[0]); name != "" {
			r.named[name] = true
			if i > 0 && matchesAny("-c --config* --rcfile", words[i-1]) &&
				!shell.Among(words[0], readers+" "+builders) && isKnown(shell.Program(words[0])) {
				r.given[name] = true
			}
		}
	}
}

func wraps(outer, inner []string) bool {
	return len(inner) < len(outer) && slices.Equal(inner, outer[len(outer)-len(inner):])
}

func (r *reach) enter(at site, folder string) site {
	if relative, is := r.fromRoot(folder); is {
		at.folders = []string{relative}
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
