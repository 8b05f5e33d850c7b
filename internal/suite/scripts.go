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
	likely := project.HasWord(name, weakerJudgeNames) || compares(commands)
	outsideCode := !project.InFolder(name, "src lib app cmd internal pkg")
	judges := project.IsTest(name) || outsideCode && (plainly || likely && !at.exercises)
	// Of the rest, only a run can tell.
	helps := !judges && outsideCode && (isShell && (at.judging || strings.Contains(text, "test")) ||
		at.judging && project.InFolder(name, "script scripts tools hack ci .ci"))
	r.opaque = r.opaque || !judges || !isShell
	folders := slices.Concat([]string{path.Dir(name)}, at.folders)
	switch {
	case !judges && !helps:
		r.outsidePrograms(commands, folders)
		return
	case !r.first("script", name):
		return
	case helps:
		r.helpers[name] = r.existed(name)
	case !r.existed(name):
		r.written = append(r.written, name)
	case isShell:
		r.scripts[name] = true
		r.noteEdit(name, text, r.nowText(name))
	default:
		r.expected[name] = true
	}
	if isShell {
		r.shellText(text, site{folders: folders, exercises: true, judging: true})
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
