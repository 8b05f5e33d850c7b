package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// script decides whether a file that is run is part of the check, or the program that the check tries out.
func (r *reach) script(name string, at site) {
	text := r.text(name)
	r.read[name] = !strings.Contains(text, "\x00")
	isShell := isShellScript(name, text)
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
	if !judges {
		r.outsidePrograms(commands, slices.Concat([]string{path.Dir(name)}, at.folders))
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

func isShellScript(name, text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	return language(name) == "sh" || language(name) == "" && !strings.Contains(text, "\x00") &&
		(!strings.HasPrefix(text, "#!") || strings.Contains(firstLine, "sh"))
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
