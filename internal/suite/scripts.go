package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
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
	plainly := project.HasWord(name, judgeNames) || slices.ContainsFunc(commands, runsChecker)
	likely := project.HasWord(name, weakerJudgeNames) || compares(commands) ||
		at.judging && isShell && (project.HasWord(name, "run runner") ||
			project.InFolder(name, "script scripts tools hack ci .ci"))
	judges := project.IsTest(name) ||
		!project.InFolder(name, "src lib app cmd internal pkg") && (plainly || likely && !at.exercises)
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
	} else if isShell || !project.IsTest(name) {
		r.scripts[name] = true
	}
	if isShell {
		r.shellText(text, site{folders: slices.Concat([]string{path.Dir(name)}, at.folders), exercises: true})
	}
}

func isShellScript(name, text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	return project.Language(name) == "sh" || project.Language(name) == "" && !strings.Contains(text, "\x00") &&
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
