package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

func (r *reach) make(args []string, at site) {
	var folder string
	var files, goals []string
	names := project.MakefileNames()
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if shell.Among(flag, "-C --directory -f --file") && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case shell.Among(flag, "-C --directory"):
			at = r.enter(at, value)
		case shell.Among(flag, "-f --file"):
			names = []string{value}
			r.outsideScript(value, at.folders)
		case !shell.IsFlag(flag) && !joined && strings.Trim(flag, "0123456789$") != "":
			goals = append(goals, flag)
		}
	}
	for _, candidate := range at.folders {
		if slices.ContainsFunc(names, func(name string) bool { return r.find([]string{candidate}, name) != "" }) {
			folder = candidate
		}
	}
	for _, name := range names {
		files = append(files, path.Join(folder, name))
	}
	if !r.first(slices.Concat([]string{"make"}, files, goals)...) {
		return
	}
	m, now := project.ReadMakefile(folder, files, r.oldText), project.ReadMakefile(folder, files, r.nowText)
	if !m.HasAll(goals) {
		m = now
		r.written = append(r.written, m.Files...)
	} else {
		// A new makefile may take the place of the old.
		for _, name := range union(files, m.Files) {
			r.scripts[name], r.makefiles[name] = true, true
			r.noteEdit(name, makeText(m.Reached(goals)), makeText(now.Reached(goals)))
		}
	}
	for _, name := range m.Files {
		r.read[name] = true
	}
	lines := m.Reached(goals)
	r.opaque = r.opaque || len(lines) == 0
	for _, line := range lines {
		if line.Kind == project.Recipe {
			at := site{folders: []string{folder}, judging: project.HasWord(line.Names[0], judgeNames)}
			r.shellText(strings.TrimLeft(m.Expand(line.Value), project.RecipePrefixes), at)
		}
	}
}

func makeText(lines []project.MakeLine) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(endLine(line.Text))
	}
	return text.String()
}
