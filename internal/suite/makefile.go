package suite

import (
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// makefile is the lines of a makefile and of those that it includes.
type makefile struct {
	lines []makeLine
	files []string
	// values has what each variable is set to, and expanded what has been made of that so far.
	values   map[string][]string
	expanded map[string]string
}

func (run *makeRun) read(text func(name string) string) *makefile {
	m := &makefile{values: map[string][]string{"MAKE": {"make"}}, expanded: map[string]string{}}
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
		if line.kind == assignment {
			m.values[line.names[0]] = append(m.values[line.names[0]], line.value)
			clear(m.expanded)
		}
		word, names, _ := strings.Cut(line.value, " ")
		if line.kind == directive && strings.HasSuffix(word, "include") {
			for included := range strings.FieldsSeq(m.expand(names)) {
				m.include(folder, path.Join(folder, included), text)
			}
		}
	}
}

// expand replaces variables with all the values that they are given. What it cannot know stands as "$".
func (m *makefile) expand(text string) string {
	const longest = 1 << 16
	var out strings.Builder
	for {
		before, name, after, found := cutReference(text)
		out.WriteString(before)
		if text = after; !found || out.Len() > longest {
			return out.String()
		}
		if _, known := m.expanded[name]; !known {
			// This also ends a variable that refers to itself.
			m.expanded[name] = "$"
			if values := m.values[name]; values != nil {
				m.expanded[name] = m.expand(strings.Join(values, " "))
			}
		}
		out.WriteString(m.expanded[name])
	}
}

// makes reports whether a line is part of a rule for one of the targets.
func (m *makefile) makes(line makeLine, targets ...string) bool {
	if line.kind != rule && line.kind != recipe {
		return false
	}
	for name := range strings.FieldsSeq(m.expand(strings.Join(line.names, " "))) {
		pattern := strings.Replace(name, "%", "*", 1)
		if slices.ContainsFunc(targets, func(target string) bool { return shell.Wildcard(pattern, target) }) {
			return true
		}
	}
	return false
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
			if taken[i] || !wanted && !m.makes(line, targets...) {
				continue
			}
			taken[i], more = true, true
			for _, word := range splitAt(line.text, "$(){}:, \t\r\n") {
				used[word] = true
			}
			if line.kind == rule && !line.isGlobal() {
				targets = union(targets, strings.Fields(m.expand(line.value)))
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
	if goal := m.expand("$(.DEFAULT_GOAL)"); goal != "$" {
		return strings.Fields(goal)
	}
	for _, line := range m.lines {
		if line.kind == rule && line.names[0][0] != '.' && !strings.Contains(line.names[0], "%") {
			return strings.Fields(m.expand(line.names[0]))
		}
	}
	return nil
}
