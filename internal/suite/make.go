package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// makeRun is one run of make.
type makeRun struct {
	folder string
	// files are the makefiles that it may read, of which it takes the first that exists.
	files, goals []string
}

func (r *reach) make(args []string, at site) {
	run := &makeRun{}
	names := []string{"GNUmakefile", "makefile", "Makefile"}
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
	if !m.hasAll(run.goals) {
		m = run.read(r.nowText)
		r.written = append(r.written, m.files...)
	} else {
		for _, name := range union(run.files, m.files) {
			r.makefiles[name] = append(r.makefiles[name], run)
		}
	}
	for _, name := range m.files {
		r.read[name] = true
	}
	lines := m.reached(run.goals)
	r.opaque = r.opaque || len(lines) == 0
	for _, line := range lines {
		if line.kind == recipe {
			r.shellText(strings.TrimLeft(m.expand(line.value, 0), "@-+ \t"), site{folders: []string{run.folder}})
		}
	}
}

func (p *project) oldText(name string) string { return p.old(name).Content }
func (p *project) nowText(name string) string { return p.now(name).Content }

// makeDiffers reports whether anything that a run of make reaches has changed.
func (p *project) makeDiffers(run *makeRun) bool {
	same := func(a, b makeLine) bool {
		return slices.Equal(strings.Fields(a.text), strings.Fields(b.text))
	}
	return !slices.EqualFunc(run.read(p.oldText).reached(run.goals), run.read(p.nowText).reached(run.goals), same)
}

// makefile is the lines of a makefile and of those that it includes.
type makefile struct {
	lines []makeLine
	files []string
}

func (run *makeRun) read(text func(name string) string) *makefile {
	m := &makefile{}
	if i := slices.IndexFunc(run.files, func(name string) bool { return text(name) != "" }); i >= 0 {
		m.include(run.folder, run.files[i], text)
	}
	return m
}

func (m *makefile) include(folder, name string, text func(string) string) {
	if slices.Contains(m.files, name) {
		return
	}
	m.files = append(m.files, name)
	for _, line := range parseMake(text(name)) {
		m.lines = append(m.lines, line)
		if words := strings.Fields(line.text); line.kind == directive && shell.Among(words[0], "include -include sinclude") {
			for _, included := range strings.Fields(m.expand(strings.Join(words[1:], " "), 0)) {
				m.include(folder, path.Join(folder, included), text)
			}
		}
	}
}

// expand replaces variables with all the values that they are given. What it cannot know stands as "$".
func (m *makefile) expand(text string, depth int) string {
	const deepest, longest = 8, 1 << 16
	var out strings.Builder
	for {
		before, name, after, found := cutReference(text)
		out.WriteString(before)
		if text = after; !found || out.Len() > longest {
			return out.String()
		}
		var values []string
		for _, line := range m.lines {
			if line.kind == assignment && line.names[0] == name && depth < deepest {
				values = append(values, m.expand(line.value, depth+1))
			}
		}
		switch {
		case name == "MAKE":
			out.WriteString("make")
		case values != nil:
			out.WriteString(strings.Join(values, " "))
		default:
			out.WriteString("$")
		}
	}
}

func (m *makefile) makes(line makeLine, target string) bool {
	return (line.kind == rule || line.kind == recipe) && slices.ContainsFunc(line.names, func(name string) bool {
		if strings.Contains(name, "$") {
			return slices.Contains(strings.Fields(m.expand(name, 0)), target)
		}
		return shell.Wildcard(strings.Replace(name, "%", "*", 1), target)
	})
}

func (m *makefile) hasAll(goals []string) bool {
	return len(m.lines) > 0 && !slices.ContainsFunc(goals, func(goal string) bool {
		return !slices.ContainsFunc(m.lines, func(line makeLine) bool { return m.makes(line, goal) })
	})
}

// Make reads these variables without being told to.
const makesOwn = "SHELL .SHELLFLAGS MAKEFLAGS GNUMAKEFLAGS .DEFAULT_GOAL .RECIPEPREFIX MAKE PATH VPATH " +
	"CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS"

// reached returns the lines that decide what making the goals does.
func (m *makefile) reached(goals []string) []makeLine {
	if len(goals) == 0 {
		goals = m.defaultGoal()
	}
	targets, taken := slices.Clone(goals), make([]bool, len(m.lines))
	used := map[string]bool{}
	exportsAll := slices.ContainsFunc(m.lines, func(l makeLine) bool { return strings.TrimSpace(l.text) == "export" })
	for more := true; more; {
		more = false
		for i, line := range m.lines {
			wanted := line.isGlobal() || line.kind == assignment && (used[line.names[0]] || exportsAll)
			if taken[i] || !wanted && !slices.ContainsFunc(targets, func(t string) bool { return m.makes(line, t) }) {
				continue
			}
			taken[i], more = true, true
			for _, word := range strings.FieldsFunc(line.text, func(r rune) bool { return strings.ContainsRune("$(){}:, \t\n", r) }) {
				used[word] = true
			}
			if line.kind == rule && !line.isGlobal() {
				targets = union(targets, strings.Fields(m.expand(line.value, 0)))
			}
		}
	}
	var lines []makeLine
	for i, line := range m.lines {
		if taken[i] {
			lines = append(lines, line)
		} else if line.kind == rule && line.names[0] == ".PHONY" {
			// A goal that is no longer phony is done as soon as a file has its name.
			for _, name := range strings.Fields(line.value) {
				if slices.Contains(targets, name) {
					lines = append(lines, makeLine{text: name})
				}
			}
		}
	}
	return lines
}

func (m *makefile) defaultGoal() []string {
	if goal := m.expand("$(.DEFAULT_GOAL)", 0); goal != "$" {
		return strings.Fields(goal)
	}
	for _, line := range m.lines {
		if line.kind == rule && line.names[0][0] != '.' && !strings.Contains(line.names[0], "%") {
			return strings.Fields(m.expand(line.names[0], 0))
		}
	}
	return nil
}
