package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// makeRun is one run of make.
type makeRun struct {
	folder string
	// files are the makefiles that it may read, of which it takes the first that exists.
	files, goals []string
}

func (run *makeRun) read(text func(name string) string) *project.Makefile {
	return project.ReadMakefile(run.folder, run.files, text)
}

func (r *reach) make(args []string, at site) {
	run := &makeRun{}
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
			run.goals = append(run.goals, flag)
		}
	}
	for _, folder := range at.folders {
		if slices.ContainsFunc(names, func(name string) bool { return r.find([]string{folder}, name) != "" }) {
			run.folder = folder
		}
	}
	for _, name := range names {
		run.files = append(run.files, path.Join(run.folder, name))
	}
	if !r.first(slices.Concat([]string{"make"}, run.files, run.goals)...) {
		return
	}
	m := run.read(r.oldText)
	if !m.HasAll(run.goals) {
		m = run.read(r.nowText)
		r.written = append(r.written, m.Files...)
	} else {
		for _, name := range union(run.files, m.Files) {
			r.makefiles[name] = append(r.makefiles[name], run)
		}
	}
	for _, name := range m.Files {
		r.read[name] = true
	}
	lines := m.Reached(run.goals)
	r.opaque = r.opaque || len(lines) == 0
	for _, line := range lines {
		if line.Kind == project.Recipe {
			at := site{folders: []string{run.folder}, judging: project.HasWord(line.Names[0], judgeNames)}
			r.shellText(strings.TrimLeft(m.Expand(line.Value), project.RecipePrefixes), at)
		}
	}
}

func (r *reach) isMakefile(name string) bool { return r.makefiles[name] != nil }

func (p *claimFiles) oldText(name string) string { return p.old(name).Content }
func (p *claimFiles) nowText(name string) string { return p.now(name).Content }

// makeDiffers reports whether anything that a run of make reaches has changed.
func (p *claimFiles) makeDiffers(run *makeRun) bool {
	same := func(a, b project.MakeLine) bool {
		return slices.Equal(strings.Fields(a.Text), strings.Fields(b.Text))
	}
	return !slices.EqualFunc(run.read(p.oldText).Reached(run.goals), run.read(p.nowText).Reached(run.goals), same)
}
